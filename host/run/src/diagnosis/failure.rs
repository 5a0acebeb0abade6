//! Reports for the failures in a run's failure log.

use std::collections::BTreeMap;

use wardian_proto::StatusCode;
use wardian_report::{Code, Report, Severity, Vocabulary};

use super::{count, denial_help, in_this_task, join, summarize, task_name};
use crate::contract::{CallbackKind, EntityId, ResourceKind, TaskKind};
use crate::entity::{Entities, Entity, EntityKind, EntityState, STACK};
use crate::failure::{CallContext, Failure, FailureCause, Rejection};
use crate::naming::STACK_REFERENCE;
use crate::run::Run;

/// Past this many reports nobody reads on, and a guest could make any number.
const MAX_REPORTS: usize = 25;

pub(crate) fn explain_failures(run: &Run) -> Vec<Report> {
    // The same error from the same line is one cause, however often that line ran.
    let mut groups: BTreeMap<_, Vec<(Report, &Failure)>> = BTreeMap::new();
    for failure in run.judge.failures().unresolved() {
        let report = explain(run, failure);
        let sites: Vec<_> = report.labels.iter().map(|label| label.site.clone()).collect();
        groups.entry((sites, report.code, &failure.message)).or_default().push((report, failure));
    }
    let total = groups.len();
    let mut reports: Vec<_> = groups.into_values().take(MAX_REPORTS).filter_map(|group| merge(run, group)).collect();
    if total > MAX_REPORTS
        && let Some(last) = reports.last_mut()
    {
        last.notes.push(format!("{} left out", count(total - MAX_REPORTS, "further report")));
    }
    reports
}

/// Makes one report from the failures that share a cause.
fn merge(run: &Run, group: Vec<(Report, &Failure)>) -> Option<Report> {
    let skipped = group.iter().flat_map(|(_, failure)| failure.skipped.iter().copied());
    // A skipped resource that has a URN did reach the engine. A callback failed on it, so the report names it already.
    let skipped = skipped.filter(|id| run.entities[*id].urn().is_none());
    let skipped_tasks = group.iter().map(|(_, failure)| failure.skipped_tasks).sum();
    let skipped = summarize(&run.entities, skipped, skipped_tasks);
    let recovered = group.iter().all(|(_, failure)| failure.recovered);
    let repeats = group.len() - 1;
    let (mut report, _) = group.into_iter().min_by(|(a, _), (b, _)| (&a.title, &a.urn).cmp(&(&b.title, &b.urn)))?;
    if repeats > 0 {
        report.notes.push(format!("the same happened {} more", count(repeats, "time")));
    }
    if let Some(skipped) = skipped {
        report.notes.push(format!("skipped because of this: {skipped}"));
    }
    if recovered {
        report.notes.push("the program recovered from this, but a resource or output was lost to it first".into());
    }
    Some(report)
}

fn explain(run: &Run, failure: &Failure) -> Report {
    let entities = &run.entities;
    let vocabulary = run.settings.vocabulary;
    let message = &failure.message;
    let mut report = match (&failure.cause, &failure.call_context, failure.entity) {
        (FailureCause::Explained(report), None, _) => Report::clone(report),
        (FailureCause::Explained(report), Some(context), _) => Report::clone(report).note(format!(
            "{} was running on {}",
            entities.describe(context.callback),
            context.target
        )),
        (_, Some(context), _) => callback_failed(run, failure, context),
        (FailureCause::Program { site, during, .. }, ..) => {
            let (code, title, help) = match during.kind {
                TaskKind::Map | TaskKind::Then => {
                    let title = format!("{} failed: {message}", task_name(during.kind, vocabulary));
                    (Code::CallbackFailed, title, vocabulary.callback_failed_help)
                }
                TaskKind::Relay => {
                    let prefix = failure.entity.map(|id| format!("{} is invalid: ", entities.describe(id)));
                    (Code::Invalid, prefix.unwrap_or_default() + message, "correct what this line passes or asks for")
                }
                _ => (Code::ProgramFailed, message.clone(), "fix the cause, and run the program again"),
            };
            let mut report = Report::error(code, title, help).label(site, "the error arose here");
            // A relay's failure that belongs to no draft is a failure to read a resource's outputs.
            if run.settings.has_mocked_providers && during.kind == TaskKind::Relay && failure.entity.is_none() {
                report = report.note("in a test, a resource's outputs are its inputs and what its mock gives");
            }
            if during.kind == TaskKind::Main {
                report
            } else {
                report.label(&during.site, in_this_task(during.kind, vocabulary))
            }
        }
        (_, _, Some(id)) => entity_failed(run, id, failure),
        (_, _, None) => Report::error(Code::ProgramFailed, message, "fix the cause, and run the program again"),
    };
    if let FailureCause::Program { notes, help, .. } = &failure.cause {
        report.notes.extend(notes.iter().cloned());
        if let Some(help) = help {
            report.help = help.clone();
        }
    }
    let call_urn = failure.call_context.as_ref().and_then(|context| context.urn.clone());
    report.urn = call_urn.or(report.urn).or_else(|| entities.likely_urn(failure.entity?, &run.settings));
    report
}

