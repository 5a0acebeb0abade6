//! Reads what the CLI prints with `--json`. The values of resources are never looked at.

use std::collections::BTreeMap;

use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use crate::{
    EngineResult, EngineStep, LogSeverity, OperationAction, OperationEvent, OperationSpec, RunningOperation, StepStatus,
};

/// An event holds a resource's old and new inputs and outputs. An event that is longer than this is skipped.
const MAX_EVENT_BYTES: u64 = 128 << 20;

/// How much of the end of a stream of plain text is kept.
const MAX_TAIL_BYTES: usize = 32 << 10;

/// The engine marks a departure from its plan only by these words.
const AGAINST_THE_PLAN: [&str; 3] = ["violates plan", "is not allowed by the plan", "but none were seen"];

/// Part of the engine's notice after SIGINT. The rest of the notice is about Ctrl-C, so it is not passed on.
const INTERRUPTED: &str = "received; cancelling";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CliEvent {
    diagnostic_event: Option<Diagnostic>,
    resource_pre_event: Option<StepEvent>,
    res_outputs_event: Option<StepEvent>,
    res_op_failed_event: Option<StepEvent>,
    policy_event: Option<Violation>,
    summary_event: Option<Summary>,
    stdout_event: Option<Diagnostic>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Diagnostic {
    urn: String,
    message: String,
    severity: String,
    ephemeral: bool,
}

#[derive(Deserialize)]
struct StepEvent {
    metadata: Metadata,
    #[serde(default)]
    planning: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    op: String,
    urn: String,
    r#type: String,
    diffs: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Violation {
    resource_urn: String,
    message: String,
    policy_name: String,
    policy_pack_name: String,
    enforcement_level: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    #[serde(default)]
    is_preview: bool,
    resource_changes: Option<BTreeMap<String, u32>>,
}

/// Emits the CLI's events until the stream ends. The steps of an up's own preview are left out.
pub(super) async fn follow(stream: impl AsyncRead + Unpin, operation: &RunningOperation) -> EngineResult {
    let mut stream = BufReader::new(stream);
    let mut result = EngineResult::default();
    loop {
        let mut line = Vec::new();
        let read = (&mut stream).take(MAX_EVENT_BYTES).read_until(b'\n', &mut line).await;
        if matches!(read, Ok(0) | Err(_)) {
            return result;
        }
        if let Ok(event) = serde_json::from_slice(&line)
            && let Some(event) = interpret(event, &mut result, &operation.spec)
        {
            operation.emit(event).await;
        }
    }
}

/// Adds what a CLI's event says to the result, and returns the operation's event for it, if there is one.
fn interpret(event: CliEvent, result: &mut EngineResult, spec: &OperationSpec) -> Option<OperationEvent> {
    let has_plan = matches!(spec.action, OperationAction::Up { plan: Some(_) });
    if event.stdout_event.is_some_and(|notice| notice.message.contains(INTERRUPTED)) {
        return Some(OperationEvent::log(
            LogSeverity::Info,
            "The engine starts no more steps, and waits for those in flight.",
        ));
    }
    if let Some(summary) = event.summary_event
        && !(summary.is_preview && spec.previews_first())
    {
        result.changes = summary.resource_changes.unwrap_or_default();
    }
    if let Some(Violation { resource_urn, message, policy_name, policy_pack_name, enforcement_level }) =
        event.policy_event
    {
        let message = format!("policy `{policy_name}` of `{policy_pack_name}`: {}", message.trim());
        let is_mandatory = enforcement_level != "advisory" && enforcement_level != "warning";
        if is_mandatory && result.forbidden.is_none() {
            result.forbidden = Some(message.clone());
        }
        let severity = if is_mandatory { LogSeverity::Error } else { LogSeverity::Warning };
        return Some(OperationEvent::Log { severity, message, urn: resource_urn });
    }
    if let Some(Diagnostic { urn, message, severity, ephemeral }) = event.diagnostic_event {
        let severity = match severity.as_str() {
            "error" => LogSeverity::Error,
            "warning" => LogSeverity::Warning,
            "debug" => return None,
            _ => LogSeverity::Info,
        };
        let message = message.trim_end().to_owned();
        if severity == LogSeverity::Error {
            result.error.get_or_insert_with(|| message.clone());
            if has_plan && AGAINST_THE_PLAN.iter().any(|words| message.contains(words)) {
                result.forbidden.get_or_insert_with(|| format!("the up departs from the approved plan: {message}"));
            }
        }
        if ephemeral || message.is_empty() {
            return None;
        }
        return Some(OperationEvent::Log { severity, message, urn });
    }
    let steps = [
        (event.resource_pre_event, StepStatus::Started),
        (event.res_outputs_event, StepStatus::Done),
        (event.res_op_failed_event, StepStatus::Failed),
    ];
    let (StepEvent { metadata, planning }, status) =
        steps.into_iter().find_map(|(step, status)| Some((step?, status)))?;
    let status = match status {
        StepStatus::Failed => status,
        _ if metadata.op == "same" => return None,
        StepStatus::Started if planning && !spec.previews_first() => StepStatus::Planned,
        _ if planning => return None,
        _ => status,
    };
    let Metadata { op, urn, r#type, diffs } = metadata;
    Some(OperationEvent::Step(EngineStep { op, urn, type_token: r#type, status, changed: diffs.unwrap_or_default() }))
}

/// The last whole lines of a stream of plain text. Half a line might hold half a secret, which masking would not find.
pub(super) async fn read_tail(mut stream: impl AsyncRead + Unpin) -> String {
    let mut tail = Vec::new();
    let mut is_cut = false;
    while stream.read_buf(&mut tail).await.is_ok_and(|bytes| bytes > 0) {
        if tail.len() > MAX_TAIL_BYTES {
            tail.drain(..tail.len() - MAX_TAIL_BYTES);
            is_cut = true;
        }
    }
    let tail = String::from_utf8_lossy(&tail);
    let whole_lines = if is_cut { tail.split_once('\n').unwrap_or_default().1 } else { &tail };
    whole_lines.trim().to_owned()
}
