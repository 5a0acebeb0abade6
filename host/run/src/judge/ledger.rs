//! The ledger of all that stands between a run and success: failures, and code that an unknown kept from running.
//!
//! The rest of the run tells the ledger what has happened, and can read it. Only this file decides what that costs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use wardian_grants::Denial;
use wardian_report::Report;

use super::Judge;
use crate::contract::{Activity, EntityId, FailureId, QueryKind, Site, TaskKind, UnknownSource};
use crate::entity::{Entities, Subject};
use crate::failure::{Cause, Failure, Flaw, Occasion};
use crate::imports::Violation;

/// The times that unknowns kept the code at one place from running.
pub(crate) struct Gaps {
    pub count: usize,
    pub source: Option<UnknownSource>,
}

/// Outside this module there is only a shared reference to it.
#[derive(Default)]
pub(crate) struct Ledger {
    failures: Vec<Failure>,
    pub gaps: BTreeMap<Activity, Gaps>,
    pub denials: BTreeSet<Denial>,
    /// About what all of this takes in memory.
    pub bytes: u64,
}

impl Ledger {
    /// Looks up an ID that comes from the guest.
    pub fn check(&self, id: FailureId) -> Result<FailureId, Violation> {
        self.failures.get(id.0 as usize).map(|_| id).ok_or(Violation::Failure(id.0))
    }

    pub fn standing(&self) -> impl Iterator<Item = &Failure> {
        self.failures.iter().filter(|failure| failure.stands())
    }

    /// Whether an unknown kept code from running that may have declared resources.
    pub fn is_incomplete(&self) -> bool {
        self.gaps.keys().any(|activity| is_weighty(activity.kind))
    }

    /// Drops the failed queries that have cost nothing, for a program that was cut off before it could recover from them.
    pub(super) fn excuse_queries(&mut self, entities: &Entities) {
        for failure in self.failures.iter_mut().filter(|failure| !failure.costly) {
            failure.recovered |= failure.entity.is_some_and(|id| matches!(entities[id].subject, Subject::Query(_)));
        }
    }

    fn get_mut(&mut self, id: FailureId) -> &mut Failure {
        &mut self.failures[id.0 as usize]
    }
}

impl Judge {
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
        let ledger = &mut self.ledger;
        // A report repeats the message, and one is made for every failure.
        ledger.bytes += (size_of::<Failure>() + size_of::<Report>() + 3 * (own + message.len())) as u64;
        if let Cause::Flaw(Flaw::Denied(denial)) = &cause {
            ledger.denials.insert(denial.clone());
        }
        ledger.failures.push(Failure {
            cause,
            entity,
            message,
            occasion: None,
            recovered: false,
            costly,
            skipped: Vec::new(),
            skipped_tasks: 0,
        });
        FailureId(ledger.failures.len() as u32 - 1)
    }

    pub fn latch_report(&mut self, report: Report, message: String) -> FailureId {
        self.latch(Cause::Explained(Box::new(report)), None, message)
    }

    pub fn latch_denial(&mut self, denial: Denial, report: Report) -> FailureId {
        let message = denial.to_string();
        self.ledger.denials.insert(denial);
        self.latch_report(report, message)
    }

    /// The program has dealt with a failure. It still stands if it has kept anything from the engine.
    pub fn recover(&mut self, failure: FailureId) {
        self.ledger.get_mut(failure).recovered = true;
    }

    /// Makes a failure that of a draft, if it is a mistake that the language layer found in that very draft.
    pub fn adopt(&mut self, failure: FailureId, draft: EntityId, declared: &Site) -> bool {
        let failure = self.ledger.get_mut(failure);
        let Cause::Program { site, during, .. } = &failure.cause else { return false };
        during.kind == TaskKind::Relay && site == declared && *failure.entity.get_or_insert(draft) == draft
    }

    /// An entity has ended badly. With `is_own` it is itself what failed, and otherwise it was skipped.
    pub fn note_lost_entity(&mut self, failure: FailureId, id: EntityId, subject: &Subject, is_own: bool) {
        let failure = self.ledger.get_mut(failure);
        failure.costly |= match subject {
            // The engine spares a resource whose step it saw fail. It knows nothing of one that never got that far.
            Subject::Resource(_) => !(is_own && matches!(failure.cause, Cause::Step)),
            // A provider may declare resources while it serves a method.
            Subject::Query(query) => query.kind == QueryKind::Method,
            Subject::Body { .. } => is_own,
            Subject::Export { .. } | Subject::Callback(_) => true,
            Subject::Foreign { .. } | Subject::Package { .. } | Subject::Timer => false,
        };
        if !is_own && !matches!(subject, Subject::Body { .. }) {
            failure.skipped.push(id);
        }
    }

    /// A failure has ended one of the engine's calls to a callback.
    pub fn note_failed_call(&mut self, failure: FailureId, occasion: Occasion, ignores_errors: bool) {
        let failure = self.ledger.get_mut(failure);
        match failure.cause {
            Cause::Program { .. } | Cause::Rejected if ignores_errors => failure.recovered = true,
            _ => failure.costly = true,
        }
        if !matches!(failure.cause, Cause::Explained(_)) {
            failure.occasion.get_or_insert(occasion);
        }
    }

    /// Names the call that the guest was serving when it died.
    pub fn note_fatal_call(&mut self, death: FailureId, occasion: Option<Occasion>) {
        self.ledger.get_mut(death).occasion = occasion;
    }

    pub fn note_skipped_task(&mut self, failure: FailureId, kind: TaskKind) {
        let failure = self.ledger.get_mut(failure);
        failure.skipped_tasks += 1;
        failure.costly |= may_declare(kind);
    }

    pub fn note_gap(&mut self, what: Activity, source: Option<UnknownSource>) {
        let ledger = &mut self.ledger;
        if !ledger.gaps.contains_key(&what) {
            ledger.bytes += (size_of::<(Activity, Gaps)>() + what.site.file.len()) as u64;
        }
        ledger.bytes += source.as_ref().map_or(0, |source| source.property.len()) as u64;
        let gaps = ledger.gaps.entry(what).or_insert(Gaps { count: 0, source: None });
        gaps.count += 1;
        // The least source stands for all, so that the order of replies does not show in the report.
        gaps.source = gaps.source.take().into_iter().chain(source).min();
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
