//! Asks Temporal for work.

use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::runtime::{PollerBehavior, RuntimeOptions};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tokio_util::sync::CancellationToken;

use crate::activity::Activities;
use crate::workflow::Stack;
use crate::{Attendant, Temporal};

/// A cancellation reaches a worker in the answer to a heartbeat.
const LONGEST_BEAT: Duration = Duration::from_secs(1);

/// A frozen worker's open polls each swallow a task, until that times out.
const POLLERS: PollerBehavior = PollerBehavior::SimpleMaximum(2);

const WORKFLOW_TASKS: usize = 8;

impl Temporal {
    /// Gives the attendant up to `room` operations at once. After `draining` it takes no more, and ends with the last.
    pub async fn work(
        &self,
        attendant: Arc<dyn Attendant>,
        room: usize,
        draining: CancellationToken,
    ) -> anyhow::Result<()> {
        // The worker cannot move between threads, so it gets one. Dropping this future tells that to end.
        let (temporal, leaving) = (self.clone(), draining.child_token());
        let _leave = leaving.clone().drop_guard();
        let (runtime, (sender, ended)) = (tokio::runtime::Handle::current(), tokio::sync::oneshot::channel());
        let work = move || _ = sender.send(runtime.block_on(temporal.poll(attendant, room, leaving)));
        std::thread::Builder::new().name("temporal".into()).spawn(work)?;
        ended.await?
    }

    async fn poll(self, attendant: Arc<dyn Attendant>, room: usize, leaving: CancellationToken) -> anyhow::Result<()> {
        let beat = LONGEST_BEAT.min(self.heartbeat / 4);
        let tuner = TunerHolder::builder()
            .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(WORKFLOW_TASKS))
            .activity_task_slot_supplier(FixedSizeSlotSupplier::new(room))
            .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(1))
            .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
        let options = WorkerOptions::new(&self.queue)
            .register_workflow::<Stack>()?
            .register_activities(Activities { attendant, beat })
            .tuner(tuner.build())
            // A history is a few events long, and a cached workflow would wait for its worker when that is lost.
            .max_cached_workflows(0)
            .workflow_task_poller_behavior(POLLERS)
            .activity_task_poller_behavior(POLLERS)
            .max_heartbeat_throttle_interval(beat);
        let quiet = RuntimeOptions::builder().heartbeat_interval(None).build().map_err(|problem| anyhow!(problem))?;
        let runtime = Runtime::from_current_tokio(quiet)?;
        let mut worker = Worker::new(&runtime, self.client, options.build())?;
        let shut_down = worker.shutdown_handle();
        tokio::select! {
            ended = worker.run() => Ok(ended?),
            never = async { leaving.cancelled().await; shut_down(); std::future::pending().await } => never,
        }
    }
}
