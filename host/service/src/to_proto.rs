//! Converts records and outcomes to the API's protobuf messages.

use prost::Message;
use prost_types::Timestamp;
use wardian_service_operation::{
    EngineStep, LogSeverity, OperationOutcome, OperationVerdict, PropertyDiff, StepOptions, StepStatus,
};
use wardian_service_store::{self as store, OperationKind, Phase, StopRequest};

use crate::proto;
use crate::scope::{Scope, Scopes};

pub(crate) const RIGHTS: [proto::Right; 7] = [
    proto::Right::Read,
    proto::Right::Preview,
    proto::Right::Update,
    proto::Right::Destroy,
    proto::Right::Approve,
    proto::Right::Manage,
    proto::Right::Direct,
];

pub(crate) const PHASES: [(Phase, proto::Phase); 3] = [
    (Phase::Queued, proto::Phase::Queued),
    (Phase::Running, proto::Phase::Running),
    (Phase::Finished, proto::Phase::Finished),
];

pub(crate) fn right_bit(right: proto::Right) -> i64 {
    1 << right as i64
}

pub(crate) fn rights(bits: i64) -> impl Iterator<Item = proto::Right> {
    RIGHTS.into_iter().filter(move |right| bits & right_bit(*right) != 0)
}

pub(crate) fn event_name(event: proto::WebhookEvent) -> String {
    kebab_case(event.as_str_name(), "WEBHOOK_EVENT_")
}

pub(crate) fn right_name(right: proto::Right) -> String {
    kebab_case(right.as_str_name(), "RIGHT_")
}

pub(crate) fn verdict_name(verdict: proto::Verdict) -> String {
    kebab_case(verdict.as_str_name(), "VERDICT_")
}

/// An enum's value as the audit log and metrics spell it, such as `over-limit` for `VERDICT_OVER_LIMIT`.
fn kebab_case(name: &str, prefix: &str) -> String {
    name.trim_start_matches(prefix).to_ascii_lowercase().replace('_', "-")
}

pub(crate) fn time(milliseconds: i64) -> Option<Timestamp> {
    if milliseconds == 0 {
        return None;
    }
    Some(Timestamp { seconds: milliseconds / 1000, nanos: (milliseconds % 1000) as i32 * 1_000_000 })
}

fn stack_name(stack: &str) -> Option<proto::StackName> {
    stack.split_once('/').map(|(project, name)| proto::StackName { project: project.into(), name: name.into() })
}

/// The message that is stored as a record's `result`. It has only the fields that the operation's end decides.
pub(crate) fn result(outcome: &OperationOutcome, pending: Vec<EngineStep>) -> proto::Operation {
    let verdict = match outcome.verdict {
        OperationVerdict::Succeeded => proto::Verdict::Succeeded,
        OperationVerdict::Interrupted => proto::Verdict::Interrupted,
        OperationVerdict::Denied => proto::Verdict::Denied,
        OperationVerdict::OverLimit => proto::Verdict::OverLimit,
        OperationVerdict::Cancelled => proto::Verdict::Cancelled,
        OperationVerdict::ProgramError => proto::Verdict::ProgramError,
        OperationVerdict::Stalled => proto::Verdict::Stalled,
        OperationVerdict::EngineError => proto::Verdict::EngineError,
    };
    let reports = outcome.reports.iter().map(|(report, text)| proto::Report {
        code: report.code.name().into(),
        text: text.clone(),
        json: serde_json::to_string(report).unwrap_or_default(),
    });
    let denials = outcome.denials.iter().map(|denial| proto::Denial {
        grant: denial.grant.into(),
        entry: denial.entry.clone(),
        what: denial.what.clone(),
    });
    proto::Operation {
        verdict: verdict.into(),
        message: outcome.message.clone(),
        changes: outcome.changes.clone(),
        reports: reports.collect(),
        denials: denials.collect(),
        pending_steps: pending.into_iter().map(step).collect(),
        needs_confirmation: !outcome.unconfirmed.is_empty(),
        unapprovable: outcome.unapprovable.unwrap_or_default().into(),
        ..Default::default()
    }
}

fn kind(kind: OperationKind) -> proto::Kind {
    match kind {
        OperationKind::Preview => proto::Kind::Preview,
        OperationKind::Up => proto::Kind::Up,
        OperationKind::Refresh => proto::Kind::Refresh,
        OperationKind::Destroy => proto::Kind::Destroy,
        OperationKind::Import => proto::Kind::Import,
        OperationKind::Recover => proto::Kind::Recover,
        OperationKind::Drift => proto::Kind::Drift,
        OperationKind::Direct => proto::Kind::Direct,
    }
}