/// Adds the resources that the engine had not answered for, since one of them may be why it stopped.
pub(crate) fn with_work_under_way(report: Report, entities: &Entities) -> Report {
    let is_under_way = |entity: &Entity| matches!(entity.state, EntityState::Working) && entity.resource().is_some();
    let under_way: Vec<_> =
        entities.iter().filter(|(id, entity)| *id != STACK && is_under_way(entity)).map(|(id, _)| id).collect();
    if let [only] = under_way[..] {
        return report.label(&entities[only].site, format!("{} was under way", entities.describe(only)));
    }
    match summarize(entities, under_way, 0) {
        Some(summary) => report.note(format!("under way: {summary}")),
        None => report,
    }
}

pub(crate) fn unfinished_resource(run: &Run, id: EntityId) -> Option<Report> {
    let entities = &run.entities;
    entities[id].resource()?;
    let title = format!("the engine stopped without finishing {}", entities.describe(id));
    let report = Report::error(Code::Cancelled, title, "").label(&entities[id].site, "declared here");
    Some(Report { severity: Severity::Note, urn: entities.likely_urn(id, &run.settings), ..report })
}

fn callback_failed(run: &Run, failure: &Failure, context: &CallContext) -> Report {
    let entities = &run.entities;
    let settings = &run.settings;
    let callback = &entities[context.callback];
    let vocabulary = settings.vocabulary;
    let (default_code, default_help) = match callback.callback().map(|callback| callback.kind) {
        Some(CallbackKind::Hook) => (Code::HookFailed, vocabulary.hook_failed_help),
        Some(CallbackKind::ErrorHook) => (Code::HookFailed, vocabulary.error_hook_failed_help),
        Some(CallbackKind::StateMigration) => (Code::MigrationFailed, "fix the migration; the state is as it was"),
        _ => (Code::TransformFailed, "fix the transform, or have it leave this one unchanged"),
    };
    let (code, help) = match &failure.cause {
        FailureCause::Rejected(Rejection::Invalid { help, .. }) => (default_code, help.to_string()),
        FailureCause::Rejected(Rejection::Denied(denial)) => (Code::Denied, denial_help(denial, settings)),
        FailureCause::Rejected(Rejection::Limit(exceeded)) => {
            (Code::Limit, exceeded.help.render(settings.option_source))
        }
        FailureCause::StuckCallback => (default_code, vocabulary.stuck_callback_help.to_owned()),
        _ => (default_code, default_help.to_owned()),
    };
    let title = format!("{} failed on {}: {}", entities.describe(context.callback), context.target, failure.message);
    let mut report = Report::error(code, title, help);
    if let FailureCause::Program { site, .. } = &failure.cause {
        report = report.label(site, "the error arose here");
    }
    if let Some(inner) = failure.entity.filter(|id| *id != context.callback) {
        report = report.label(&entities[inner].site, "declared here");
    }
    report = report.label(&callback.site, "in this callback");
    match context.urn.as_ref().and_then(|urn| entities.by_urn.get(urn)) {
        Some(resource) => report.note(format!("the resource is declared at {}", entities[*resource].site)),
        None => report,
    }
}

pub(super) fn abandoned(entities: &Entities, id: EntityId, vocabulary: &Vocabulary) -> Report {
    let title = format!("{} was declared and never finished", entities.describe(id));
    Report::error(Code::Abandoned, title, vocabulary.abandoned_help).label(&entities[id].site, "declared here")
}

