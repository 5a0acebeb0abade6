//! An operation's events and its result, as text.

use wardian_client::{Denial, Detail, Event, Kind, Log, Operation, Review, Severity, Step, StepStatus, Verdict};
use wardian_report::one_line;
use wardian_value::Urn;

use super::diff;
use super::output::{stack, word};

/// Returns `None` for a kind of event that is newer than this command. `removals` has a line for each resource that the
/// operation has planned to delete or replace.
pub fn event(event: &Event, operation: &Operation, removals: &[String]) -> Option<String> {
    match event.detail.as_ref()? {
        Detail::Started(_) => Some(format!("The {} has started.", title(operation))),
        Detail::Step(detail) => Some(step_with_diff(detail)),
        Detail::Log(detail) => Some(log(detail)),
        Detail::Finished(operation) if removals.is_empty() => Some(format!("\n{}", result(operation))),
        Detail::Finished(operation) => {
            Some(format!("\nIt would DELETE or REPLACE:\n{}\n\n{}", removals.join("\n"), result(operation)))
        }
        _ => None,
    }
}

/// Such as `up`, or `destroy preview`.
pub fn kind(operation: &Operation) -> String {
    let noun = |kind: Kind| match kind {
        Kind::Recover => "recovery".into(),
        Kind::Drift => "drift check".into(),
        Kind::Direct => "direct update".into(),
        Kind::Up if operation.rollback_to > 0 => "rollback".into(),
        kind => word(kind.as_str_name()),
    };
    match operation.previews() {
        Kind::Unspecified => noun(operation.kind()),
        Kind::Up if operation.rollback_to == 0 => noun(Kind::Preview),
        previewed => format!("{} preview", noun(previewed)),
    }
}

pub fn title(operation: &Operation) -> String {
    let version =
        if operation.rollback_to > 0 { format!(" to version {}", operation.rollback_to) } else { String::new() };
    format!("{} of {}{version}", kind(operation), stack(&operation.stack))
}

/// The options that say which steps it takes, as they are typed.
pub fn options(operation: &Operation) -> Vec<String> {
    let options = operation.options.clone().unwrap_or_default();
    let mut words = Vec::new();
    for (name, urns) in [("target", options.targets), ("exclude", options.excludes), ("replace", options.replaces)] {
        words.extend(urns.iter().map(|urn| format!("--{name} {urn}")));
    }
    let switches = [
        ("--target-dependents", options.target_dependents),
        ("--exclude-dependents", options.exclude_dependents),
        ("--refresh", options.refresh),
        ("--continue-on-error", options.continue_on_error),
    ];
    words.extend(switches.into_iter().filter(|(_, is_set)| *is_set).map(|(switch, _)| switch.to_owned()));
    words
}

/// How many resources a refresh or a check has found changed or gone.
pub fn drifted(operation: &Operation) -> u32 {
    operation.changes.iter().filter(|(op, _)| is_finding(op)).map(|(_, count)| count).sum()
}

/// The name in a URN, or else the whole text.
pub fn name(urn: &str) -> &str {
    Urn::parse(urn).map_or(urn, |urn| urn.name)
}

/// A step's line, and then a line for each value that differs.
pub fn step_with_diff(detail: &Step) -> String {
    let mut lines = vec![step(detail)];
    lines.extend(diff::lines(detail));
    lines.join("\n")
}

