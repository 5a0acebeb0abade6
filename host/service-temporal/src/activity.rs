//! The one activity: a worker sees to an operation, and beats meanwhile.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio_util::sync::CancellationToken;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Finished,
    /// Some worker is to be asked again.
    Unfinished,
}

pub trait Attendant: Send + Sync + 'static {
    /// It may be called any number of times for one operation, and on several workers at once.
    ///
    /// `cancellation` is a hint, which also comes when Temporal has merely lost sight of this worker.
    fn attend(self: Arc<Self>, operation: String, cancellation: CancellationToken) -> BoxFuture<'static, Progress>;
}

pub struct Activities {
    pub attendant: Arc<dyn Attendant>,
    pub beat: Duration,
}

#[activities]
impl Activities {
    #[activity(name = "attend")]
    pub async fn attend(self: Arc<Self>, context: ActivityContext, operation: String) -> Result<(), ActivityError> {
        let cancellation = CancellationToken::new();
        // Its own task, so that nothing in Temporal's worker can drop an operation half way.
        let mut task = tokio::spawn(Arc::clone(&self.attendant).attend(operation, cancellation.clone()));
        loop {
            tokio::select! {
                progress = &mut task => return match progress {
                    Ok(Progress::Finished) => Ok(()),
                    _ => Err(anyhow::anyhow!("the operation has not finished").into()),
                },
                () = context.cancelled(), if !cancellation.is_cancelled() => cancellation.cancel(),
                () = tokio::time::sleep(self.beat) => drop(context.record_heartbeat(()).await),
            }
        }
    }
}
