//! Reads what the CLI prints with `--json`.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use wardian_value::Urn;

use crate::diff::{Comparison, Differ, ProviderDiff, Side};
use crate::{DRIFT, Diff, EngineStep, GONE, LogSeverity, OperationEvent, StepStatus};

/// An event holds a resource's old and new inputs and outputs. An event that is longer than this is skipped.
const MAX_EVENT_BYTES: u64 = 256 << 20;

/// How much of the end of a stream of plain text is kept.
const MAX_TAIL_BYTES: usize = 32 << 10;

/// Part of the engine's notice after SIGINT. The rest of the notice is about Ctrl-C, so it is not passed on.
const INTERRUPTED: &str = "received; cancelling";

/// The `op` of the step that says how a stack's own outputs would change.
const OUTPUTS: &str = "outputs";

/// What one line of the CLI's says.
pub(super) enum EngineEvent {
    Interrupted,
    Log {
        severity: LogSeverity,
        message: String,
        urn: String,
    },
    /// A mandatory policy is violated.
    Violation {
        message: String,
        urn: String,
    },
    Step {
        step: EngineStep,
        /// Whether it deletes or replaces something that a provider manages.
        removes: bool,
    },
    /// The last event of a preview or an update, with the number of steps by their `op`.
    Summary(BTreeMap<String, u32>),
}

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
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    op: String,
    urn: String,
    r#type: String,
    /// The inputs that differ, and those among them that force a replacement.
    diffs: Option<Vec<String>>,
    keys: Option<Vec<String>>,
    detailed_diff: Option<BTreeMap<String, ProviderDiff>>,
    old: Option<ResourceState>,
    new: Option<ResourceState>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResourceState {
    custom: bool,
    external: bool,
    inputs: Option<Box<RawValue>>,
    outputs: Option<Box<RawValue>>,
    hide_diffs: Option<Vec<Json>>,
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
    resource_changes: Option<BTreeMap<String, u32>>,
}

pub(super) struct EventReader<'a, R> {
    stream: BufReader<R>,
    differ: Differ<'a>,
    /// The URNs of the resources that are being refreshed. The event that ends a refresh reads like an update's.
    refreshing: HashSet<String>,
}

impl<'a, R: AsyncRead + Unpin> EventReader<'a, R> {
    pub fn new(stream: R, differ: Differ<'a>) -> Self {
        Self { stream: BufReader::new(stream), differ, refreshing: HashSet::new() }
    }

    pub async fn next(&mut self) -> Option<EngineEvent> {
        loop {
            let mut line = Vec::new();
            let read = (&mut self.stream).take(MAX_EVENT_BYTES).read_until(b'\n', &mut line).await;
            if matches!(read, Ok(0) | Err(_)) {
                return None;
            }
            if let Ok(event) = serde_json::from_slice(&line)
                && let Some(event) = self.interpret(event)
            {
                return Some(event);
            }
        }
    }

    fn interpret(&mut self, event: CliEvent) -> Option<EngineEvent> {
        if event.stdout_event.is_some_and(|notice| notice.message.contains(INTERRUPTED)) {
            return Some(EngineEvent::Interrupted);
        }
        if let Some(summary) = event.summary_event {
            return Some(EngineEvent::Summary(summary.resource_changes.unwrap_or_default()));
        }
        if let Some(violation) = event.policy_event {
            return Some(violation.into());
        }
        if let Some(diagnostic) = event.diagnostic_event {
            return log(diagnostic);
        }
        let steps = [
            (event.resource_pre_event, StepStatus::Started),
            (event.res_outputs_event, StepStatus::Done),
            (event.res_op_failed_event, StepStatus::Failed),
        ];
        let (step, status) = steps.into_iter().find_map(|(step, status)| Some((step?, status)))?;
        self.step(step, status)
    }

