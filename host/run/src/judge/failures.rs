//! The log of everything that can keep a run from succeeding: failures, and code that an unknown kept from running.
//!
//! The rest of the run reports what has happened, and can read the log. Only this file decides whether a failure is
//! unrecoverable.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use wardian_grants::Denial;
use wardian_report::Report;

use super::Judge;
use crate::contract::{Activity, EntityId, FailureId, QueryKind, Site, TaskKind, UnknownSource};
use crate::entity::{Entities, EntityKind};
use crate::failure::{CallContext, Failure, FailureCause, Rejection};
use crate::imports::Violation;

/// How often unknowns kept the code at one site from running, and one of those unknowns.
pub(crate) struct Gaps {
    pub count: usize,
    pub source: Option<UnknownSource>,
}

/// Code outside `judge` gets only a shared reference to the log, so it cannot clear a failure.
#[derive(Default)]
pub(crate) struct FailureLog {
    all: Vec<Failure>,
    pub gaps: BTreeMap<Activity, Gaps>,
    /// Whether the run has found that it registered every stored resource, so that a resource which skipped code would
    /// have declared cannot be deleted.
    has_registered_all: bool,
    pub denials: BTreeSet<Denial>,
    /// The log's approximate size in memory.
    pub bytes: u64,
}

impl FailureLog {
    /// Looks up an ID that comes from the guest.
    pub fn check(&self, id: FailureId) -> Result<FailureId, Violation> {
        if (id.0 as usize) < self.all.len() { Ok(id) } else { Err(Violation::Failure(id.0)) }
    }

    /// The failures that keep the run from succeeding.
    pub fn unresolved(&self) -> impl Iterator<Item = &Failure> {
        self.all.iter().filter(|failure| failure.is_unresolved())
    }

    pub fn has_unresolved(&self) -> bool {
        self.unresolved().next().is_some()
    }

    /// Whether an unknown kept code from running that may have declared resources.
    pub fn is_incomplete(&self) -> bool {
        self.gaps.keys().any(|activity| can_change_deployment(activity.kind) && !self.is_excused(activity.kind))
    }

    /// Whether skipping such a task is known to delete nothing in this run, although it may declare resources.
    pub fn is_excused(&self, kind: TaskKind) -> bool {
        self.has_registered_all && may_declare_resources(kind)
    }

    pub(super) fn has_skipped_declarations(&self) -> bool {
        self.gaps.keys().any(|activity| may_declare_resources(activity.kind))
    }

    pub(super) fn excuse_skipped_declarations(&mut self) {
        self.has_registered_all = true;
    }

    /// Marks each recoverable failure of a query as recovered. This is for a program that was cut off before it could
    /// handle them.
    pub(super) fn recover_failed_queries(&mut self, entities: &Entities) {
        for failure in self.all.iter_mut().filter(|failure| !failure.unrecoverable) {
            failure.recovered |= failure.entity.is_some_and(|id| matches!(entities[id].kind, EntityKind::Query(_)));
        }
    }

    fn get_mut(&mut self, id: FailureId) -> &mut Failure {
        &mut self.all[id.0 as usize]
    }
}

impl Judge {
    pub fn add_failure(&mut self, cause: FailureCause, entity: Option<EntityId>, message: String) -> FailureId {
        // A program cannot hide a denial or an exceeded limit by handling the error.
        let is_forbidden = matches!(cause, FailureCause::Rejected(Rejection::Denied(_) | Rejection::Limit(_)));
        let unrecoverable = is_forbidden || matches!(cause, FailureCause::Explained(_) | FailureCause::StuckCallback);
        let cause_bytes = match &cause {
            FailureCause::Program { site, during, notes, help } => {
                site.file.len() + during.site.file.len() + notes.iter().chain(help).map(String::len).sum::<usize>()
            }
            _ => 0,
        };
        let log = &mut self.failures;
        // A report repeats the message, and one is made for every failure.
        log.bytes += (size_of::<Failure>() + size_of::<Report>() + 3 * (cause_bytes + message.len())) as u64;
        if let FailureCause::Rejected(Rejection::Denied(denial)) = &cause {
            log.denials.insert(denial.clone());
        }
        log.all.push(Failure {
            cause,
            entity,
            message,
            call_context: None,
            recovered: false,
            unrecoverable,
            skipped: Vec::new(),
            skipped_tasks: 0,
        });
        FailureId(log.all.len() as u32 - 1)
    }

