//! The one future through which tasks wait for outputs. It shows each wait to `inspect` for as long as it lasts.

use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use super::{Failure, Source, Watched};
use crate::error::misuse;
use crate::executor::{Scope, Site, Wait, with};

/// Ends when all of some outputs have settled.
pub(crate) struct Waiting {
    /// The outputs that may be unsettled, with what each is needed as.
    outputs: Vec<(Rc<dyn Watched>, Rc<str>)>,
    site: Option<Site>,
    /// The task that polled this last, and where in its waits ours are.
    shown: Option<(u32, std::ops::Range<usize>)>,
}

impl Waiting {
    pub fn for_one(output: Rc<dyn Watched>, label: &str, site: Option<Site>) -> Self {
        Self { outputs: vec![(output, label.into())], site, shown: None }
    }

    pub fn for_all(outputs: Vec<(Rc<dyn Watched>, Rc<str>)>) -> Self {
        Self { outputs, site: None, shown: None }
    }

    fn show(&mut self) {
        let current = with(|runtime| runtime.current_id());
        if self.shown.as_ref().map(|(task, _)| *task) == current {
            return;
        }
        self.hide();
        self.shown = with(|runtime| {
            let waits = &mut runtime.current()?.waits;
            let start = waits.len();
            let wait = |(on, label): &(Rc<dyn Watched>, Rc<str>)| Wait {
                on: on.clone(),
                label: label.clone(),
                site: self.site,
            };
            waits.extend(self.outputs.iter().map(wait).map(Some));
            Some((current?, start..waits.len()))
        });
    }

    fn hide(&mut self) {
        let Some((task, range)) = self.shown.take() else { return };
        // The waits are dropped outside, since one may hold the last reference to a value of the user's.
        let _hidden: Option<Vec<_>> = with(|runtime| {
            let waits = &mut runtime.task(task)?.waits;
            let hidden = waits.get_mut(range)?.iter_mut().map(Option::take).collect();
            while waits.pop_if(|wait| wait.is_none()).is_some() {}
            Some(hidden)
        });
    }
}

impl Future for Waiting {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        while self.outputs.pop_if(|(output, _)| output.header().is_settled()).is_some() {}
        let Some((output, _)) = self.outputs.last() else {
            self.hide();
            return Poll::Ready(());
        };
        output.header().wake_when_settled(context.waker());
        self.show();
        Poll::Pending
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.hide();
    }
}

/// The engine waits while one of its callbacks runs, so an output from outside could be waiting for the callback. Such
/// an output is refused even if it has settled, or the same program would hang one day and work the next.
pub(crate) fn check_listed(output: &dyn Watched, site: Site) -> Result<(), Failure> {
    let Some(call) = Scope::current().call else { return Ok(()) };
    let header = output.header();
    let listed =
        || with(|runtime| runtime.callbacks.get(&call.callback).is_some_and(|callback| callback.lists(output)));
    if header.call == Some(call) || matches!(header.source.get(), Source::Constant) || listed() {
        return Ok(());
    }
    Err(misuse("it uses an output that it does not list\nhelp: pass that output to the callback's `needs`", site))
}
