//! Outputs whose source is given later.

use super::{Output, Source};
use crate::boundary::wit::TaskKind;
use crate::executor::orphans::Orphan;
use crate::executor::{Activity, Site, with};

/// The means to give a [deferred](Output::deferred) output its value.
///
/// If the code that holds it is skipped or fails, the output becomes unknown or fails in the same way. If it is just
/// never used, whatever waits for the output is reported as `never-resolved`.
#[must_use = "the output has no value until this is used"]
pub struct Setter<T: 'static>(Option<(u32, Output<T>)>);

impl<T: Clone + 'static> Output<T> {
    /// An output that can be used now and set later, as two components that each need a part of the other do.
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
        let id = with(|runtime| runtime.orphans.defer(site));
        let output = Output::unsettled(Source::Deferred(id));
        (output.clone(), Setter(Some((id, output))))
    }
}

impl<T: Clone + 'static> Setter<T> {
    /// Gives the output a value, or makes it follow another output.
    #[track_caller]
    pub fn set(mut self, value: impl Into<Output<T>>) {
        let (source, activity) = (value.into(), Activity::here(TaskKind::Relay));
        let Some((id, output)) = self.0.take() else { return };
        with(|runtime| runtime.orphans.deferreds.remove(&id));
        output.settle_by(activity, async move { source.settled("", activity.site).await });
    }
}

impl<T> Drop for Setter<T> {
    fn drop(&mut self) {
        if let Some((id, output)) = self.0.take() {
            let orphan = Orphan::Setter(id, output.watched());
            with(|runtime| runtime.orphans.dropped.push(orphan));
        }
    }
}
