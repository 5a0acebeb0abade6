//! The one activity: a worker handles an operation, and sends heartbeats meanwhile.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio_util::sync::CancellationToken;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AttemptResult {
    Finished,
    /// Temporal is to give the operation to some worker again.
    Unfinished,
}

pub trait OperationHandler: Send + Sync + 'static {
    /// This may be called any number of times for one operation, and on several workers at once.
    ///
    /// `cancellation` is only a hint: it is also cancelled when Temporal has merely missed this worker's heartbeats.
    fn handle_operation(
        self: Arc<Self>,
        operation: String,
        cancellation: CancellationToken,
    ) -> BoxFuture<'static, AttemptResult>;
}

pub struct Activities {
    pub handler: Arc<dyn OperationHandler>,
    pub heartbeat_interval: Duration,
}

#[activities]
impl Activities {
    #[activity(name = "attend")]
    pub async fn handle_operation(
        self: Arc<Self>,
        context: ActivityContext,
        operation: String,
    ) -> Result<(), ActivityError> {
        let cancellation = CancellationToken::new();
        // The handler gets a task of its own, so that nothing in Temporal's worker can drop an operation half way.
        let mut task = tokio::spawn(Arc::clone(&self.handler).handle_operation(operation, cancellation.clone()));
        loop {
            tokio::select! {
                result = &mut task => return match result {
                    Ok(AttemptResult::Finished) => Ok(()),
                    _ => Err(anyhow::anyhow!("the operation has not finished").into()),
                },
                () = context.cancelled(), if !cancellation.is_cancelled() => cancellation.cancel(),
                () = tokio::time::sleep(self.heartbeat_interval) => drop(context.record_heartbeat(()).await),
            }
        }
    }
}
