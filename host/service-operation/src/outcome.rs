//! An operation's outcome, and the one cause that is its verdict.

use std::collections::{BTreeMap, BTreeSet};

use wardian_report::{Code, Report, Severity, WaitGraph};

use crate::operation::Findings;
use crate::{DenialRecord, EngineResult, StopSignal};

/// Where there are several causes, the earliest variant is the verdict, since it tends to bring the later ones about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OperationVerdict {
    Succeeded,
    Interrupted,
    Denied,
    OverLimit,
    Cancelled,
    ProgramError,
    Stalled,
    EngineError,
}

/// How an operation ended. All of its text is masked.
#[derive(Debug)]
pub struct OperationOutcome {
    pub verdict: OperationVerdict,
    pub message: String,
    pub changes: BTreeMap<String, u32>,
    /// Each report with its rendered text.
    pub reports: Vec<(Report, String)>,
    pub denials: Vec<DenialRecord>,
    /// What the program was waiting for when it failed.
    pub graph: WaitGraph,
    pub plan: Option<String>,
    /// Why a preview that has succeeded has no plan.
    pub unapprovable: Option<&'static str>,
    /// The URNs that an up has stopped short of removing, for lack of a confirmation. They are not masked.
    pub unconfirmed: BTreeSet<String>,
}

const IS_PARTIAL: &str = "it is partial, so an up would take steps that it has not shown";
const MIGRATES: &str = "it migrates the state, which the engine cannot put in a plan";

impl OperationOutcome {
    /// An outcome with no changes, reports or plan, such as that of an operation whose engine never started.
    pub fn bare(verdict: OperationVerdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            message: message.into(),
            changes: BTreeMap::new(),
            reports: Vec::new(),
            denials: Vec::new(),
            graph: WaitGraph::default(),
            plan: None,
            unapprovable: None,
            unconfirmed: BTreeSet::new(),
        }
    }

    pub(crate) fn of(result: EngineResult, findings: Findings, stop: &StopSignal, is_preview: bool) -> Self {
        let Findings { reports, denials, graph, mut unconfirmed, .. } = findings;
        let mut causes = Vec::new();
        if result.succeeded {
            causes.push((OperationVerdict::Succeeded, String::new()));
        }
        // An engine that gets SIGINT before it has set its handler dies with nothing done, so that counts as a
        // cancellation.
        if let Some(message) = result.exceeded {
            causes.push((OperationVerdict::OverLimit, message));
        } else if result.was_killed && (stop.at_once.is_cancelled() || !stop.gently.is_cancelled()) {
            causes.push((OperationVerdict::Interrupted, "the engine was killed before it had finished".into()));
        }
        if !unconfirmed.is_empty() {
            let count = unconfirmed.len();
            let plural = if count == 1 { "" } else { "s" };
            let message = format!("it would delete or replace {count} resource{plural}, and that needs a confirmation");
            causes.push((OperationVerdict::Denied, message));
        }
        if let Some(reason) = result.forbidden {
            causes.push((OperationVerdict::Denied, reason));
        }
        for (report, _) in &reports {
            if report.severity == Severity::Error
                && let Some(verdict) = verdict_for(report.code)
            {
                causes.push((verdict, report.title.clone()));
            }
        }
        if let Some(message) = stop.limit() {
            causes.push((OperationVerdict::OverLimit, message.to_owned()));
        }
        if stop.gently.is_cancelled() {
            causes.push((OperationVerdict::Cancelled, "it was cancelled".into()));
        }
        let engine_error = result.error.unwrap_or_else(|| "the engine failed, and did not say why".into());
        causes.push((OperationVerdict::EngineError, engine_error));

        let (verdict, mut message) =
            causes.into_iter().min_by_key(|(verdict, _)| *verdict).expect("one was just pushed");
        let changed: u32 = result.changes.iter().filter(|(op, _)| *op != "same").map(|(_, count)| count).sum();
        if verdict != OperationVerdict::Denied {
            unconfirmed.clear();
        } else if changed > 0 && !is_preview {
            message += &format!(" (before that, {changed} of its steps had changed the stack)");
        }
        let unapprovable = match verdict {
            OperationVerdict::Succeeded if result.cannot_save_plan => Some(MIGRATES),
            OperationVerdict::Succeeded if reports.iter().any(|(it, _)| it.code == Code::PartialPreview) => {
                Some(IS_PARTIAL)
            }
            _ => None,
        };
        let plan = if unapprovable.is_some() { None } else { result.plan };
        Self { verdict, message, changes: result.changes, reports, denials, graph, plan, unapprovable, unconfirmed }
    }
}

/// `None` for a report that only passes on what the engine did.
fn verdict_for(code: Code) -> Option<OperationVerdict> {
    match code {
        Code::Denied => Some(OperationVerdict::Denied),
        Code::Limit => Some(OperationVerdict::OverLimit),
        Code::NeverResolved | Code::Cycle | Code::Abandoned | Code::ForeignFuture | Code::Stalled => {
            Some(OperationVerdict::Stalled)
        }
        Code::ProgramFailed
        | Code::CallbackFailed
        | Code::TransformFailed
        | Code::HookFailed
        | Code::MigrationFailed
        | Code::Invalid
        | Code::Unsupported
        | Code::Incomplete
        | Code::Panic
        | Code::Trap
        | Code::Exit => Some(OperationVerdict::ProgramError),
        Code::InvokeFailed | Code::RegistrationFailed | Code::Cancelled | Code::EngineLost => None,
        Code::PartialPreview | Code::OrderDependent | Code::Diverged => None,
    }
}
