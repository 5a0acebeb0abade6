//! Dispatch within one process, whose one worker takes operations straight from the records.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use wardian_report::WaitGraph;
use wardian_service_store::{Error, Lock, Operation, OperationKind, Phase, Records, now};

use super::capacity::{Need, Place};
use super::{Dispatch, Worker, WorkerStatus, finish, worker_name};

/// How often the queue is polled. Nothing notifies the dispatch when a quota is raised or the disk is freed.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct LocalDispatch {
    worker: Arc<Worker>,
    queued: Notify,
}

impl LocalDispatch {
    /// Ends every operation that the records have as running. It was an earlier service's, whose engines must be gone
    /// by now.
    pub async fn new(worker: Arc<Worker>) -> anyhow::Result<Self> {
        for operation in worker.app.store.read(|records| records.operations_in(Phase::Running)).await? {
            // Someone's own CLI has outlived that service, and goes on for as long as its lease lasts.
            if operation.kind != OperationKind::Direct {
                finish::interrupt(&worker.app, &operation, "the service died while it ran").await?;
            }
        }
        Ok(Self { worker, queued: Notify::new() })
    }

    /// Starts operations until the service drains, and ends when the last of them has.
    pub async fn run(self: Arc<Self>) {
        let mut running = JoinSet::new();
        let draining = &self.worker.app.draining;
        while !draining.is_cancelled() {
            match self.take().await {
                Ok(taken) => {
                    for (operation, place) in taken {
                        running.spawn(Arc::clone(&self.worker).perform(operation).map(|()| drop(place)));
                    }
                }
                Err(error) => tracing::error!(%error, "the queue could not be read"),
            }
            tokio::select! {
                Some(_) = running.join_next() => while running.try_join_next().is_some() {},
                () = self.queued.notified() => {}
                () = tokio::time::sleep(POLL_INTERVAL) => {}
                () = draining.cancelled() => {}
            }
        }
        while running.join_next().await.is_some() {}
    }

    /// Claims operations in their turn, until the next has no place. It then waits, so that no large one starves.
    async fn take(&self) -> Result<Vec<(Operation, Place)>, Error> {
        let app = &self.worker.app;
        let capacity = Arc::clone(&self.worker.capacity);
        if capacity.is_full() || app.require_disk_space().is_err() {
            return Ok(Vec::new());
        }
        // A transaction that finds nothing to claim writes nothing to the disk.
        let claim_all = move |records: &mut Records| {
            let mut claimed = Vec::new();
            while !capacity.is_full()
                && let Some(next) = records.next_in_turn()?
                && let Some(place) = capacity.reserve(Need::of(records, &next.tenant)?)
                && records.offer(&next, now())?.is_some()
                && let Some(operation) = records.claim(&next.id, &Worker::new_claim(), now())?
            {
                claimed.push((operation, place));
            }
            Ok(claimed)
        };
        app.store.write(Lock::All, claim_all).await
    }
}

#[tonic::async_trait]
impl Dispatch for LocalDispatch {
    fn queued(&self) {
        self.queued.notify_one();
    }

    fn stop(&self, operation: &Operation) {
        self.worker.stop(&operation.worker, operation.stop);
    }

    async fn wait_graph(&self, operation: &Operation) -> Option<WaitGraph> {
        self.worker.wait_graph(&operation.worker).await
    }

    async fn workers(&self) -> crate::error::Result<Vec<WorkerStatus>> {
        let app = &self.worker.app;
        let running = app.store.read(|records| records.operations_in(Phase::Running)).await?;
        let claims = running.into_iter().filter(|it| it.kind != OperationKind::Direct).map(|it| it.worker).collect();
        Ok(vec![WorkerStatus { name: worker_name(), concurrency: app.config.concurrency as u64, claims }])
    }
}