/// A record's `details` and `result` are each a part of this message, and two encoded messages join into one.
pub(crate) fn operation(record: &store::Operation) -> proto::Operation {
    let stored = proto::Operation::decode(&[&record.details[..], &record.result].concat()[..]).unwrap_or_default();
    let review = match record.review {
        store::Review::None => proto::Review::Unspecified,
        store::Review::Awaited => proto::Review::Awaited,
        store::Review::Approved => proto::Review::Approved,
        store::Review::Rejected => proto::Review::Rejected,
    };
    let previews = if record.kind == OperationKind::Preview { kind(record.action) } else { proto::Kind::Unspecified };
    proto::Operation {
        id: record.id.clone(),
        kind: kind(record.kind).into(),
        previews: previews.into(),
        subject: record.subject.clone(),
        version: record.version as u64,
        review: review.into(),
        reviewer: record.reviewer.clone(),
        stack: stack_name(&record.stack),
        component: record.component.clone(),
        phase: PHASES.iter().find(|(phase, _)| *phase == record.phase).map_or(0, |(_, phase)| *phase as i32),
        token: record.token.clone(),
        submitted: time(record.submitted),
        started: time(record.started),
        finished: time(record.finished),
        approved_preview: record.approved_preview.clone(),
        cancel_requested: record.stop != StopRequest::No,
        ..stored
    }
}

impl proto::Operation {
    /// Whether it leaves out some resources.
    pub(crate) fn is_partial(&self) -> bool {
        self.options.as_ref().is_some_and(|it| !(it.targets.is_empty() && it.excludes.is_empty()))
    }
}

pub(crate) fn step_options(options: StepOptions) -> proto::StepOptions {
    let StepOptions { targets, target_dependents, excludes, exclude_dependents, replaces, refresh, continue_on_error } =
        options;
    proto::StepOptions {
        targets,
        target_dependents,
        excludes,
        exclude_dependents,
        replaces,
        refresh,
        continue_on_error,
    }
}

/// An event with the current time, encoded for the records. Its cursor is not stored: that is the event's number there.
pub(crate) fn stored_event(detail: proto::event::Detail) -> Vec<u8> {
    proto::Event { cursor: 0, time: time(store::now()), detail: Some(detail) }.encode_to_vec()
}

pub(crate) fn step(EngineStep { op, urn, type_token, status, changed, diff }: EngineStep) -> proto::Step {
    let status = match status {
        StepStatus::Planned => proto::StepStatus::Planned,
        StepStatus::Started => proto::StepStatus::Started,
        StepStatus::Done => proto::StepStatus::Done,
        StepStatus::Failed => proto::StepStatus::Failed,
    };
    let property = |PropertyDiff { path, old, new, replaces }| proto::PropertyDiff { path, old, new, replaces };
    let diffs = diff.properties.into_iter().map(property).collect();
    proto::Step { op, urn, r#type: type_token, status: status.into(), changed, diffs, omitted_diffs: diff.omitted }
}

pub(crate) fn log(severity: LogSeverity, message: String, urn: String) -> proto::Log {
    let severity = match severity {
        LogSeverity::Info => proto::Severity::Info,
        LogSeverity::Warning => proto::Severity::Warning,
        LogSeverity::Error => proto::Severity::Error,
    };
    proto::Log { severity: severity.into(), message, urn }
}

pub(crate) fn component(record: store::Component) -> proto::Component {
    let store::Component { digest, size, uploaded, is_project, .. } = record;
    proto::Component { digest, size: size as u64, uploaded: time(uploaded), is_project }
}

pub(crate) fn stack(record: store::Stack, protected: bool, shared_with: Vec<String>) -> proto::Stack {
    let drift = time(record.drift_checked).map(|checked| proto::Drift {
        operation: record.drift_check,
        checked: Some(checked),
        resources: record.drifted as u64,
    });
    proto::Stack {
        protected,
        shared_with,
        drift,
        drift_interval_seconds: record.drift_interval as u64 / 1000,
        name: stack_name(&record.name),
        interrupted_by: record.interrupted_by,
        updated: time(record.updated),
        version: record.version as u64,
        resources: record.resources as u64,
        last_change: None,
    }
}

pub(crate) fn token(record: store::Token) -> proto::Token {
    let listed = |bits| rights(bits).map(Into::into).collect();
    let scope = |Scope { rights, stacks }| proto::Scope { rights: listed(rights), stacks: stacks.into() };
    let scopes =
        if record.scopes.is_empty() { Vec::new() } else { Scopes::of(&record).0.into_iter().map(scope).collect() };
    let store::Token { id, tenant, label, rights, created, expires, revoked, subject, .. } = record;
    let rights = listed(rights);
    proto::Token { id, tenant, label, rights, created: time(created), expires: time(expires), revoked, scopes, subject }
}

pub(crate) fn audit_record(entry: store::AuditEntry) -> proto::AuditRecord {
    let store::AuditEntry { sequence, tenant, token, subject, action, operation, detail, .. } = entry;
    proto::AuditRecord {
        sequence: sequence as u64,
        time: time(entry.time),
        tenant,
        token,
        action,
        operation,
        detail_json: detail,
        subject,
    }
}
