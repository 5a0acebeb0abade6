//! Reports for the failures that a run has latched.

use std::collections::BTreeMap;

use wardian_proto::StatusCode;
use wardian_report::{Code, Report, Vocabulary};

use super::{count, denial_help, in_this_task, join, tally, task_name};
use crate::contract::{CallbackKind, EntityId, ResourceKind, TaskKind};
use crate::entity::{Entities, Entity, STACK, State, Subject};
use crate::failure::{Cause, Failure, Flaw, Occasion};
use crate::naming::STACK_REFERENCE;
use crate::run::Run;

/// Past this many reports nobody reads on, and a guest could make any number.
const MOST_REPORTS: usize = 25;

pub(crate) fn explain_failures(run: &Run) -> Vec<Report> {
    // The same error from the same line is one cause, however often that line ran.
    let mut groups: BTreeMap<_, Vec<(Report, &Failure)>> = BTreeMap::new();
    for failure in run.judge.ledger().standing() {
        let report = explain(run, failure);
        let sites: Vec<_> = report.labels.iter().map(|label| label.site.clone()).collect();
        groups.entry((sites, report.code, &failure.message)).or_default().push((report, failure));
    }
    let total = groups.len();
    let mut reports: Vec<_> = groups.into_values().take(MOST_REPORTS).filter_map(|group| merge(run, group)).collect();
    if let Some(last) = reports.last_mut().filter(|_| total > MOST_REPORTS) {
        last.notes.push(format!("{} left out", count(total - MOST_REPORTS, "further report")));
    }
    reports
}

fn merge(run: &Run, group: Vec<(Report, &Failure)>) -> Option<Report> {
    let skipped = group.iter().flat_map(|(_, failure)| failure.skipped.iter().copied());
    // One that did reach the engine is what a callback failed on, and the report is about it.
    let skipped = skipped.filter(|id| run.entities[*id].urn().is_none());
    let skipped = tally(&run.entities, skipped, group.iter().map(|(_, failure)| failure.skipped_tasks).sum());
    let recovered = group.iter().all(|(_, failure)| failure.recovered);
    let repeats = group.len() - 1;
    let (mut report, _) = group.into_iter().min_by(|(a, _), (b, _)| (&a.title, &a.urn).cmp(&(&b.title, &b.urn)))?;
    if repeats > 0 {
        report.notes.push(format!("the same happened {} more", count(repeats, "time")));
    }
    report.notes.extend(skipped.map(|skipped| format!("skipped because of this: {skipped}")));
    if recovered {
        report.notes.push("the program recovered from this, but a resource or output was lost to it first".into());
    }
    Some(report)
}

