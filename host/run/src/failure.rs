//! What can go wrong in a run.

use std::borrow::Cow;

use wardian_grants::{Denial, LimitExceeded};
use wardian_proto::StatusCode;
use wardian_report::Report;

use crate::contract::{Activity, EntityId, Site};
use crate::features::Feature;

/// The help for a message that no SDK of Pulumi's sends.
pub(crate) const SDK_FAULT: &str = "this is a fault in the program's SDK or its runtime; report it";

/// Why the run itself will not send something to the engine.
#[derive(Debug)]
pub(crate) enum Rejection {
    Invalid {
        problem: String,
        help: Cow<'static, str>,
    },
    /// The given entity already has this name.
    Duplicate(EntityId),
    Unsupported(Feature),
    Denied(Denial),
    Limit(LimitExceeded),
}

impl Rejection {
    pub fn invalid(problem: impl ToString, help: impl Into<Cow<'static, str>>) -> Self {
        Rejection::Invalid { problem: problem.to_string(), help: help.into() }
    }

    pub fn message(&self) -> String {
        match self {
            Rejection::Invalid { problem, .. } => problem.clone(),
            Rejection::Duplicate(_) => "its name is taken".into(),
            Rejection::Unsupported(feature) => format!("this Pulumi CLI does not support {}", feature.description()),
            Rejection::Denied(denial) => denial.to_string(),
            Rejection::Limit(exceeded) => exceeded.to_string(),
        }
    }
}

impl From<Denial> for Rejection {
    fn from(denial: Denial) -> Self {
        Rejection::Denied(denial)
    }
}

impl From<wardian_proto::EncodeError> for Rejection {
    fn from(error: wardian_proto::EncodeError) -> Self {
        Rejection::invalid(error, "change that value: Pulumi has no way to carry it")
    }
}

impl From<wardian_proto::DecodeError> for Rejection {
    fn from(error: wardian_proto::DecodeError) -> Self {
        Rejection::invalid(error, "change that value: the engine could not read it")
    }
}

impl From<prost::DecodeError> for Rejection {
    fn from(error: prost::DecodeError) -> Self {
        Rejection::invalid(error, SDK_FAULT)
    }
}

pub(crate) enum FailureCause {
    /// The program's own error.
    Program {
        site: Site,
        during: Activity,
        notes: Vec<String>,
        help: Option<String>,
    },
    Rejected(Rejection),
    /// The guest dropped a draft without submitting or withdrawing it.
    Abandoned,
    /// The engine ran the resource's step, and the step failed.
    StepFailed,
    /// The engine answered with an error status or, for `None`, with something that could not be read.
    EngineError(Option<StatusCode>),
    /// A provider found fault with a query's arguments, or a host call failed.
    QueryFailed,
    /// A callback waits for something that cannot come while the engine waits for it.
    StuckCallback,
    /// The report was made at once, since nothing that happens later adds to it.
    Explained(Box<Report>),
}

/// Which callback the engine called, and on what.
#[derive(Clone)]
pub(crate) struct CallContext {
    pub callback: EntityId,
    /// The resource or invoke that it was called on, as reports name it.
    pub target: String,
    pub urn: Option<String>,
}

pub(crate) struct Failure {
    pub cause: FailureCause,
    /// The entity that failed, or `None` if one of the program's tasks did.
    pub entity: Option<EntityId>,
    pub message: String,
    /// The callback call that this failure ended, if any.
    pub call_context: Option<CallContext>,
    /// The program has handled the failure.
    pub recovered: bool,
    /// The failure fails the run even if the program handles it. The usual reason is that it kept something from
    /// reaching the engine, which the delete phase would then delete.
    pub unrecoverable: bool,
    /// The entities that were skipped because of this failure.
    pub skipped: Vec<EntityId>,
    pub skipped_tasks: usize,
}

impl Failure {
    /// Whether this failure keeps the run from succeeding.
    pub fn is_unresolved(&self) -> bool {
        self.unrecoverable || !self.recovered
    }

    /// Whether the error came from the engine, a provider or a host call, rather than from the program or the run.
    pub fn is_external(&self) -> bool {
        matches!(self.cause, FailureCause::StepFailed | FailureCause::EngineError(_) | FailureCause::QueryFailed)
    }
}
