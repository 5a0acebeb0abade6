//! The interface between an operation and its engine.

use std::collections::BTreeMap;
use std::sync::Arc;

use wardian_project::Plugin;

use crate::{Diff, OperationSpec, RunningOperation};

/// The `op` of a refresh's step that has found its resource changed, and of one that has found it deleted.
pub const DRIFT: &str = "drift";
pub const GONE: &str = "gone";

/// The Pulumi CLI, or a mock in its place.
#[tonic::async_trait]
pub trait Engine: Send + Sync + 'static {
    /// Carries out the operation's spec, and obeys its stop signal. When this returns, nothing that it started can
    /// touch the state.
    async fn operate(&self, operation: &Arc<RunningOperation>) -> EngineResult;

    /// What this machine lacks for the engine to start a plugin, as clauses that say what to do.
    fn lacks(&self, _plugin: &Plugin, _spec: &OperationSpec) -> Vec<String> {
        Vec::new()
    }
}

/// How the engine ended.
#[derive(Debug, Default)]
pub struct EngineResult {
    pub succeeded: bool,
    /// Whether the engine was killed, and so may have left steps half done.
    pub was_killed: bool,
    /// Which cap the engine was killed at, in words, if it was.
    pub exceeded: Option<String>,
    /// The first error that the engine gave.
    pub error: Option<String>,
    /// Why a mandatory policy or the approved plan stopped the engine, if either did.
    pub forbidden: Option<String>,
    /// How many steps the engine made, by their `op`.
    pub changes: BTreeMap<String, u32>,
    /// What a preview planned.
    pub plan: Option<String>,
    /// Whether a preview migrates the state, which no plan can describe.
    pub cannot_save_plan: bool,
}

/// Something that has happened in an operation.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum OperationEvent {
    Step(EngineStep),
    Log {
        severity: LogSeverity,
        message: String,
        urn: String,
    },
    Denial(DenialRecord),
    /// A recovery has decided what becomes of a pending step.
    Settled {
        message: String,
        urn: String,
    },
}

/// Something that was refused, with the setting and the entry that would allow it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct DenialRecord {
    pub grant: &'static str,
    pub entry: String,
    /// What was refused, as it reads after "may not".
    pub what: String,
}

impl From<&wardian_grants::Denial> for DenialRecord {
    fn from(denial: &wardian_grants::Denial) -> Self {
        Self { grant: denial.grant.key(), entry: denial.entry.clone(), what: denial.what.clone() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct EngineStep {
    pub op: String,
    pub urn: String,
    pub type_token: String,
    pub status: StepStatus,
    /// The inputs that differ.
    pub changed: Vec<String>,
    pub diff: Diff,
}

impl EngineStep {
    /// A step of which no values are known.
    pub fn bare(op: &str, urn: String, type_token: String, status: StepStatus) -> Self {
        Self { op: op.into(), urn, type_token, status, changed: Vec::new(), diff: Diff::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum StepStatus {
    Planned,
    Started,
    Done,
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum LogSeverity {
    Info,
    Warning,
    Error,
}

impl OperationEvent {
    pub fn log(severity: LogSeverity, message: impl Into<String>) -> Self {
        Self::Log { severity, message: message.into(), urn: String::new() }
    }
}
