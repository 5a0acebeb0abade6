//! Turns a verdict into what people and tools get to see.

use std::cell::RefCell;
use std::collections::HashMap;

use tokio_util::sync::CancellationToken;
use wardian_grants::Denial;
use wardian_proto::{LogRequest, LogSeverity, RunResponse};
use wardian_report::{Code, Renderer, Report, Severity, Style, WaitGraph};
use wardian_run::{AssignmentOutcome, Run, Verdict};
use wardian_sandbox::SharedRun;

use crate::Sources;
use crate::engine_stop::EngineStop;
use crate::logs::{Logs, log_request};
use crate::report_files::ReportFiles;

/// How a run ended. All of its text is masked.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub succeeded: bool,
    pub reports: Vec<Report>,
    /// What was unfinished.
    pub graph: WaitGraph,
    /// All that the program was refused, in order.
    pub denials: Vec<Denial>,
    /// The result of an assignment that succeeded. This alone is not masked.
    pub assignment_outcome: Option<AssignmentOutcome>,
    /// Each report as plain text, with its source lines.
    pub rendered: Vec<String>,
    /// The errors and warnings in `rendered`, as one text. Empty if there are none.
    pub text: String,
    /// Whether the engine took every report. If it did not, the caller has to show `text` in some other way.
    pub reports_were_logged: bool,
}

impl Outcome {
    /// The answer to the engine's `Run`. An empty answer starts the delete phase, so only a successful run gives one.
    pub fn response(&self) -> RunResponse {
        match self {
            Outcome { succeeded: true, .. } => RunResponse::default(),
            Outcome { reports_were_logged: true, .. } => bail_response(),
            Outcome { text, .. } => error_response(text),
        }
    }
}

/// A failure that the engine has shown already.
pub fn bail_response() -> RunResponse {
    RunResponse { bail: true, error: String::new() }
}

/// A failure for the engine to show.
pub fn error_response(problem: &str) -> RunResponse {
    let problem = if problem.is_empty() { "the program failed" } else { problem };
    RunResponse { bail: false, error: Style::Pulumi.quote(problem) }
}

/// Shows one run's verdict.
pub(crate) struct Presenter {
    pub run: SharedRun,
    pub sources: Sources,
    pub files: Option<ReportFiles>,
    pub engine_stop: EngineStop,
    pub skip_report_logs: bool,
}

impl Presenter {
    pub async fn conclude(self, verdict: Verdict, mut logs: Logs, cancellation: &CancellationToken) -> Outcome {
        let skip_report_logs = self.skip_report_logs;
        let (outcome, messages) = if verdict.reports.is_empty() && self.files.is_none() {
            self.present(verdict)
        } else {
            let presenting = tokio::task::spawn_blocking(move || self.present(verdict));
            match presenting.await.map_err(tokio::task::JoinError::try_into_panic) {
                Ok(presented) => presented,
                Err(Ok(panic)) => std::panic::resume_unwind(panic),
                // The runtime is shutting down, and is about to drop this task too.
                Err(Err(_)) => std::future::pending().await,
            }
        };
        // The program's own output has a flush of its own, so that a flood of it cannot use up the reports' time.
        logs.flush(cancellation).await;
        if skip_report_logs {
            return outcome;
        }
        for message in messages {
            logs.push(message);
        }
        Outcome { reports_were_logged: logs.flush(cancellation).await, ..outcome }
    }

    /// Renders the reports, and writes their files.
    fn present(self, verdict: Verdict) -> (Outcome, Vec<LogRequest>) {
        let run = self.run.lock();
        let mask = |text: &str| run.mask(text);
        let render = renderer(&run, &self.sources);

        let message = |(report, severity): (&Report, LogSeverity)| {
            // A masked URN would name no resource, and might not even parse.
            let urn = report.urn.clone().filter(|urn| mask(urn) == *urn).unwrap_or_default();
            LogRequest { severity: severity.into(), message: render(Style::Pulumi, report), urn, ..Default::default() }
        };
        let logged = if self.skip_report_logs { Vec::new() } else { self.to_log(&verdict.reports) };
        let mut messages = Vec::from_iter(logged.into_iter().map(message));

        let rendered: Vec<_> = verdict.reports.iter().map(|report| render(Style::Plain, report)).collect();
        let mask_denial =
            |denial: &Denial| Denial { what: mask(&denial.what), entry: mask(&denial.entry), grant: denial.grant };
        let outcome = Outcome {
            succeeded: verdict.succeeded,
            reports: verdict.reports.iter().map(|report| report.masked(&mask)).collect(),
            graph: verdict.graph.masked(&mask),
            denials: verdict.denials.iter().map(mask_denial).collect(),
            assignment_outcome: verdict.assignment_outcome,
            text: without_notes(&verdict.reports, &rendered),
            rendered,
            reports_were_logged: false,
        };
        if let Some(files) = &self.files
            && let Err(problem) = files.write(&outcome)
        {
            messages.push(log_request(LogSeverity::Warning, &problem));
        }
        (outcome, messages)
    }

    /// The reports for the engine's log. An engine that has given up has shown the one error, so the run only adds the
    /// lines of the resources that it stopped at.
    fn to_log<'a>(&'a self, reports: &'a [Report]) -> Vec<(&'a Report, LogSeverity)> {
        let EngineStop { is_announced, unfinished, .. } = &self.engine_stop;
        let mut logged = Vec::new();
        for report in reports {
            match report.severity {
                _ if *is_announced && matches!(report.code, Code::Cancelled | Code::EngineLost) => {
                    logged.extend(unfinished.iter().map(|note| (note, LogSeverity::Info)));
                }
                Severity::Error => logged.push((report, LogSeverity::Error)),
                Severity::Warning => logged.push((report, LogSeverity::Warning)),
                Severity::Note => logged.push((report, LogSeverity::Debug)),
            }
        }
        logged
    }
}

/// Renders a run's reports masked, and reads each source file once.
pub(crate) fn renderer(run: &Run, sources: &Sources) -> impl Fn(Style, &Report) -> String {
    let seen = RefCell::new(HashMap::new());
    move |style, report| {
        let source =
            |file: &str| seen.borrow_mut().entry(file.to_owned()).or_insert_with(|| sources.read(file)).clone();
        Renderer::new(style).sources(&source).mask(&|text| run.mask(text)).render(report)
    }
}

/// The errors and warnings among rendered reports, as one text.
pub(crate) fn without_notes(reports: &[Report], rendered: &[String]) -> String {
    let shown = reports.iter().zip(rendered).filter(|(report, _)| report.severity != Severity::Note);
    shown.map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n\n")
}
