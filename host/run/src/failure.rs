//! What can go wrong in a run.

use std::borrow::Cow;

use wardian_grants::{Denial, LimitExceeded};
use wardian_proto::StatusCode;
use wardian_report::Report;

use crate::contract::{Activity, EntityId, Site};
use crate::features::Feature;

/// Why the run itself will not send something to the engine.
#[derive(Debug)]
pub(crate) enum Flaw {
    Invalid {
        problem: String,
        help: Cow<'static, str>,
    },
    /// This entity has the same name.
    Duplicate(EntityId),
    Unsupported(Feature),
    Denied(Denial),
    Limit(LimitExceeded),
}

impl Flaw {
    pub fn invalid(problem: impl ToString, help: impl Into<Cow<'static, str>>) -> Self {
        Flaw::Invalid { problem: problem.to_string(), help: help.into() }
    }

    pub fn message(&self) -> String {
        match self {
            Flaw::Invalid { problem, .. } => problem.clone(),
            Flaw::Duplicate(_) => "its name is taken".into(),
            Flaw::Unsupported(feature) => format!("this Pulumi CLI does not support {}", feature.description()),
            Flaw::Denied(denial) => denial.to_string(),
            Flaw::Limit(breach) => breach.to_string(),
        }
    }
}

impl From<Denial> for Flaw {
    fn from(denial: Denial) -> Self {
        Flaw::Denied(denial)
    }
}

impl From<wardian_proto::EncodeError> for Flaw {
    fn from(error: wardian_proto::EncodeError) -> Self {
        Flaw::invalid(error, "change that value: Pulumi has no way to carry it")
    }
}

pub(crate) enum Cause {
    /// The program's own error.
    Program {
        site: Site,
        during: Activity,
        help: Option<String>,
    },
    Flaw(Flaw),
    Abandoned,
    /// The engine ran the resource's step, and that failed.
    Step,
    /// The engine answered with a status, or with something that could not be read.
    Refused(Option<StatusCode>),
    /// A provider found fault with a query's arguments, or a host call failed.
    Rejected,
    /// A callback waits for something that cannot come while the engine waits for it.
    StuckCallback,
    /// Explained at once, since nothing that happens later adds to it.
    Explained(Box<Report>),
}

/// The callback invocation that a failure ended.
#[derive(Clone)]
pub(crate) struct Occasion {
    pub callback: EntityId,
    /// What it was called for.
    pub subject: String,
    pub urn: Option<String>,
}

pub(crate) struct Failure {
    pub cause: Cause,
    /// What failed, unless that was one of the program's tasks.
    pub entity: Option<EntityId>,
    pub message: String,
    pub occasion: Option<Occasion>,
    pub recovered: bool,
    /// It kept something from the engine that would then be deleted, so recovering does not clear it.
    pub costly: bool,
    /// What never reached the engine because of it.
    pub skipped: Vec<EntityId>,
    pub skipped_tasks: usize,
}

impl Failure {
    pub fn stands(&self) -> bool {
        self.costly || !self.recovered
    }

    pub fn is_the_engines(&self) -> bool {
        matches!(self.cause, Cause::Step | Cause::Refused(_) | Cause::Rejected)
    }
}