fn step(step: &Step) -> String {
    let sign = match step.op.as_str() {
        "create" => '+',
        "update" | "refresh" | "drift" | "outputs" => '~',
        "delete" | "discard" | "gone" => '-',
        "import" => '=',
        "read" => '>',
        op if op.contains("replace") => '!',
        _ => ' ',
    };
    let state = match step.status() {
        _ if is_finding(&step.op) || step.op == "outputs" => step.op.clone(),
        StepStatus::Planned => format!("to {}", step.op),
        StepStatus::Started => format!("{} started", step.op),
        StepStatus::Done => format!("{} done", step.op),
        StepStatus::Failed => format!("{} failed", step.op),
        _ => step.op.clone(),
    };
    let changed = if step.changed.is_empty() { String::new() } else { format!(": {}", step.changed.join(", ")) };
    one_line(&format!("{sign}   {} ({})  [{state}{changed}]", name(&step.urn), step.r#type))
}

/// Whether a step is something that a refresh has found, and not something that it has done.
fn is_finding(op: &str) -> bool {
    matches!(op, "drift" | "gone")
}

pub fn log(log: &Log) -> String {
    let severity = match log.severity() {
        Severity::Warning => "warning",
        Severity::Error => "error",
        _ => "",
    };
    let message = log.message.trim_end();
    let is_about_stack = log.urn.is_empty() || Urn::parse(&log.urn).is_some_and(|urn| urn.is_stack());
    let resource = if is_about_stack { String::new() } else { format!("{}: ", one_line(name(&log.urn))) };
    // A report starts with its own severity, as in `error[never-resolved]`.
    let has_severity =
        severity.is_empty() || message.strip_prefix(severity).is_some_and(|rest| rest.starts_with([':', '[']));
    if has_severity { format!("{resource}{message}") } else { format!("{severity}: {resource}{message}") }
}

/// The verdict, the changes, the pending steps and the help. The reports are left out, since they also come as logs.
pub fn result(operation: &Operation) -> String {
    let message = operation.message.trim();
    let reason = if message.is_empty() { ".".to_owned() } else { format!(": {message}") };
    let mut lines = vec![format!("The {} {}{reason}", title(operation), verdict(operation))];

    if !operation.changes.is_empty() {
        let heading = match operation.kind() {
            Kind::Preview => "Planned",
            Kind::Drift => "Resources",
            _ => "Changes",
        };
        lines.push(format!("{heading}: {}.", changes(operation)));
    }
    if !operation.pending_steps.is_empty() {
        lines.push("Pending steps, each of which may or may not have taken effect:".to_owned());
        for step in &operation.pending_steps {
            lines.push(one_line(&format!("    {} {}", step.op, step.urn)));
        }
    }
    lines.extend(help_lines(operation));
    lines.join("\n")
}

/// As it reads after the operation's title.
pub fn verdict(operation: &Operation) -> &'static str {
    match operation.verdict() {
        Verdict::Succeeded if operation.kind() == Kind::Drift && drifted(operation) > 0 => "found drift",
        Verdict::Succeeded if operation.kind() == Kind::Drift => "found no drift",
        Verdict::Succeeded => "succeeded",
        Verdict::ProgramError => "failed with an error in the program",
        Verdict::Stalled => "stalled",
        Verdict::Denied if operation.needs_confirmation => "stopped",
        Verdict::Denied => "was denied",
        Verdict::OverLimit => "went over a limit",
        Verdict::Cancelled => "was cancelled",
        Verdict::Interrupted => "was interrupted",
        Verdict::EngineError => "failed in a provider or the engine",
        _ => "did not succeed",
    }
}

pub fn changes(operation: &Operation) -> String {
    let (same, others): (Vec<_>, Vec<_>) = operation.changes.iter().partition(|(op, _)| *op == "same");
    let counts = others.into_iter().chain(same).map(|(op, count)| match op.as_str() {
        "same" => format!("{count} unchanged"),
        "drift" => format!("{count} drifted"),
        "gone" => format!("{count} gone"),
        "create" | "update" | "delete" | "replace" if operation.kind() != Kind::Preview => format!("{count} {op}d"),
        "import" | "refresh" | "discard" if operation.kind() != Kind::Preview => format!("{count} {op}ed"),
        _ if operation.kind() == Kind::Preview => format!("{count} to {op}"),
        _ => format!("{count} {op}"),
    });
    counts.collect::<Vec<_>>().join(", ")
}

fn help_lines(operation: &Operation) -> Vec<String> {
    let stack = stack(&operation.stack);
    let is_preview = operation.kind() == Kind::Preview;
    let mut lines = Vec::new();
    for Denial { what, entry, grant, .. } in &operation.denials {
        // No grant allows what has no entry, and its report has the help.
        if entry.is_empty() {
            continue;
        }
        lines.push(one_line(&format!("It may not {what}. The operator can add `{entry}` to the grant `{grant}`.")));
    }
    let was_cut_off = operation.verdict() == Verdict::Interrupted || !operation.pending_steps.is_empty();
    if was_cut_off && !is_preview && operation.kind() != Kind::Drift {
        lines.push(format!("Run `wardian recover {stack}` before the stack's next update."));
        if operation.pending_steps.iter().any(|step| step.op.starts_with("create")) {
            lines.push("For each pending create that did take effect, add `--adopt URN ID`.".to_owned());
        }
    } else if !operation.unapprovable.is_empty() {
        lines.push(one_line(&format!("This preview cannot be approved: {}.", operation.unapprovable)));
    } else if is_preview && operation.verdict() == Verdict::Succeeded {
        lines.extend(review_lines(operation));
    } else if operation.kind() == Kind::Drift && drifted(operation) > 0 {
        lines.push(format!(
            "`wardian refresh {stack}` accepts these changes, and `wardian up {stack} --refresh` undoes them."
        ));
    }
    lines
}

/// What becomes of a preview that has succeeded.
pub fn review_lines(preview: &Operation) -> Vec<String> {
    let id = &preview.id;
    let command = if preview.rollback_to > 0 { "rollback".into() } else { word(preview.previews().as_str_name()) };
    let options = if preview.previews() == Kind::Recover { ", with the same options" } else { "" };
    let deploy = format!("To deploy this plan: `wardian {command} {} --approve {id}`{options}.", stack(&preview.stack));
    match preview.review() {
        Review::Awaited => {
            vec![format!("The stack is protected, so someone else must first run `wardian approve {id}`."), deploy]
        }
        Review::Approved => vec![one_line(&format!("It is approved by {}.", preview.reviewer)), deploy],
        Review::Rejected => vec![one_line(&format!("It is rejected by {}.", preview.reviewer))],
        Review::Lapsed => vec!["The stack has changed since, so this preview cannot be approved.".into()],
        _ => vec![deploy],
    }
}
