//! An operation's events and its result, as text.

use wardian_client::{Denial, Detail, Event, Kind, Log, Operation, Severity, Step, StepStatus, Verdict};
use wardian_report::one_line;
use wardian_value::Urn;

use super::output::{stack, word};

/// Returns `None` for a kind of event that is newer than this command.
pub fn event(event: &Event, operation: &Operation) -> Option<String> {
    match event.detail.as_ref()? {
        Detail::Started(_) => Some(format!("The {} has started.", title(operation))),
        Detail::Step(detail) => Some(step(detail)),
        Detail::Log(detail) => Some(log(detail)),
        Detail::Finished(operation) => Some(format!("\n{}", result(operation))),
        _ => None,
    }
}

fn title(operation: &Operation) -> String {
    let kind = if operation.kind() == Kind::Recover { "recovery".into() } else { word(operation.kind().as_str_name()) };
    format!("{kind} of {}", stack(&operation.stack))
}

/// The name in a URN, or else the whole text.
fn name(urn: &str) -> &str {
    Urn::parse(urn).map_or(urn, |urn| urn.name)
}

fn step(step: &Step) -> String {
    let sign = match step.op.as_str() {
        "create" => '+',
        "update" | "refresh" | "drift" => '~',
        "delete" | "discard" | "gone" => '-',
        "import" => '=',
        "read" => '>',
        op if op.contains("replace") => '!',
        _ => ' ',
    };
    let state = match step.status() {
        _ if is_finding(&step.op) => step.op.clone(),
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

fn log(log: &Log) -> String {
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
    let verdict = match operation.verdict() {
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
    };
    let message = operation.message.trim();
    let reason = if message.is_empty() { ".".to_owned() } else { format!(": {message}") };
    let mut lines = vec![format!("The {} {verdict}{reason}", title(operation))];

    if !operation.changes.is_empty() {
        let heading = if operation.kind() == Kind::Preview { "Planned" } else { "Changes" };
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

pub fn changes(operation: &Operation) -> String {
    let (same, others): (Vec<_>, Vec<_>) = operation.changes.iter().partition(|(op, _)| *op == "same");
    let counts = others.into_iter().chain(same).map(|(op, count)| match op.as_str() {
        "same" => format!("{count} unchanged"),
        "drift" => format!("{count} drifted"),
        "create" | "update" | "delete" | "replace" if operation.kind() != Kind::Preview => format!("{count} {op}d"),
        "import" | "refresh" | "discard" if operation.kind() != Kind::Preview => format!("{count} {op}ed"),
        _ if operation.kind() == Kind::Preview => format!("{count} to {op}"),
        _ => format!("{count} {op}"),
    });
    counts.collect::<Vec<_>>().join(", ")
}

fn help_lines(operation: &Operation) -> Vec<String> {
    let id = &operation.id;
    let stack = stack(&operation.stack);
    let is_preview = operation.kind() == Kind::Preview;
    let mut lines = Vec::new();
    for Denial { what, entry, grant, .. } in &operation.denials {
        lines.push(one_line(&format!("It may not {what}. The operator can add `{entry}` to the grant `{grant}`.")));
    }
    let was_cut_off = operation.verdict() == Verdict::Interrupted || !operation.pending_steps.is_empty();
    if was_cut_off && !is_preview {
        lines.push(format!("Run `wardian recover {stack}` before the stack's next update."));
        if operation.pending_steps.iter().any(|step| step.op.starts_with("create")) {
            lines.push("For each pending create that did take effect, add `--adopt URN ID`.".to_owned());
        }
    } else if !operation.unapprovable.is_empty() {
        lines.push(one_line(&format!("This preview cannot be approved: {}.", operation.unapprovable)));
    } else if is_preview && operation.verdict() == Verdict::Succeeded {
        lines.push(format!("To deploy this plan: `wardian up {stack} --approve {id}`, with the same options."));
    }
    lines
}
