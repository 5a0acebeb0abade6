//! What a worker does with an operation that Temporal gives it: runs it, or takes it from a worker that is gone.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::json;
use tokio_util::sync::CancellationToken;
use wardian_service_operation::LogSeverity;
use wardian_service_postgres::WaitGraphQuery;
use wardian_service_store::{Error, Lock, Operation, Phase, Records, StopRequest, now};
use wardian_service_temporal::{AttemptResult, OperationHandler};

use super::{CLAIM_POOLS, ClusterNode, WORKER_POOLS};
use crate::audit::Actor;
use crate::error::Result;
use crate::proto::event::Detail;
use crate::server::BackgroundWork;
use crate::to_proto;
use crate::work::capacity::Need;
use crate::work::{Worker, finish, worker_name};

/// A preview may itself be what kills its workers.
const MAX_PREVIEW_ATTEMPTS: i64 = 3;

/// How often an operation's record is polled once its activity has been cancelled. An activity is cancelled only once,
/// so Temporal cannot pass on a later request to stop at once.
const CANCELLED_POLL_INTERVAL: Duration = Duration::from_millis(250);

const RECONNECT_PAUSE: Duration = Duration::from_secs(2);

/// How long a drained worker waits for Temporal to hear of its last operations.
const LAST_REPORT_WAIT: Duration = Duration::from_secs(5);

struct ClusterWorker {
    node: Arc<ClusterNode>,
    worker: Arc<Worker>,
}

impl ClusterNode {
    pub fn as_worker(self: &Arc<Self>, worker: Arc<Worker>) -> BackgroundWork {
        Box::pin(Arc::new(ClusterWorker { node: Arc::clone(self), worker }).work())
    }
}

impl ClusterWorker {
    async fn work(self: Arc<Self>) {
        let ClusterNode { app, database, temporal, leases, .. } = &*self.node;
        let polled = CancellationToken::new();
        let poll = async {
            while let Err(error) = temporal.work(self.clone(), app.config.concurrency, app.draining.clone()).await {
                tracing::error!(%error, "Temporal could not be asked for work");
                tokio::time::sleep(RECONNECT_PAUSE).await;
            }
            polled.cancel();
            std::future::pending().await
        };
        let be_listed = async {
            let pool = format!("{WORKER_POOLS}{}", app.config.concurrency);
            loop {
                match leases.take(worker_name(), &pool).await {
                    Ok(_lease) => std::future::pending().await,
                    Err(_) => tokio::time::sleep(RECONNECT_PAUSE).await,
                }
            }
        };
        let drained = async {
            app.draining.cancelled().await;
            self.worker.capacity.emptied().await;
            let _ = tokio::time::timeout(LAST_REPORT_WAIT, polled.cancelled()).await;
        };
        tokio::select! {
            never = self.node.offer_operations() => never,
            never = leases.maintain() => never,
            never = database.listen_for_queries(|query| _ = tokio::spawn(self.clone().answer(query))) => never,
            never = poll => never,
            never = be_listed => never,
            () = drained => {}
        }
    }

    async fn answer(self: Arc<Self>, query: WaitGraphQuery) {
        let Some(graph) = self.worker.wait_graph(&query.claim).await else { return };
        if let Err(error) = self.node.database.answer(&query, json!(graph).to_string().into_bytes()).await {
            tracing::warn!(%error, "a wait graph could not be given");
        }
    }

