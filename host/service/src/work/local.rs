//! Dispatch within one process, whose one worker takes operations straight from the records.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use wardian_operation::{Conclusion, Verdict};
use wardian_report::WaitGraph;
use wardian_store::{Error, Operation, Phase, now};

use super::{Dispatch, Worker, finish};

/// How often the queue is looked at with no call, as is needed when a quota has been raised or the disk freed.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Local {
    pub worker: Arc<Worker>,
    queued: Notify,
}

impl Local {
    /// Whatever the records have as running was an earlier service's, whose engines must be gone by now.
    pub async fn new(worker: Arc<Worker>) -> anyhow::Result<Self> {
        for operation in worker.hub.store.read(|records| records.operations_in(Phase::Running)).await? {
            let conclusion = Conclusion::bare(Verdict::Interrupted, "the service died while it ran");
            let conclusion = finish::mend(&worker.hub, &operation, conclusion).await;
            finish::conclude(&worker.hub, &operation, Arc::new(conclusion), true).await?;
        }
        Ok(Self { worker, queued: Notify::new() })
    }

    /// Starts operations until `draining`, and ends when the last of them has.
    pub async fn run(self: Arc<Self>, draining: CancellationToken) {
        let mut running = JoinSet::new();
        while !draining.is_cancelled() {
            match self.take(self.worker.hub.config.concurrency - running.len()).await {
                Ok(taken) => taken.into_iter().for_each(|it| _ = running.spawn(Arc::clone(&self.worker).perform(it))),
                Err(error) => tracing::error!(%error, "the queue could not be read"),
            }
            tokio::select! {
                Some(_) = running.join_next() => while running.try_join_next().is_some() {},
                () = self.queued.notified() => {}
                () = tokio::time::sleep(LOOK_INTERVAL) => {}
                () = draining.cancelled() => {}
            }
        }
        while running.join_next().await.is_some() {}
    }

    async fn take(&self, room: usize) -> Result<Vec<Operation>, Error> {
        let Worker { hub, name, .. } = &*self.worker;
        if room == 0 || hub.require_room().is_err() || !hub.store.read(|records| records.has_next()).await? {
            return Ok(Vec::new());
        }
        let name = name.clone();
        hub.store
            .write(move |records| (0..room).map_while(|_| records.start_next(&name, now()).transpose()).collect())
            .await
    }
}

#[tonic::async_trait]
impl Dispatch for Local {
    async fn queued(&self, _: &Operation) {
        self.queued.notify_one();
    }

    async fn stop(&self, operation: &Operation) {
        self.worker.stop(&operation.id, operation.stop);
    }

    async fn wait_graph(&self, operation: &Operation) -> Option<WaitGraph> {
        Some(self.worker.wait_graph(&operation.id).await)
    }
}
