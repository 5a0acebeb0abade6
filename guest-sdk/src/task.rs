//! Tasks and timers.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use crate::Result;
use crate::boundary::host;
use crate::boundary::wit::TaskKind;
use crate::executor::{Activity, Scope, Site, with};
use crate::output::{Marks, Output, Settled, Waiting};

/// A sleep this long is meant never to end, and so is left for the host to report as a stall.
const FOREVER: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);

/// Runs a future beside the rest of the program, which does not end before it has. It may declare resources.
///
/// Its result is secret if anything that it awaited was, and depends on all of that. An error fails the run.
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
        let awaited = with(|runtime| runtime.current().map(|task| std::mem::take(&mut task.awaited)));
        Settled::concluding(result, Marks::all(&awaited.unwrap_or_default()), activity)
    })
}

/// Waits for this long, while the rest of the program goes on.
#[track_caller]
pub fn sleep(duration: Duration) -> Sleep {
    let site = Site::caller();
    Sleep((duration < FOREVER).then(|| {
        let timer = host().start_timer(duration.as_nanos() as u64, Scope::current().origin(site));
        (timer, Waiting::for_one(Output::reply_to(timer).watched(), "", Some(site)))
    }))
}

/// The future of [`sleep`]. Dropping it cancels its timer.
#[must_use = "a sleep does nothing unless it is awaited"]
pub struct Sleep(Option<(u32, Waiting)>);

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        self.0.as_mut().map_or(Poll::Pending, |(_, waiting)| Pin::new(waiting).poll(context))
    }
}

impl Drop for Sleep {
    fn drop(&mut self) {
        if let Some((timer, _)) = self.0
            && with(|runtime| runtime.replies.remove(&timer)).is_some()
        {
            host().cancel_timer(timer);
        }
    }
}
