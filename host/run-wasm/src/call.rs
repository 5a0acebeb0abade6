//! One call into a guest, and how it ended.

use wardian_recording::GuestCall;
use wardian_run::contract::{Progress, Snapshot};
use wardian_run::{Death, Run, Turn};
use wardian_sandbox::{CompiledComponent, Instance, SandboxConfig, SharedRun};

/// A guest that is not in a call. It is instantiated during its first call, since that can run the guest's code.
pub(crate) enum IdleGuest {
    New(CompiledComponent, SharedRun, Box<SandboxConfig>),
    Instantiated(Box<Instance>),
}

pub(crate) enum CallOutput {
    Progress(Progress),
    Inspected(Snapshot),
    LiveInspected(Snapshot),
}

impl IdleGuest {
    /// Gives the guest back, unless it dies.
    pub(crate) async fn call(self, next_call: GuestCall) -> Result<(Self, CallOutput), Death> {
        let mut instance = match self {
            IdleGuest::New(component, run, config) => Box::new(Instance::new(&component, run, *config).await?),
            IdleGuest::Instantiated(instance) => instance,
        };
        let output = match next_call {
            GuestCall::Turn(Turn::Start) => CallOutput::Progress(instance.start().await?),
            GuestCall::Turn(Turn::Deliver(events)) => CallOutput::Progress(instance.deliver(events).await?),
            GuestCall::Turn(Turn::Inspect) => CallOutput::Inspected(instance.inspect(true).await?),
            GuestCall::LiveInspect => CallOutput::LiveInspected(instance.inspect(false).await?),
        };
        Ok((IdleGuest::Instantiated(instance), output))
    }
}

/// Tells the run how a call ended, and gives back the guest if it lives.
pub(crate) fn finish(result: Result<(IdleGuest, CallOutput), Death>, run: &mut Run) -> Option<IdleGuest> {
    let (idle_guest, output) = match result {
        Ok(output) => output,
        Err(death) => {
            run.guest_died(death);
            return None;
        }
    };
    match output {
        CallOutput::Progress(progress) => run.guest_returned(progress),
        CallOutput::Inspected(snapshot) => run.guest_inspected(snapshot),
        CallOutput::LiveInspected(_) => {}
    }
    Some(idle_guest)
}
