//! Reports for code that an unknown kept from running.

use wardian_report::{Code, Report, Severity};
use wardian_value::Urn;

use super::{GapTolerance, count, join};
use crate::contract::{Activity, TaskKind};
use crate::judge::{Gaps, Unregistered, can_change_deployment};
use crate::run::Run;

/// How many skipped callbacks one report points at.
const SHOWN: usize = 10;

pub(crate) fn explain_gaps(run: &Run, tolerance: GapTolerance) -> Vec<Report> {
    let stops = run.judge.stall().map_or(&[][..], |stall| &stall.preview_stops);
    let failures = run.judge.failures();
    let (excused, others): (Vec<_>, Vec<_>) =
        failures.gaps.iter().partition(|(activity, _)| failures.is_excused(activity.kind));
    let (mut significant, mut harmless): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|(activity, _)| can_change_deployment(activity.kind));
    if !stops.is_empty() {
        // Even a `map` may be what the stalled task was waiting for.
        significant.append(&mut harmless);
    }
    let mut reports = Vec::new();
    if !significant.is_empty() {
        let mut report = label_gaps(run, headline(tolerance), &significant);
        for stop in stops.iter().take(SHOWN) {
            report = report.label(&stop.site, "the preview stopped here");
            if let Some(blocked) = &stop.blocked {
                report = report.note(format!("not previewed: {blocked}"));
            }
        }
        report.notes.extend(run.judge.unregistered().and_then(name_resources_at_risk));
        reports.push(match tolerance {
            // The run fails anyway, and the engine answers unknown for what comes after a step that failed.
            GapTolerance::None if failures.has_unresolved() => Report { severity: Severity::Note, ..report },
            // Most of what one of Pulumi's SDKs skips declares nothing, and a run that fails shows no deletions.
            GapTolerance::Preview if run.wire.is_used && failures.has_unresolved() => {
                Report { severity: Severity::Note, ..report }
            }
            GapTolerance::None => report,
            GapTolerance::Incomplete => report.note("resources that the skipped code declares are deleted"),
            GapTolerance::Preview => {
                report.note("the skipped code may declare resources, so deletions shown here may come from that")
            }
        });
    }
    if !harmless.is_empty() {
        let vocabulary = run.settings.vocabulary;
        let title = format!("some {}s did not run, so their results are unknown", vocabulary.map_callback);
        let help = format!("nothing to do: a {} declares no resources", vocabulary.map);
        let note = Report::error(Code::PartialPreview, title, help);
        reports.push(label_gaps(run, Report { severity: Severity::Note, ..note }, &harmless));
    }
    if !excused.is_empty() {
        let title = format!("some {}s did not run, since a value is unknown", run.settings.vocabulary.then_callback);
        let help = "nothing to do: the program has still declared every resource that the stack has";
        let note = Report::error(Code::PartialPreview, title, help);
        reports.push(label_gaps(run, Report { severity: Severity::Note, ..note }, &excused));
    }
    reports
}

fn name_resources_at_risk(Unregistered { at_risk, unchecked }: &Unregistered) -> Option<String> {
    let urns = at_risk.iter().filter_map(|urn| Urn::parse(urn));
    let mut names = Vec::from_iter(urns.map(|urn| format!("`{}` ({})", urn.name, urn.type_token())));
    if names.is_empty() {
        return None;
    }
    if !unchecked.is_empty() {
        names.push(format!("up to {} more", unchecked.len()));
    }
    Some(format!("in the stack, and not declared in this run: {}", join(&names)))
}

fn headline(tolerance: GapTolerance) -> Report {
    let skipped = "an unknown value kept part of the program from running";
    let (severity, code, title, help) = match tolerance {
        GapTolerance::None => (
            Severity::Error,
            Code::Incomplete,
            skipped,
            "include that resource in the update; or, to go on and delete what the skipped code declares (as a destroy \
             does anyway), set WARDIAN_ALLOW_INCOMPLETE=true or the runtime option `allow-incomplete`",
        ),
        GapTolerance::Incomplete => {
            (Severity::Warning, Code::Incomplete, skipped, "unset `allow-incomplete` to make this an error")
        }
        GapTolerance::Preview => (
            Severity::Warning,
            Code::PartialPreview,
            "this preview is partial: an unknown value kept part of the program from running",
            "an update runs it, once the value is known",
        ),
    };
    Report { severity, ..Report::error(code, title, help) }
}

fn label_gaps(run: &Run, mut report: Report, gaps: &[(&Activity, &Gaps)]) -> Report {
    for (activity, gaps) in gaps.iter().take(SHOWN) {
        let what = match activity.kind {
            TaskKind::Map => format!("this {} was skipped", run.settings.vocabulary.map),
            TaskKind::Then => format!("this {} was skipped", run.settings.vocabulary.then),
            TaskKind::Callback => "this was cut short".to_owned(),
            _ => "this got no value".to_owned(),
        };
        let times = if gaps.count > 1 { format!(" {}", count(gaps.count, "time")) } else { String::new() };
        let why = match &gaps.source {
            Some(source) if source.property.is_empty() => {
                format!("the result of {}", run.entities.describe(source.entity))
            }
            Some(source) => format!("output `{}` of {}", source.property, run.entities.describe(source.entity)),
            None => "its value".into(),
        };
        report = report.label(&activity.site, format!("{what}{times}: {why} is unknown"));
    }
    if gaps.len() > SHOWN {
        report = report.note(format!("the same goes for {}", count(gaps.len() - SHOWN, "other place")));
    }
    report
}