    pub fn add_report(&mut self, report: Report, message: String) -> FailureId {
        self.add_failure(FailureCause::Explained(Box::new(report)), None, message)
    }

    pub fn add_denial(&mut self, denial: Denial, report: Report) -> FailureId {
        let message = denial.to_string();
        self.failures.denials.insert(denial);
        self.add_report(report, message)
    }

    /// The program has handled a failure. An unrecoverable failure still fails the run.
    pub fn recover(&mut self, failure: FailureId) {
        self.failures.get_mut(failure).recovered = true;
    }

    /// Attributes a failure to a draft, if it is a mistake that the language layer found in that same draft. Returns
    /// whether the failure is now the draft's own.
    pub fn attribute_to_draft(&mut self, failure: FailureId, draft: EntityId, declared: &Site) -> bool {
        let failure = self.failures.get_mut(failure);
        let FailureCause::Program { site, during, .. } = &failure.cause else { return false };
        if during.kind != TaskKind::Relay || site != declared {
            return false;
        }
        *failure.entity.get_or_insert(draft) == draft
    }

    /// Notes that an entity has failed (`is_own`), or was skipped because something else failed. The failure becomes
    /// unrecoverable if the engine could delete something for want of this entity.
    pub fn note_failed_entity(&mut self, failure: FailureId, id: EntityId, kind: &EntityKind, is_own: bool) {
        let failure = self.failures.get_mut(failure);
        failure.unrecoverable |= match kind {
            // The engine spares a resource whose step it saw fail. It would delete a resource that never reached it.
            EntityKind::Resource(_) => !(is_own && matches!(failure.cause, FailureCause::StepFailed)),
            // A provider may declare resources while it serves a method.
            EntityKind::Query(query) => query.kind == QueryKind::Method,
            EntityKind::Body { .. } => is_own,
            EntityKind::Export { .. } | EntityKind::Callback(_) | EntityKind::Message { .. } => true,
            EntityKind::Foreign { .. } | EntityKind::Package { .. } | EntityKind::Timer => false,
        };
        if !is_own && !matches!(kind, EntityKind::Body { .. }) {
            failure.skipped.push(id);
        }
    }

    /// A failure has ended one of the engine's calls to a callback.
    pub fn note_failed_call(&mut self, failure: FailureId, context: CallContext, ignores_errors: bool) {
        let failure = self.failures.get_mut(failure);
        match failure.cause {
            FailureCause::Program { .. } | FailureCause::QueryFailed if ignores_errors => failure.recovered = true,
            _ => failure.unrecoverable = true,
        }
        if !matches!(failure.cause, FailureCause::Explained(_)) {
            failure.call_context.get_or_insert(context);
        }
    }

    /// Names the call that the guest was serving when it died.
    pub fn note_call_at_death(&mut self, death: FailureId, context: Option<CallContext>) {
        self.failures.get_mut(death).call_context = context;
    }

    pub fn note_skipped_task(&mut self, failure: FailureId, kind: TaskKind) {
        let failure = self.failures.get_mut(failure);
        failure.skipped_tasks += 1;
        failure.unrecoverable |= may_declare_resources(kind);
    }

    /// An unknown has kept a task from running.
    pub fn note_gap(&mut self, activity: Activity, source: Option<UnknownSource>) {
        let log = &mut self.failures;
        if !log.gaps.contains_key(&activity) {
            log.bytes += (size_of::<(Activity, Gaps)>() + activity.site.file.len()) as u64;
        }
        log.bytes += source.as_ref().map_or(0, |source| source.property.len()) as u64;
        let gaps = log.gaps.entry(activity).or_insert(Gaps { count: 0, source: None });
        gaps.count += 1;
        // Keep the source that sorts first, so that the order of replies does not show in the report.
        gaps.source = gaps.source.take().into_iter().chain(source).min();
    }
}

/// Whether skipping such a task can change what is deployed.
pub(crate) fn can_change_deployment(kind: TaskKind) -> bool {
    may_declare_resources(kind) || kind == TaskKind::Callback
}

fn may_declare_resources(kind: TaskKind) -> bool {
    matches!(kind, TaskKind::Main | TaskKind::Spawned | TaskKind::Then)
}

impl Index<FailureId> for FailureLog {
    type Output = Failure;

    fn index(&self, id: FailureId) -> &Failure {
        &self.all[id.0 as usize]
    }
}
