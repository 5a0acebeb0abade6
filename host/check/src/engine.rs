//! The mock engine's side of a run, and its own errors as reports.

use std::sync::Arc;

use wardian_engine_mock::{Deployment, EngineError, Operation, Setup, StandIn};
use wardian_report::{Code, Report};
use wardian_run::Settings;

/// How many copies of what the mock has stored a check holds by the time that it prints its result.
const COPIES: u64 = 4;

pub(crate) fn setup(settings: &Settings, stand_in: Arc<dyn StandIn>) -> Setup {
    Setup {
        organization: settings.organization.clone(),
        project: settings.project.clone(),
        stack: settings.stack.clone(),
        operation: if settings.preview { Operation::Preview } else { Operation::Update },
        capacity: settings.limits.memory / COPIES,
        ..Setup::with_stand_in(stand_in)
    }
}

pub(crate) fn report(error: &EngineError) -> Report {
    let report = Report::error(Code::RegistrationFailed, error.to_string(), "");
    let urn = if error.urn.is_empty() { None } else { Some(error.urn.clone()) };
    Report { urn, ..report }
}

/// Whether a report only says that the engine stopped the run, for which the engine's own error gives the reason.
pub(crate) fn is_caused_by_engine_error(report: &Report, deployment: &Deployment) -> bool {
    report.code == Code::Cancelled && deployment.gave_up
}
