//! Puts an operation's end down to one cause.

use std::collections::BTreeMap;

use wardian_report::{Code, Report, Severity};

use crate::operation::Found;
use crate::{Denial, Ending, Stop};

/// Where there are several causes, the first of these is the verdict, since it tends to bring the later ones about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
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
    pub verdict: Verdict,
    pub message: String,
    pub changes: BTreeMap<String, u32>,
    /// Each with its text.
    pub reports: Vec<(Report, String)>,
    pub denials: Vec<Denial>,
    pub plan: Option<Vec<u8>>,
}

impl OperationOutcome {
    /// That of an operation which ended before its engine started.
    pub fn bare(verdict: Verdict, message: impl Into<String>) -> Self {
        let (changes, reports, denials) = (BTreeMap::new(), Vec::new(), Vec::new());
        Self { verdict, message: message.into(), changes, reports, denials, plan: None }
    }

    pub(crate) fn of(ending: Ending, Found { reports, denials, .. }: Found, stop: &Stop) -> Self {
        let mut causes = Vec::new();
        if ending.succeeded {
            causes.push((Verdict::Succeeded, String::new()));
        }
        // An engine that is interrupted before it listens for that dies of it, with nothing done.
        if ending.cut_off && (stop.at_once.is_cancelled() || !stop.gently.is_cancelled()) {
            causes.push((Verdict::Interrupted, "the engine was killed before it had finished".into()));
        }
        causes.extend(ending.forbidden.map(|reason| (Verdict::Denied, reason)));
        let errors = reports.iter().map(|(report, _)| report).filter(|report| report.severity == Severity::Error);
        causes.extend(errors.filter_map(|report| Some((verdict_for(report.code)?, report.title.clone()))));
        causes.extend(stop.limit().map(|message| (Verdict::OverLimit, message.to_owned())));
        if stop.gently.is_cancelled() {
            causes.push((Verdict::Cancelled, "it was cancelled".into()));
        }
        causes.push((
            Verdict::EngineError,
            ending.error.unwrap_or_else(|| "the engine failed, and did not say why".into()),
        ));

        let (verdict, message) = causes.into_iter().min_by_key(|(verdict, _)| *verdict).expect("one was just pushed");
        Self { verdict, message, changes: ending.changes, reports, denials, plan: ending.plan }
    }
}

/// Nothing for a report that only passes on what the engine did.
fn verdict_for(code: Code) -> Option<Verdict> {
    match code {
        Code::Denied => Some(Verdict::Denied),
        Code::Limit => Some(Verdict::OverLimit),
        Code::NeverResolved | Code::Cycle | Code::Abandoned | Code::ForeignFuture | Code::Stalled => {
            Some(Verdict::Stalled)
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
        | Code::Exit => Some(Verdict::ProgramError),
        Code::InvokeFailed | Code::RegistrationFailed | Code::Cancelled | Code::EngineLost => None,
        Code::PartialPreview | Code::OrderDependent | Code::Diverged => None,
    }
}
