//! The record of one deployment.

use std::collections::BTreeMap;

use wardian_proto::LogRequest;

use crate::{EngineError, State, urn};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    /// As in the CLI, this is also the step of a resource that a target or a destroy keeps from being created.
    Same,
    Create,
    Update,
    /// The deletion of the resource that was replaced is not a separate step.
    Replace,
    Delete,
    Read,
    Import,
}

/// A step that succeeded or, in a preview, was planned.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub urn: String,
    pub op: Op,
}

impl Step {
    pub fn name(&self) -> &str {
        urn::name(&self.urn)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Deployment {
    /// What is stored afterwards. A preview leaves it as it was.
    pub state: State,
    /// For a preview, the state that an update would leave.
    pub planned_state: Option<State>,
    pub steps: Vec<Step>,
    /// The former URN of each resource that an alias found, by its new URN.
    pub renamed: BTreeMap<String, String>,
    /// The engine received `SignalAndWaitForShutdown`.
    pub signalled: bool,
    /// The engine started to delete what the program had not registered, even if there was nothing to delete.
    pub delete_phase_ran: bool,
    /// The CLI would exit with an error.
    pub failed: bool,
    /// The engine stopped by itself, and left calls unanswered.
    pub gave_up: bool,
    /// The engine gave up because it had stored more than its capacity, and logged no error.
    pub capacity_exceeded: bool,
    /// How many of the setup's faults took effect.
    #[cfg(feature = "testing")]
    pub faults_fired: usize,
    /// A fault broke the connection.
    #[cfg(feature = "testing")]
    pub connection_lost: bool,
    /// The program's logs and the engine's own diagnostics, in order.
    pub logs: Vec<LogRequest>,
    /// The errors that the engine itself found. Each is in `logs` too.
    pub errors: Vec<EngineError>,
    /// Every request but the logs, in order. [`Trigger::Call`](crate::Trigger::Call) is an index into these.
    /// With a stand-in no request is kept, and no delay or fault applies.
    #[cfg(feature = "testing")]
    pub requests: Vec<wardian_proto::Request>,
}
