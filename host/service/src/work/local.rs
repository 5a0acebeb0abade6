//! Dispatch within one process, whose one worker takes operations straight from the records.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::task::JoinSet;
use wardian_report::WaitGraph;
use wardian_service_store::{Error, Operation, Phase, Records, now};

use super::{Dispatch, Worker, finish};

/// How often the queue is looked at with no call, as is needed when a quota has been raised or the disk freed.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Local {
    worker: Arc<Worker>,
    queued: Notify,
}

impl Local {
    /// Whatever the records have as running was an earlier service's, whose engines must be gone by now.
    pub async fn new(worker: Arc<Worker>) -> anyhow::Result<Self> {
        for operation in worker.hub.store.read(|records| records.operations_in(Phase::Running)).await? {
            finish::interrupt(&worker.hub, &operation, "the service died while it ran").await?;
        }
        Ok(Self { worker, queued: Notify::new() })
    }

    /// Starts operations until the service drains, and ends when the last of them has.
    pub async fn run(self: Arc<Self>) {
        let (mut running, draining) = (JoinSet::new(), &self.worker.hub.draining);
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
        let hub = &self.worker.hub;
        if room == 0 || hub.require_room().is_err() || !hub.store.read(|records| records.has_next()).await? {
            return Ok(Vec::new());
        }
        let start = |records: &mut Records| match records.offer_next(now())? {
            Some(next) => records.claim(&next.id, &Worker::new_claim(), now()),
            None => Ok(None),
        };
        hub.store.write(move |records| (0..room).map_while(|_| start(records).transpose()).collect()).await
    }
}

#[tonic::async_trait]
impl Dispatch for Local {
    fn queued(&self) {
        self.queued.notify_one();
    }

    fn stop(&self, operation: &Operation) {
        self.worker.stop(&operation.worker, operation.stop);
    }

    async fn wait_graph(&self, operation: &Operation) -> Option<WaitGraph> {
        self.worker.wait_graph(&operation.worker).await
    }
}