    fn step(&mut self, StepEvent { metadata, planning }: StepEvent, status: StepStatus) -> Option<EngineEvent> {
        let op = metadata.op.as_str();
        let is_refresh = op == "refresh" || self.refreshing.contains(&metadata.urn);
        let (op, status) = match (status, op) {
            (StepStatus::Started, "refresh") => {
                self.refreshing.insert(metadata.urn);
                return None;
            }
            (StepStatus::Done, _) if is_refresh => {
                self.refreshing.remove(&metadata.urn);
                (as_drift(op)?, status)
            }
            (StepStatus::Failed, _) => (op, status),
            (StepStatus::Done, _) if planning && metadata.is_of_stack() => (OUTPUTS, StepStatus::Planned),
            (_, "same") => return None,
            (StepStatus::Started, _) if planning => (op, StepStatus::Planned),
            _ if planning => return None,
            _ => (op, status),
        };
        let diff = match op {
            DRIFT | OUTPUTS => self.differ.compare(&metadata.of_outputs()),
            // A replacement is three steps with the same values.
            "create-replacement" | "delete-replaced" => Diff::default(),
            _ if status == StepStatus::Planned => self.differ.compare(&metadata.of_inputs()),
            _ => Diff::default(),
        };
        if op == OUTPUTS && diff == Diff::default() {
            return None;
        }
        let op = op.to_owned();
        let Metadata { urn, r#type, diffs, old, .. } = metadata;
        let is_managed =
            old.is_some_and(|old| old.custom && !old.external) && !r#type.starts_with(Urn::PROVIDER_PREFIX);
        let removes = is_managed && matches!(op.as_str(), "delete" | "replace" | "delete-replaced");
        let step = EngineStep { op, urn, type_token: r#type, status, changed: diffs.unwrap_or_default(), diff };
        Some(EngineEvent::Step { step, removes })
    }
}

impl Metadata {
    fn is_of_stack(&self) -> bool {
        Urn::parse(&self.urn).is_some_and(|urn| urn.is_stack())
    }

    fn of_outputs(&self) -> Comparison<'_> {
        Comparison {
            old: Side { values: self.old.as_ref().and_then(|old| old.outputs.as_deref()), outputs: None },
            new: self.new.as_ref().and_then(|new| new.outputs.as_deref()),
            hidden: self.hidden(),
            ..Comparison::default()
        }
    }

    fn of_inputs(&self) -> Comparison<'_> {
        let mut comparison = Comparison { hidden: self.hidden(), ..Comparison::default() };
        if let Some(old) = &self.old {
            comparison.old = Side { values: old.inputs.as_deref(), outputs: old.outputs.as_deref() };
        }
        if let Some(new) = &self.new {
            comparison.new = new.inputs.as_deref();
        }
        if self.old.is_some() && self.new.is_some() {
            comparison.changed = self.diffs.as_deref().unwrap_or_default();
            comparison.replacing = self.keys.as_deref().unwrap_or_default();
            comparison.detailed = self.detailed_diff.as_ref();
        }
        comparison
    }

    fn hidden(&self) -> &[Json] {
        self.new.as_ref().or(self.old.as_ref()).and_then(|state| state.hide_diffs.as_deref()).unwrap_or_default()
    }
}

/// What a refresh has found, by the engine's word for it. `None` if it has found no change.
pub(super) fn as_drift(op: &str) -> Option<&'static str> {
    match op {
        "update" => Some(DRIFT),
        "delete" => Some(GONE),
        _ => None,
    }
}

fn log(Diagnostic { urn, message, severity, ephemeral }: Diagnostic) -> Option<EngineEvent> {
    let severity = match severity.as_str() {
        "error" => LogSeverity::Error,
        "warning" => LogSeverity::Warning,
        "debug" => return None,
        _ => LogSeverity::Info,
    };
    let message = message.trim_end().to_owned();
    if (ephemeral && severity != LogSeverity::Error) || message.is_empty() {
        return None;
    }
    Some(EngineEvent::Log { severity, message, urn })
}

impl From<Violation> for EngineEvent {
    fn from(
        Violation { resource_urn: urn, message, policy_name, policy_pack_name, enforcement_level }: Violation,
    ) -> Self {
        let message = format!("policy `{policy_name}` of `{policy_pack_name}`: {}", message.trim());
        match enforcement_level.as_str() {
            "advisory" | "warning" => Self::Log { severity: LogSeverity::Warning, message, urn },
            _ => Self::Violation { message, urn },
        }
    }
}

impl EngineEvent {
    /// What the operation's watchers get for it.
    pub fn into_event(self) -> Option<OperationEvent> {
        match self {
            Self::Interrupted => {
                let notice = "The engine starts no more steps, and waits for those in flight.";
                Some(OperationEvent::log(LogSeverity::Info, notice))
            }
            Self::Log { severity, message, urn } => Some(OperationEvent::Log { severity, message, urn }),
            Self::Violation { message, urn } => {
                Some(OperationEvent::Log { severity: LogSeverity::Error, message, urn })
            }
            Self::Step { step, .. } => Some(OperationEvent::Step(step)),
            Self::Summary(_) => None,
        }
    }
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
