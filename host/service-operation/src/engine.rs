//! The seam between an operation and its engine.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Operation;

/// The Pulumi CLI, or a mock in its place.
#[tonic::async_trait]
pub trait Engine: Send + Sync + 'static {
    /// Carries out the operation's order, and heeds its stop. By the end, nothing that it started can touch the state.
    async fn operate(&self, operation: &Arc<Operation>) -> Ending;
}

/// How the engine ended.
#[derive(Debug, Default)]
pub struct Ending {
    pub succeeded: bool,
    /// Whether it was killed, and so may have left steps half done.
    pub cut_off: bool,
    /// The first error that it gave.
    pub error: Option<String>,
    /// Why a mandatory policy or the approved plan stopped it, if one did.
    pub forbidden: Option<String>,
    /// How many steps it made of each sort.
    pub changes: BTreeMap<String, u32>,
    /// What a preview planned.
    pub plan: Option<Vec<u8>>,
}

/// Something that has happened in an operation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    Step(Step),
    Log {
        severity: Severity,
        message: String,
        urn: String,
    },
    Denial(Denial),
    /// A recovery has decided what becomes of a pending step.
    Settled {
        message: String,
        urn: String,
    },
}

/// Something that was refused, with the setting and the entry that would allow it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Denial {
    pub grant: &'static str,
    pub entry: String,
    /// What it was, as it reads after "may not".
    pub what: String,
}

impl From<&wardian_grants::Denial> for Denial {
    fn from(denial: &wardian_grants::Denial) -> Self {
        Self { grant: denial.grant.key(), entry: denial.entry.clone(), what: denial.what.clone() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub op: String,
    pub urn: String,
    pub type_token: String,
    pub status: StepStatus,
    /// The inputs that differ.
    pub changed: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StepStatus {
    Planned,
    Started,
    Done,
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Progress {
    pub fn log(severity: Severity, message: impl Into<String>) -> Self {
        Self::Log { severity, message: message.into(), urn: String::new() }
    }
}