    async fn run_or_take_over(&self, id: &str, cancellation: &CancellationToken) -> Result<AttemptResult> {
        let ClusterNode { app, leases, queue_changed, .. } = &*self.node;
        let Some(record) = self.unfinished(id).await? else { return Ok(AttemptResult::Finished) };
        // Temporal also misses a healthy worker's heartbeats, as when Temporal itself is down. A worker that still
        // holds its lease keeps its operation.
        if record.phase == Phase::Running && leases.is_held(&record.worker).await? {
            return Ok(AttemptResult::Unfinished);
        }
        // Temporal counts this worker's operations too, but forgets what is running when it reconnects.
        let tenant = record.tenant.clone();
        let need = app.store.read(move |records| Need::of(records, &tenant)).await?;
        let Some(_place) = self.worker.capacity.reserve(need) else { return Ok(AttemptResult::Unfinished) };
        if app.draining.is_cancelled() {
            return Ok(AttemptResult::Unfinished);
        }
        let lock = Lock::tenant(&record.tenant);
        let claim = Worker::new_claim();
        let _lease = leases.take(claim.clone(), &format!("{CLAIM_POOLS}{}", worker_name())).await?;
        if record.phase == Phase::Running {
            self.take_over(record, claim.clone()).await?;
        }
        let owned_id = id.to_owned();
        if let Some(record) = app.store.write(lock, move |records| records.claim(&owned_id, &claim, now())).await? {
            queue_changed.notify_one();
            tokio::select! {
                biased;
                () = Arc::clone(&self.worker).perform(record.clone()) => {}
                never = self.watch_for_stop(&record, cancellation) => never,
            }
        }
        queue_changed.notify_one();
        Ok(if self.unfinished(id).await?.is_some() { AttemptResult::Unfinished } else { AttemptResult::Finished })
    }

    /// The operation's record. `None` if it has finished, and also if its turn has not come, since it will be offered
    /// then.
    async fn unfinished(&self, id: &str) -> Result<Option<Operation>, Error> {
        let id = id.to_owned();
        let record = self.node.app.store.read(move |records| records.operation(&id)).await?;
        Ok(record.filter(|record| record.offered != 0))
    }

    /// The old worker loses its claim, without which its engine can write nothing. Only after that does the operation
    /// end, or start again.
    async fn take_over(&self, lost: Operation, claim: String) -> Result<()> {
        let app = &self.node.app;
        let lock = Lock::tenant(&lost.tenant);
        let Some(record) = app.store.write(lock.clone(), move |records| records.take_over(&lost, &claim)).await? else {
            return Ok(());
        };
        tracing::warn!(tenant = record.tenant, operation = record.id, "an operation's worker is gone");
        if !record.kind.is_read_only() {
            return finish::interrupt(app, &record, "its worker died, or stopped answering").await;
        }
        if record.attempts >= MAX_PREVIEW_ATTEMPTS {
            let message = format!("{} workers were lost while it ran", record.attempts);
            return finish::interrupt(app, &record, &message).await;
        }
        let retry = move |records: &mut Records| {
            if records.requeue(&record)? {
                let notice = to_proto::log(
                    LogSeverity::Warning,
                    "its worker was lost, so it starts again".into(),
                    String::new(),
                );
                records.add_events(&record.id, &[to_proto::stored_event(Detail::Log(notice))])?;
                let detail = json!({"attempt": record.attempts + 1});
                Actor::of_operation(&record).record(records, "operation-retried", detail)?;
            }
            Ok(())
        };
        app.store.write(lock, retry).await
    }

    /// Stops the operation when the records ask for that, or when they no longer have it under this claim.
    async fn watch_for_stop<Never>(&self, record: &Operation, cancellation: &CancellationToken) -> Never {
        let interval = self.node.app.config.heartbeat_time / 4;
        loop {
            if cancellation.is_cancelled() {
                tokio::time::sleep(CANCELLED_POLL_INTERVAL).await;
            } else {
                cancellation.run_until_cancelled(tokio::time::sleep(interval)).await;
            }
            let Ok(current) = self.unfinished(&record.id).await else { continue };
            let stop = match current {
                Some(current) if current.worker == record.worker => current.stop,
                _ => StopRequest::AtOnce,
            };
            if stop != StopRequest::No {
                self.worker.stop(&record.worker, stop);
            }
        }
    }
}

impl OperationHandler for ClusterWorker {
    fn handle_operation(
        self: Arc<Self>,
        operation: String,
        cancellation: CancellationToken,
    ) -> BoxFuture<'static, AttemptResult> {
        Box::pin(async move {
            let app = &self.node.app;
            if self.worker.capacity.is_full() || app.draining.is_cancelled() || app.require_disk_space().is_err() {
                return AttemptResult::Unfinished;
            }
            // A failure is in the log already.
            self.run_or_take_over(&operation, &cancellation).await.unwrap_or(AttemptResult::Unfinished)
        })
    }
}
