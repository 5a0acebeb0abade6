//! Reads what the CLI prints with `--json`. The values of resources are never looked at.

use std::collections::BTreeMap;

use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use crate::{Ending, Operation, OperationSpec, Progress, Severity, Step, StepStatus, Task};

/// An event holds a resource's old and new inputs and outputs. A longer one is skipped.
const MAX_EVENT_BYTES: u64 = 128 << 20;

/// How much of the end of a stream of plain text is kept.
const MAX_TAIL_BYTES: usize = 32 << 10;

/// The engine marks a departure from its plan only by these words.
const AGAINST_THE_PLAN: [&str; 3] = ["violates plan", "is not allowed by the plan", "but none were seen"];

/// The rest of this notice is about a keyboard.
const INTERRUPTED: &str = "received; cancelling";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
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

/// Passes events on until the stream ends. The steps of an up's own preview are left out.
pub(super) async fn follow(stream: impl AsyncRead + Unpin, operation: &Operation) -> Ending {
    let (mut stream, mut ending) = (BufReader::new(stream), Ending::default());
    loop {
        let mut line = Vec::new();
        if !(&mut stream).take(MAX_EVENT_BYTES).read_until(b'\n', &mut line).await.is_ok_and(|bytes| bytes > 0) {
            return ending;
        }
        let progress = serde_json::from_slice(&line).ok().and_then(|event| take(event, &mut ending, &operation.order));
        if let Some(progress) = progress {
            operation.tell(progress).await;
        }
    }
}

fn take(event: Event, ending: &mut Ending, order: &OperationSpec) -> Option<Progress> {
    let has_plan = matches!(order.task, Task::Up { plan: Some(_) });
    if event.stdout_event.is_some_and(|notice| notice.message.contains(INTERRUPTED)) {
        return Some(Progress::log(Severity::Info, "The engine starts no more steps, and waits for those in flight."));
    }
    if let Some(summary) = event.summary_event.filter(|summary| !(summary.is_preview && order.previews_first())) {
        ending.changes = summary.resource_changes.unwrap_or_default();
    }
    if let Some(Violation { resource_urn, message, policy_name, policy_pack_name, enforcement_level }) =
        event.policy_event
    {
        let message = format!("policy `{policy_name}` of `{policy_pack_name}`: {}", message.trim());
        let is_mandatory = enforcement_level != "advisory" && enforcement_level != "warning";
        ending.forbidden = ending.forbidden.take().or_else(|| is_mandatory.then(|| message.clone()));
        let severity = if is_mandatory { Severity::Error } else { Severity::Warning };
        return Some(Progress::Log { severity, message, urn: resource_urn });
    }
    if let Some(Diagnostic { urn, message, severity, ephemeral }) = event.diagnostic_event {
        let severity = match severity.as_str() {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            "debug" => return None,
            _ => Severity::Info,
        };
        let message = message.trim_end().to_owned();
        if severity == Severity::Error {
            ending.error.get_or_insert_with(|| message.clone());
            if has_plan && AGAINST_THE_PLAN.iter().any(|words| message.contains(words)) {
                ending.forbidden.get_or_insert_with(|| format!("the up departs from the approved plan: {message}"));
            }
        }
        return (!ephemeral && !message.is_empty()).then_some(Progress::Log { severity, message, urn });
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
        StepStatus::Started if planning && !order.previews_first() => StepStatus::Planned,
        _ if planning => return None,
        _ => status,
    };
    let Metadata { op, urn, r#type, diffs } = metadata;
    Some(Progress::Step(Step { op, urn, type_token: r#type, status, changed: diffs.unwrap_or_default() }))
}

/// The last whole lines of a stream of plain text. Half a line might hold half a secret, which no mask would find.
pub(super) async fn read_tail(mut stream: impl AsyncRead + Unpin) -> String {
    let (mut tail, mut is_cut) = (Vec::new(), false);
    while stream.read_buf(&mut tail).await.is_ok_and(|bytes| bytes > 0) {
        is_cut |= tail.drain(..tail.len().saturating_sub(MAX_TAIL_BYTES)).len() > 0;
    }
    let tail = String::from_utf8_lossy(&tail);
    if is_cut { tail.split_once('\n').unwrap_or_default().1 } else { &tail }.trim().to_owned()
}