fn entity_failed(run: &Run, id: EntityId, failure: &Failure) -> Report {
    let entities = &run.entities;
    let message = &failure.message;
    let entity = &entities[id];
    let name = entities.describe(id);
    let (code, verb) = match &entity.kind {
        EntityKind::Query(_) => (Code::InvokeFailed, "failed"),
        EntityKind::Resource(resource) if resource.kind == ResourceKind::Read => {
            (Code::RegistrationFailed, "could not be read")
        }
        _ => (Code::RegistrationFailed, "could not be registered"),
    };
    let report = match &failure.cause {
        FailureCause::Abandoned => return abandoned(entities, id, run.settings.vocabulary),
        FailureCause::Rejected(Rejection::Invalid { help, .. }) => {
            Report::error(Code::Invalid, format!("{name} is invalid: {message}"), help.as_ref())
        }
        FailureCause::Rejected(Rejection::Denied(denial)) => {
            Report::error(Code::Denied, format!("{name} is refused: {message}"), denial_help(denial, &run.settings))
        }
        FailureCause::Rejected(Rejection::Limit(exceeded)) => Report::error(
            Code::Limit,
            format!("{name} is refused: {message}"),
            exceeded.help.render(run.settings.option_source),
        ),
        FailureCause::Rejected(Rejection::Unsupported(_)) => {
            Report::error(Code::Unsupported, format!("{name} cannot be used: {message}"), "upgrade the Pulumi CLI")
        }
        FailureCause::Rejected(Rejection::Duplicate(other)) => {
            // Either of the two may have got to the engine first.
            let first = &entities[id.min(*other)];
            let second = &entities[id.max(*other)];
            let parent_of = |entity: &Entity| entity.resource().map(|resource| resource.parent);
            let help = if entity.resource().is_some_and(|resource| resource.type_token == STACK_REFERENCE) {
                run.settings.vocabulary.duplicate_reference_help
            } else if parent_of(first) == parent_of(second) {
                "give each a name of its own"
            } else {
                "a URN has its parent's type and not its name, so start each child's name with its parent's"
            };
            return Report::error(Code::Invalid, format!("{name} is declared twice"), help)
                .label(&second.site, "declared again here")
                .label(&first.site, "first declared here");
        }
        FailureCause::StepFailed => {
            Report::error(code, format!("{name} failed in the engine"), "see the engine's error for it")
        }
        FailureCause::EngineError(Some(status)) => {
            let mut report =
                Report::error(code, format!("{name} {verb}: {message}"), "fix what the engine's text names");
            // `Unknown` only means that the error has no status of its own.
            if *status != StatusCode::Unknown {
                report = report.note(format!("the engine's gRPC status was {status}"));
            }
            if let Some(note) = transforms_in_force(run, id, message) {
                report = report.note(note);
            }
            report
        }
        _ => Report::error(code, format!("{name} {verb}: {message}"), "fix what this text names"),
    };
    report.label(&entity.site, "declared here")
}

/// A note that lists the transforms that applied to a resource, since the engine reports a transform's error as the
/// resource's. The run cannot see transforms that a remote component installs, so it mentions those only if the
/// engine's message has the word "transform".
fn transforms_in_force(run: &Run, id: EntityId, message: &str) -> Option<String> {
    let entities = &run.entities;
    let resource = entities[id].resource()?;
    let earlier = run.barriers.stack_transforms.iter().filter(|transform| **transform < id);
    let mut sources: Vec<_> =
        earlier.map(|transform| format!("the stack transform at {}", entities[*transform].site)).collect();
    if resource.inheritance.has_transforms {
        sources.push("its own or its ancestors'".into());
    }
    if message.contains("transform") {
        let is_submitted = |remote: &EntityId| !matches!(entities[*remote].state, EntityState::Draft);
        let remotes = run.barriers.remotes.iter().copied().filter(|remote| *remote != id && is_submitted(remote));
        for remote in remotes.take(super::NAMES_SHOWN) {
            sources.push(format!("any that {} installed", entities.describe(remote)));
        }
    }
    if sources.is_empty() {
        return None;
    }
    Some(format!("transforms were in force: {}", join(&sources)))
}
