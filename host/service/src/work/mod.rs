//! Carries out operations.

mod finish;
mod journal;
mod local;
mod prepare;
mod worker;

use wardian_report::WaitGraph;
use wardian_store::Operation;

pub(crate) use self::finish::{announce, record_end};
pub(crate) use self::local::Local;
pub(crate) use self::prepare::compile;
pub(crate) use self::worker::Worker;

/// Brings operations to workers. It is told of each change after the records have it, and they hold the truth: a call that
/// is lost may delay work, and never loses any.
#[tonic::async_trait]
pub(crate) trait Dispatch: Send + Sync + 'static {
    /// The operation is queued.
    async fn queued(&self, operation: &Operation);

    /// The operation is running, and has been asked to stop.
    async fn stop(&self, operation: &Operation);

    /// Nothing if no worker has the operation any longer.
    async fn wait_graph(&self, operation: &Operation) -> Option<WaitGraph>;
}
