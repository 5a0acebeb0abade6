//! Outputs whose source is given later.

use super::{Output, OutputSource};
use crate::boundary::wit::TaskKind;
use crate::executor::handles::UnusedHandle;
use crate::executor::{Activity, Site, with_runtime};

/// Gives a [deferred](Output::deferred) output its value.
///
/// If the code that holds the setter is skipped, the output becomes unknown, and if that code fails, the output fails
/// too. If the setter is simply never used, whatever waits for the output is reported as `never-resolved`.
#[must_use = "the output has no value until this is used"]
pub struct Setter<T: 'static>(Option<(u32, Output<T>)>);

impl<T: Clone + 'static> Output<T> {
    /// Creates an output that can be used now, and a [`Setter`] that gives it a value later. Use this when, for
    /// example, two components each need an output of the other.
    ///
    /// ```no_run
    /// # use wardian::prelude::*;
    /// let (address, set_address) = Output::<String>::deferred();
    /// Stash::new("client").input(address).create();
    ///
    /// let server = Stash::new("server").input("10.0.0.1").create();
    /// set_address.set(server.output::<String>());
    /// ```
    #[track_caller]
    pub fn deferred() -> (Output<T>, Setter<T>) {
        let site = Site::caller();
        let id = with_runtime(|runtime| runtime.handles.defer(site));
        let output = Output::unsettled(OutputSource::Deferred(id));
        (output.clone(), Setter(Some((id, output))))
    }
}

impl<T: Clone + 'static> Setter<T> {
    /// Gives the output a value, or makes it follow another output.
    #[track_caller]
    pub fn set(mut self, value: impl Into<Output<T>>) {
        let source = value.into();
        let activity = Activity::here(TaskKind::Relay);
        let Some((id, output)) = self.0.take() else { return };
        with_runtime(|runtime| runtime.handles.deferreds.remove(&id));
        output.settle_by(activity, async move { source.settled("", activity.site).await });
    }
}

impl<T> Drop for Setter<T> {
    fn drop(&mut self) {
        if let Some((id, output)) = self.0.take() {
            let handle = UnusedHandle::Setter(id, output.to_any());
            with_runtime(|runtime| runtime.handles.dropped.push(handle));
        }
    }
}
