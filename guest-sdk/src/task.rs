//! Tasks and timers.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use crate::Result;
use crate::boundary::host;
use crate::boundary::wit::TaskKind;
use crate::executor::{Activity, Scope, Site, with_runtime};
use crate::output::{Marks, Output, Settled, WaitFuture};

/// A sleep this long is meant never to end. It starts no timer, so the host reports it as a stall.
const FOREVER: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);

/// Runs a future concurrently with the rest of the program. The program does not end until the future has finished. The
/// future may declare resources.
///
/// The result depends on every output that the future awaited, and is secret if any of those outputs is secret. An
/// error from the future fails the run.
///
/// ```no_run
/// # use wardian::prelude::*;
/// # use std::time::Duration;
/// # let address = Output::new("10.0.0.1".to_owned());
/// let later: Output<String> = wardian::spawn(async move {
///     let address = address.await.known()?;
///     wardian::sleep(Duration::from_secs(30)).await;
///     Ok(address.into_value())
/// });
/// ```
#[track_caller]
pub fn spawn<T: 'static>(future: impl Future<Output = Result<T>> + 'static) -> Output<T> {
    start(Activity::here(TaskKind::Spawned), future)
}

pub(crate) fn start<T: 'static>(activity: Activity, future: impl Future<Output = Result<T>> + 'static) -> Output<T> {
    Output::from_task(activity, async move {
        let result = future.await;
        let awaited = with_runtime(|runtime| runtime.current().map(|task| std::mem::take(&mut task.awaited)));
        Settled::from_user_result(result, Marks::all(&awaited.unwrap_or_default()), activity)
    })
}

/// Waits for `duration`, while the rest of the program keeps running.
#[track_caller]
pub fn sleep(duration: Duration) -> Sleep {
    let site = Site::caller();
    if duration >= FOREVER {
        return Sleep(None);
    }
    let timer = host().start_timer(duration.as_nanos() as u64, Scope::current().origin(site));
    let waiting = WaitFuture::for_one(Output::reply_to(timer).to_any(), "", Some(site));
    Sleep(Some((timer, waiting)))
}

/// The future that [`sleep`] returns. Dropping it cancels its timer.
#[must_use = "a sleep does nothing unless it is awaited"]
pub struct Sleep(Option<(u32, WaitFuture)>);

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        match &mut self.0 {
            Some((_, waiting)) => Pin::new(waiting).poll(context),
            None => Poll::Pending,
        }
    }
}

impl Drop for Sleep {
    fn drop(&mut self) {
        if let Some((timer, _)) = self.0
            && with_runtime(|runtime| runtime.replies.remove(&timer)).is_some()
        {
            host().cancel_timer(timer);
        }
    }
}
