//! Carries out operations.

pub(crate) mod capacity;
pub(crate) mod finish;
mod load;
mod local;
mod prepare;
mod progress;
mod worker;

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use wardian_report::WaitGraph;
use wardian_service_store::Operation;

pub(crate) use self::local::LocalDispatch;
pub(crate) use self::worker::Worker;
use crate::error::Result;

/// How long to wait before a write to the records is tried again.
pub(crate) const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// Brings operations to workers. A dispatch is told of each change after the records have it, and the records are the
/// source of truth: a lost call may delay work, and never loses any.
#[tonic::async_trait]
pub(crate) trait Dispatch: Send + Sync + 'static {
    /// Some operation has been queued.
    fn queued(&self);

    /// The operation is running, and has been asked to stop.
    fn stop(&self, operation: &Operation);

    /// `None` if no worker has the operation any longer.
    async fn wait_graph(&self, operation: &Operation) -> Option<WaitGraph>;

    /// The workers that are alive, by name.
    async fn workers(&self) -> Result<Vec<WorkerStatus>>;
}

pub(crate) struct WorkerStatus {
    pub name: String,
    pub concurrency: u64,
    /// The claims of the operations that it is running.
    pub claims: Vec<String>,
}

/// This process's name as a worker.
pub(crate) fn worker_name() -> String {
    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
    format!("{}:{}", host.trim(), std::process::id())
}

/// Waits before a retry. `None` if `stop` is cancelled first.
async fn pause_before_retry(stop: &CancellationToken) -> Option<()> {
    stop.run_until_cancelled(tokio::time::sleep(RETRY_PAUSE)).await
}
