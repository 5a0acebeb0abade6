//! What another task can do to a run.

use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use wardian_recording::Recorder;
use wardian_report::WaitGraph;

/// Further requests wait until there is room in the queue.
const MAX_QUEUED_INSPECT_REQUESTS: usize = 4;

/// A request for a run's wait graph, which is the channel to send the graph on.
pub(crate) type InspectRequest = oneshot::Sender<WaitGraph>;

/// A run's end of its cancellation and of its [`Inspector`]s.
pub struct Control {
    pub(crate) cancellation: CancellationToken,
    pub(crate) inspect_requests: mpsc::Receiver<InspectRequest>,
    pub(crate) recorder: Recorder,
    inspector: Inspector,
}

/// Asks a run what it is waiting for, without stopping it.
#[derive(Clone)]
pub struct Inspector(mpsc::Sender<InspectRequest>);

impl Control {
    pub fn new(cancellation: CancellationToken) -> Self {
        let (sender, inspect_requests) = mpsc::channel(MAX_QUEUED_INSPECT_REQUESTS);
        Self { cancellation, inspect_requests, recorder: Recorder::default(), inspector: Inspector(sender) }
    }

    /// Has the run recorded. It must be a stack's, and not an assignment.
    pub fn recording(self, recorder: Recorder) -> Self {
        Self { recorder, ..self }
    }

    pub fn inspector(&self) -> Inspector {
        self.inspector.clone()
    }
}

impl Inspector {
    /// The masked wait graph, or `None` if the run has ended. It lacks the guest's tasks while the guest is busy.
    pub async fn wait_graph(&self) -> Option<WaitGraph> {
        let (request, response) = oneshot::channel();
        self.0.send(request).await.ok()?;
        response.await.ok()
    }
}
