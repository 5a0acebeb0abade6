//! The only future through which tasks wait for outputs. It registers each wait with its task, where `inspect` finds
//! it.

use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use super::{AnyOutput, Failure, OutputSource};
use crate::error::latch_misuse;
use crate::executor::{Scope, Site, Wait, with_runtime};

/// A future that completes when all of its outputs have settled.
pub(crate) struct WaitFuture {
    /// The outputs that may still be unsettled, each with a label that says what it is needed for.
    outputs: Vec<(Rc<dyn AnyOutput>, Rc<str>)>,
    site: Option<Site>,
    /// The task that last polled this future, and the slots in that task's `waits` that belong to this future.
    registration: Option<(u32, std::ops::Range<usize>)>,
}

impl WaitFuture {
    pub fn for_one(output: Rc<dyn AnyOutput>, label: &str, site: Option<Site>) -> Self {
        Self { outputs: vec![(output, label.into())], site, registration: None }
    }

    pub fn for_all(outputs: Vec<(Rc<dyn AnyOutput>, Rc<str>)>) -> Self {
        Self { outputs, site: None, registration: None }
    }

    fn register(&mut self) {
        let current = with_runtime(|runtime| runtime.current_id());
        if self.registration.as_ref().map(|(task, _)| *task) == current {
            return;
        }
        self.unregister();
        self.registration = with_runtime(|runtime| {
            let waits = &mut runtime.current()?.waits;
            let start = waits.len();
            let wait = |(on, label): &(Rc<dyn AnyOutput>, Rc<str>)| Wait {
                on: on.clone(),
                label: label.clone(),
                site: self.site,
            };
            waits.extend(self.outputs.iter().map(wait).map(Some));
            Some((current?, start..waits.len()))
        });
    }

    fn unregister(&mut self) {
        let Some((task, range)) = self.registration.take() else { return };
        // The waits are dropped outside `with_runtime`, since a wait may hold the last reference to a user's value.
        let _removed: Option<Vec<_>> = with_runtime(|runtime| {
            let waits = &mut runtime.task(task)?.waits;
            let removed = waits.get_mut(range)?.iter_mut().map(Option::take).collect();
            while waits.pop_if(|wait| wait.is_none()).is_some() {}
            Some(removed)
        });
    }
}

impl Future for WaitFuture {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        while self.outputs.pop_if(|(output, _)| output.header().is_settled()).is_some() {}
        let Some((output, _)) = self.outputs.last() else {
            self.unregister();
            return Poll::Ready(());
        };
        output.header().wake_when_settled(context.waker());
        self.register();
        Poll::Pending
    }
}

impl Drop for WaitFuture {
    fn drop(&mut self) {
        self.unregister();
    }
}

/// Fails if an engine callback uses an output from outside that the callback's `needs` do not list.
///
/// The engine waits while a callback runs, so such an output could itself be waiting for the callback. The output is
/// refused even if it has settled. Otherwise the same program would hang in one run and work in the next.
pub(crate) fn check_in_needs(output: &dyn AnyOutput, site: Site) -> Result<(), Failure> {
    let Some(call) = Scope::current().call else { return Ok(()) };
    let header = output.header();
    let listed = || {
        with_runtime(|runtime| {
            runtime.callbacks.get(&call.callback).is_some_and(|callback| callback.needs_include(output))
        })
    };
    if header.call == Some(call) || matches!(header.source.get(), OutputSource::Constant) || listed() {
        return Ok(());
    }
    Err(latch_misuse("it uses an output that it does not list\nhelp: pass that output to the callback's `needs`", site))
}
