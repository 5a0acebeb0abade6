//! One call into a guest, and how it ended.

use wardian_recording::Cue;
use wardian_run::contract::{Progress, Snapshot};
use wardian_run::{Death, Run, Turn};
use wardian_sandbox::{CompiledComponent, Instance, SandboxConfig, SharedRun};

/// A guest that is not in a call. It is instantiated in its first, since that can run code of its own.
pub(crate) enum Callee {
    New(CompiledComponent, SharedRun, Box<SandboxConfig>),
    Idle(Box<Instance>),
}

pub(crate) enum Return {
    Progress(Progress),
    Inspected(Snapshot),
    Glanced(Snapshot),
}

impl Callee {
    /// Gives the guest back, unless it dies.
    pub(crate) async fn call(self, cue: Cue) -> Result<(Self, Return), Death> {
        let mut instance = match self {
            Callee::New(program, run, allowance) => Box::new(Instance::new(&program, run, *allowance).await?),
            Callee::Idle(instance) => instance,
        };
        let returned = match cue {
            Cue::Turn(Turn::Start) => Return::Progress(instance.start().await?),
            Cue::Turn(Turn::Deliver(events)) => Return::Progress(instance.deliver(events).await?),
            Cue::Turn(Turn::Inspect) => Return::Inspected(instance.inspect(true).await?),
            Cue::Glance => Return::Glanced(instance.inspect(false).await?),
        };
        Ok((Callee::Idle(instance), returned))
    }
}

/// Tells the run how a call ended, and gives back the guest if it lives.
pub(crate) fn conclude(ending: Result<(Callee, Return), Death>, run: &mut Run) -> Option<Callee> {
    let (callee, returned) = ending.map_err(|death| run.guest_died(death)).ok()?;
    match returned {
        Return::Progress(progress) => run.guest_returned(progress),
        Return::Inspected(snapshot) => run.guest_inspected(snapshot),
        Return::Glanced(_) => {}
    }
    Some(callee)
}
