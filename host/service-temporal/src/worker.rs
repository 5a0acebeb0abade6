//! Asks Temporal for work.

use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::runtime::{PollerBehavior, RuntimeOptions};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tokio_util::sync::CancellationToken;

use crate::activity::Activities;
use crate::workflow::StackWorkflow;
use crate::{OperationHandler, Temporal};

/// A cancellation reaches a worker in the answer to a heartbeat.
const MAX_HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);

/// There are few pollers, since each open poll of a frozen worker takes a task and holds it until the task times out.
const POLLERS: PollerBehavior = PollerBehavior::SimpleMaximum(2);

const WORKFLOW_TASKS: usize = 8;

impl Temporal {
    /// Gives the handler up to `concurrency` operations at once. Once `draining` is cancelled it takes no more, and it
    /// returns when the last has ended.
    pub async fn work(
        &self,
        handler: Arc<dyn OperationHandler>,
        concurrency: usize,
        draining: CancellationToken,
    ) -> anyhow::Result<()> {
        // Temporal's worker cannot move between threads, so it gets a thread of its own. Dropping this future tells
        // that thread to end.
        let temporal = self.clone();
        let shutdown = draining.child_token();
        let _shut_down_on_drop = shutdown.clone().drop_guard();
        let runtime = tokio::runtime::Handle::current();
        let (sender, ended) = tokio::sync::oneshot::channel();
        let work = move || _ = sender.send(runtime.block_on(temporal.poll(handler, concurrency, shutdown)));
        std::thread::Builder::new().name("temporal".into()).spawn(work)?;
        ended.await?
    }

    async fn poll(
        self,
        handler: Arc<dyn OperationHandler>,
        concurrency: usize,
        shutdown: CancellationToken,
    ) -> anyhow::Result<()> {
        let heartbeat_interval = MAX_HEARTBEAT_INTERVAL.min(self.heartbeat / 4);
        let tuner = TunerHolder::builder()
            .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(WORKFLOW_TASKS))
            .activity_task_slot_supplier(FixedSizeSlotSupplier::new(concurrency))
            .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(1))
            .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
        let options = WorkerOptions::new(&self.queue)
            .register_workflow::<StackWorkflow>()?
            .register_activities(Activities { handler, heartbeat_interval })
            .tuner(tuner.build())
            // A history is a few events long, and a cached workflow would wait for its worker when that is lost.
            .max_cached_workflows(0)
            .workflow_task_poller_behavior(POLLERS)
            .activity_task_poller_behavior(POLLERS)
            .max_heartbeat_throttle_interval(heartbeat_interval);
        let quiet = RuntimeOptions::builder().heartbeat_interval(None).build().map_err(|problem| anyhow!(problem))?;
        let runtime = Runtime::from_current_tokio(quiet)?;
        let mut worker = Worker::new(&runtime, self.client, options.build())?;
        let shut_down = worker.shutdown_handle();
        let shut_down_when_told = async {
            shutdown.cancelled().await;
            shut_down();
            std::future::pending().await
        };
        tokio::select! {
            ended = worker.run() => Ok(ended?),
            never = shut_down_when_told => never,
        }
    }
}