fn explain(run: &Run, failure: &Failure) -> Report {
    let entities = &run.entities;
    let vocabulary = run.settings.vocabulary;
    let message = &failure.message;
    let mut report = match (&failure.cause, &failure.occasion, failure.entity) {
        (Cause::Explained(report), None, _) => Report::clone(report),
        (Cause::Explained(report), Some(occasion), _) => Report::clone(report).note(format!(
            "{} was running on {}",
            entities.describe(occasion.callback),
            occasion.subject
        )),
        (_, Some(occasion), _) => callback_failed(run, failure, occasion),
        (Cause::Program { site, during, .. }, ..) => {
            let (code, title, help) = match during.kind {
                TaskKind::Map | TaskKind::Then => {
                    let title = format!("{} failed: {message}", task_name(during.kind, vocabulary));
                    (Code::CallbackFailed, title, vocabulary.callback_failed_help)
                }
                TaskKind::Relay => {
                    let subject = failure.entity.map(|id| format!("{} is invalid: ", entities.describe(id)));
                    (Code::Invalid, subject.unwrap_or_default() + message, "correct what this line passes or asks for")
                }
                _ => (Code::ProgramFailed, message.clone(), "fix the cause, and run the program again"),
            };
            let mut report = Report::error(code, title, help).label(site, "the error arose here");
            // A derived output that is no draft's input has failed to read a resource's outputs.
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
    if let Cause::Program { help: Some(help), .. } = &failure.cause {
        report.help = help.clone();
    }
    let occasion = failure.occasion.as_ref().and_then(|occasion| occasion.urn.clone());
    report.urn = occasion.or(report.urn).or_else(|| entities.likely_urn(failure.entity?, &run.settings));
    report
}

/// Adds the resources that the engine had not answered for, since one of them may be why it stopped.
pub(crate) fn with_work_under_way(report: Report, entities: &Entities) -> Report {
    let is_under_way = |entity: &Entity| matches!(entity.state, State::Working) && entity.resource().is_some();
    let under_way: Vec<_> =
        entities.iter().filter(|(id, it)| *id != STACK && is_under_way(it)).map(|(id, _)| id).collect();
    match under_way[..] {
        [only] => report.label(&entities[only].site, format!("{} was under way", entities.describe(only))),
        _ => tally(entities, under_way, 0).into_iter().fold(report, |it, tally| it.note(format!("under way: {tally}"))),
    }
}

fn callback_failed(run: &Run, failure: &Failure, occasion: &Occasion) -> Report {
    let entities = &run.entities;
    let settings = &run.settings;
    let callback = &entities[occasion.callback];
    let (mut code, help) = match callback.callback().map(|it| it.kind) {
        Some(CallbackKind::Hook) => (Code::HookFailed, settings.vocabulary.hook_failed_help),
        Some(CallbackKind::ErrorHook) => (Code::HookFailed, "fix the hook: return whether to retry, not an error"),
        Some(CallbackKind::StateMigration) => (Code::MigrationFailed, "fix the migration; the state is as it was"),
        _ => (Code::TransformFailed, "fix the transform, or have it leave this one unchanged"),
    };
    let mut help = help.to_owned();
    match &failure.cause {
        Cause::Flaw(Flaw::Invalid { help: own_help, .. }) => help = own_help.to_string(),
        Cause::Flaw(Flaw::Denied(denial)) => (code, help) = (Code::Denied, denial_help(denial, settings)),
        Cause::Flaw(Flaw::Limit(exceeded)) => {
            (code, help) = (Code::Limit, exceeded.help.render(settings.option_source))
        }
        Cause::StuckCallback => {
            help =
                format!("await only its own invokes and timers, and the outputs in its {}", settings.vocabulary.needs)
        }
        _ => {}
    }
    let title = format!("{} failed on {}: {}", entities.describe(occasion.callback), occasion.subject, failure.message);
    let mut report = Report::error(code, title, help);
    if let Cause::Program { site, .. } = &failure.cause {
        report = report.label(site, "the error arose here");
    }
    if let Some(inner) = failure.entity.filter(|id| *id != occasion.callback) {
        report = report.label(&entities[inner].site, "declared here");
    }
    report = report.label(&callback.site, "in this callback");
    match occasion.urn.as_ref().and_then(|urn| entities.by_urn.get(urn)) {
        Some(resource) => report.note(format!("the resource is declared at {}", entities[*resource].site)),
        None => report,
    }
}

pub(super) fn abandoned(entities: &Entities, id: EntityId, vocabulary: &Vocabulary) -> Report {
    let title = format!("{} was declared and never finished", entities.describe(id));
    Report::error(Code::Abandoned, title, vocabulary.abandoned_help).label(&entities[id].site, "declared here")
}

fn entity_failed(run: &Run, id: EntityId, failure: &Failure) -> Report {
    let (entities, message) = (&run.entities, &failure.message);
    let (entity, name) = (&entities[id], entities.describe(id));
    let (code, verb) = match &entity.subject {
        Subject::Query(_) => (Code::InvokeFailed, "failed"),
        Subject::Resource(it) if it.kind == ResourceKind::Read => (Code::RegistrationFailed, "could not be read"),
        _ => (Code::RegistrationFailed, "could not be registered"),
    };
    let report = match &failure.cause {
        Cause::Abandoned => return abandoned(entities, id, run.settings.vocabulary),
        Cause::Flaw(Flaw::Invalid { help, .. }) => {
            Report::error(Code::Invalid, format!("{name} is invalid: {message}"), help.as_ref())
        }
        Cause::Flaw(Flaw::Denied(denial)) => {
            Report::error(Code::Denied, format!("{name} is refused: {message}"), denial_help(denial, &run.settings))
        }
        Cause::Flaw(Flaw::Limit(exceeded)) => Report::error(
            Code::Limit,
            format!("{name} is refused: {message}"),
            exceeded.help.render(run.settings.option_source),
        ),
        Cause::Flaw(Flaw::Unsupported(_)) => {
            Report::error(Code::Unsupported, format!("{name} cannot be used: {message}"), "upgrade the Pulumi CLI")
        }
        Cause::Flaw(Flaw::Duplicate(other)) => {
            // Either of the two may have got to the engine first.
            let (first, second) = (&entities[id.min(*other)], &entities[id.max(*other)]);
            let parents = [first, second].map(|it| it.resource().map(|resource| resource.parent));
            let help = match parents[0] == parents[1] {
                _ if entity.resource().is_some_and(|resource| resource.type_token == STACK_REFERENCE) => {
                    run.settings.vocabulary.duplicate_reference_help
                }
                true => "give each a name of its own",
                false => "a URN has its parent's type and not its name, so start each child's name with its parent's",
            };
            return Report::error(Code::Invalid, format!("{name} is declared twice"), help)
                .label(&second.site, "declared again here")
                .label(&first.site, "first declared here");
        }
        Cause::Step => Report::error(code, format!("{name} failed in the engine"), "see the engine's error for it"),
        Cause::Refused(Some(status)) => {
            let report = Report::error(code, format!("{name} {verb}: {message}"), "fix what the engine's text names");
            // That one only means that the error has no status of its own.
            let status = (*status != StatusCode::Unknown).then(|| format!("the engine's gRPC status was {status}"));
            status.into_iter().chain(transforms_in_force(run, id, message)).fold(report, Report::note)
        }
        _ => Report::error(code, format!("{name} {verb}: {message}"), "fix what this text names"),
    };
    report.label(&entity.site, "declared here")
}

/// A transform's error comes back as the resource's. The run cannot see transforms that a remote component installs,
/// so it goes by the engine's text.
fn transforms_in_force(run: &Run, id: EntityId, message: &str) -> Option<String> {
    let entities = &run.entities;
    let resource = entities[id].resource()?;
    let earlier = run.barriers.stack_transforms.iter().filter(|transform| **transform < id);
    let mut sources: Vec<_> = earlier.map(|it| format!("the stack transform at {}", entities[*it].site)).collect();
    sources.extend(resource.heritage.has_transforms.then(|| "its own or its ancestors'".into()));
    if message.contains("transform") {
        let built =
            run.barriers.remotes.iter().filter(|it| **it != id && !matches!(entities[**it].state, State::Draft));
        sources.extend(built.take(super::NAMED).map(|it| format!("any that {} installed", entities.describe(*it))));
    }
    (!sources.is_empty()).then(|| format!("transforms were in force: {}", join(&sources)))
}
