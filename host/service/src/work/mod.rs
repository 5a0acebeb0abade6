//! Carries out operations.

pub(crate) mod finish;
mod journal;
mod local;
mod prepare;
mod worker;

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use wardian_report::WaitGraph;
use wardian_service_store::Operation;

pub(crate) use self::local::Local;
pub(crate) use self::prepare::compile;
pub(crate) use self::worker::Worker;

/// Brings operations to workers. It is told of each change after the records have it, and they hold the truth: a call that
/// is lost may delay work, and never loses any.
#[tonic::async_trait]
pub(crate) trait Dispatch: Send + Sync + 'static {
    /// Some operation has been queued.
    fn queued(&self);

    /// The operation is running, and has been asked to stop.
    fn stop(&self, operation: &Operation);

    /// Nothing if no worker has the operation any longer.
    async fn wait_graph(&self, operation: &Operation) -> Option<WaitGraph>;
}

/// Waits before another try at what must not be lost. Gives nothing if it is stopped first.
async fn pause_before_retry(stop: &CancellationToken) -> Option<()> {
    stop.run_until_cancelled(tokio::time::sleep(Duration::from_secs(1))).await
}
