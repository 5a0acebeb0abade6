//! The ledger of all that stands between a run and success: failures, and code that an unknown kept from running.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};

use wardian_grants::{Breach, Denial};
use wardian_proto::StatusCode;
use wardian_report::Report;

use crate::contract::{Activity, EntityId, FailureId, Site, TaskKind, UnknownSource};
use crate::entity::{Entities, Subject};
use crate::features::Feature;
use crate::imports::Violation;

/// Why the run itself will not send something to the engine.
#[derive(Debug)]
pub(crate) enum Flaw {
    Invalid {
        problem: String,
        help: &'static str,
    },
    /// This entity has the same name.
    Duplicate(EntityId),
    Unsupported(Feature),
    Denied(Denial),
    Limit(Breach),
}

impl Flaw {
    pub fn invalid(problem: impl ToString, help: &'static str) -> Self {
        Flaw::Invalid { problem: problem.to_string(), help }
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
    /// A provider found fault with a query's arguments, or an errand failed.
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

    /// Makes this the failure of a draft, if it is a mistake that the language layer found in that very draft.
    pub fn adopt(&mut self, draft: EntityId, declared: &Site) -> bool {
        let found_there = matches!(&self.cause, Cause::Program { site, during, .. } if during.kind == TaskKind::Relay && site == declared);
        found_there && *self.entity.get_or_insert(draft) == draft
    }

    pub fn is_the_engines(&self) -> bool {
        matches!(self.cause, Cause::Step | Cause::Refused(_) | Cause::Rejected)
    }
}

/// The times that unknowns kept the code at one place from running.
pub(crate) struct Gaps {
    pub count: usize,
    pub source: Option<UnknownSource>,
}

#[derive(Default)]
pub(crate) struct Ledger {
    failures: Vec<Failure>,
    pub gaps: BTreeMap<Activity, Gaps>,
    pub denials: BTreeSet<Denial>,
    /// About what all of this takes in memory.
    pub bytes: u64,
}

impl Ledger {
    pub fn latch(&mut self, cause: Cause, entity: Option<EntityId>, message: String) -> FailureId {
        // A program cannot hide that it tried what it may not.
        let refused = matches!(cause, Cause::Flaw(Flaw::Denied(_) | Flaw::Limit(_)));
        let costly = refused || matches!(cause, Cause::Explained(_) | Cause::StuckCallback);
        let own = match &cause {
            Cause::Program { site, during, help } => {
                site.file.len() + during.site.file.len() + help.as_ref().map_or(0, String::len)
            }
            _ => 0,
        };
        // A report repeats the message, and one is made for every failure.
        self.bytes += (size_of::<Failure>() + size_of::<Report>() + 3 * (own + message.len())) as u64;
        if let Cause::Flaw(Flaw::Denied(denial)) = &cause {
            self.denials.insert(denial.clone());
        }
        let (occasion, skipped) = (None, Vec::new());
        self.failures.push(Failure {
            cause,
            entity,
            message,
            occasion,
            recovered: false,
            costly,
            skipped,
            skipped_tasks: 0,
        });
        FailureId(self.failures.len() as u32 - 1)
    }

    pub fn latch_report(&mut self, report: Report, message: String) -> FailureId {
        self.latch(Cause::Explained(Box::new(report)), None, message)
    }

    /// Looks up an ID that comes from the guest.
    pub fn check(&self, id: FailureId) -> Result<FailureId, Violation> {
        self.failures.get(id.0 as usize).map(|_| id).ok_or(Violation::Failure(id.0))
    }

    pub fn standing(&self) -> impl Iterator<Item = &Failure> {
        self.failures.iter().filter(|failure| failure.stands())
    }

    /// Drops the failed queries that have cost nothing, for a program that was cut off before it could recover from them.
    pub fn excuse_queries(&mut self, entities: &Entities) {
        for failure in self.failures.iter_mut().filter(|failure| !failure.costly) {
            failure.recovered |= failure.entity.is_some_and(|id| matches!(entities[id].subject, Subject::Query(_)));
        }
    }

    pub fn note_gap(&mut self, what: Activity, source: Option<UnknownSource>) {
        if !self.gaps.contains_key(&what) {
            self.bytes += (size_of::<(Activity, Gaps)>() + what.site.file.len()) as u64;
        }
        self.bytes += source.as_ref().map_or(0, |source| source.property.len()) as u64;
        let gaps = self.gaps.entry(what).or_insert(Gaps { count: 0, source: None });
        gaps.count += 1;
        // The least source stands for all, so that the order of replies does not show in the report.
        gaps.source = gaps.source.take().into_iter().chain(source).min();
    }

    pub fn note_skipped_task(&mut self, failure: FailureId, kind: TaskKind) {
        self[failure].skipped_tasks += 1;
        self[failure].costly |= may_declare(kind);
    }

    /// Whether an unknown kept code from running that may have declared resources.
    pub fn is_incomplete(&self) -> bool {
        self.gaps.keys().any(|activity| is_weighty(activity.kind))
    }
}

/// Whether skipping such a task can change what is deployed.
pub(crate) fn is_weighty(kind: TaskKind) -> bool {
    may_declare(kind) || kind == TaskKind::Callback
}

fn may_declare(kind: TaskKind) -> bool {
    matches!(kind, TaskKind::Main | TaskKind::Spawned | TaskKind::Then)
}

impl Index<FailureId> for Ledger {
    type Output = Failure;

    fn index(&self, id: FailureId) -> &Failure {
        &self.failures[id.0 as usize]
    }
}

impl IndexMut<FailureId> for Ledger {
    fn index_mut(&mut self, id: FailureId) -> &mut Failure {
        &mut self.failures[id.0 as usize]
    }
}
