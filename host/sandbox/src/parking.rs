//! The meeting point of a guest's call to `wait` and the host's next call, which resumes it.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;

use wasmtime::{Result, bail};

use crate::bindings::interpreter::Cue;
use crate::bindings::types::Snapshot;

/// Shared by an instance and its guest's `wait`.
///
/// It keeps no waker: the instance polls the guest's call itself, right after it has given a cue.
#[derive(Clone, Default)]
pub(crate) struct Parking(Arc<Mutex<Phase>>);

#[derive(Default)]
enum Phase {
    #[default]
    Instantiating,
    /// The guest is in its exported `inspect`.
    Inspecting,
    /// The guest is running its tasks.
    Running,
    /// `wait` has returned an `inspect`, and the guest has yet to answer it.
    Answering,
    /// The guest is in `wait`. This holds its answer until the instance takes it.
    Parked(Option<Snapshot>),
    /// The guest is in `wait`, which is about to return this.
    Cued(Cue),
}

impl Parking {
    /// The guest's side: returns when the host has given a cue.
    pub(crate) async fn wait(&self, answer: Option<Snapshot>) -> Result<Cue> {
        self.park(answer)?;
        Ok(poll_fn(|_| self.take_cue().map_or(Poll::Pending, Poll::Ready)).await)
    }

    fn park(&self, answer: Option<Snapshot>) -> Result<()> {
        let mut phase = self.phase();
        match (&*phase, &answer) {
            (Phase::Running, None) | (Phase::Answering, Some(_)) => {}
            (Phase::Running, Some(_)) => bail!("the program gave `wait` a snapshot that the host had not asked for"),
            (Phase::Answering, None) => bail!("the program called `wait` without the snapshot that it was asked for"),
            (Phase::Instantiating, _) => bail!("the program called `wait` before it was started"),
            (Phase::Inspecting, _) => bail!("the program called `wait` inside `inspect`"),
            (Phase::Parked(_) | Phase::Cued(_), _) => bail!("the program called `wait` while it was waiting"),
        }
        *phase = Phase::Parked(answer);
        Ok(())
    }

    fn take_cue(&self) -> Option<Cue> {
        let mut phase = self.phase();
        let next = match &*phase {
            Phase::Cued(Cue::Deliver(_)) => Phase::Running,
            Phase::Cued(Cue::Inspect(_)) => Phase::Answering,
            _ => return None,
        };
        let Phase::Cued(cue) = std::mem::replace(&mut *phase, next) else { return None };
        Some(cue)
    }

    /// The host is about to call `start` or `deliver`.
    pub(crate) fn begin_turn(&self) {
        *self.phase() = Phase::Running;
    }

    /// The host is about to call `inspect`.
    pub(crate) fn begin_inspect(&self) {
        *self.phase() = Phase::Inspecting;
    }

    /// Has `wait` return this when the guest's call is next polled.
    pub(crate) fn give(&self, cue: Cue) {
        *self.phase() = Phase::Cued(cue);
    }

    pub(crate) fn is_parked(&self) -> bool {
        matches!(*self.phase(), Phase::Parked(_))
    }

    /// The snapshot with which the guest has parked.
    pub(crate) fn take_answer(&self) -> Option<Snapshot> {
        match &mut *self.phase() {
            Phase::Parked(answer) => answer.take(),
            _ => None,
        }
    }

    fn phase(&self) -> MutexGuard<'_, Phase> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `tests/interpreter` has the other misuses. Its guest is in Rust, and so runs no code while it is instantiated.
    #[tokio::test]
    async fn a_wait_during_instantiation_is_a_trap() {
        let error = Parking::default().wait(None).await.unwrap_err();
        assert_eq!(error.to_string(), "the program called `wait` before it was started");
    }
}
