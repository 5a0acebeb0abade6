//! What another task can do to a run.

use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use wardian_recording::Recorder;
use wardian_report::WaitGraph;

/// Further askers wait their turn.
const MAX_OPEN_QUESTIONS: usize = 4;

pub(crate) type Question = oneshot::Sender<WaitGraph>;

/// A run's end of its cancellation and of its [`Inspector`]s. The default is never cancelled.
pub struct Control {
    pub(crate) cancellation: CancellationToken,
    pub(crate) questions: mpsc::Receiver<Question>,
    pub(crate) recorder: Recorder,
    inspector: Inspector,
}

/// Asks a run what it is waiting for, without stopping it.
#[derive(Clone)]
pub struct Inspector(mpsc::Sender<Question>);

impl Control {
    pub fn new(cancellation: CancellationToken) -> Self {
        let (sender, questions) = mpsc::channel(MAX_OPEN_QUESTIONS);
        Self { cancellation, questions, recorder: Recorder::default(), inspector: Inspector(sender) }
    }

    /// Has the run recorded. It must be a stack's, and not an assignment.
    pub fn recording(self, recorder: Recorder) -> Self {
        Self { recorder, ..self }
    }

    pub fn inspector(&self) -> Inspector {
        self.inspector.clone()
    }
}

impl Default for Control {
    fn default() -> Self {
        Self::new(CancellationToken::new())
    }
}

impl Inspector {
    /// The masked wait graph, or nothing if the run has ended. It lacks the guest's tasks while the guest is busy.
    pub async fn wait_graph(&self) -> Option<WaitGraph> {
        let (question, answer) = oneshot::channel();
        self.0.send(question).await.ok()?;
        answer.await.ok()
    }
}
