//! A check of one component, from start to end.

use std::io;
use std::sync::Arc;

use wardian_engine_mock::{ErrorCause, State};
use wardian_grants::Limit;
use wardian_proto::LogSeverity;
use wardian_report::{Code, Renderer, Report, Severity, Style, Vocabulary};
use wardian_run::{Masker, Settings};
use wardian_run_wasm::Job;
use wardian_sandbox::CompiledComponent;

use crate::needs::{Need, Noting};
use crate::plan::{Change, Plan};
use crate::preview::{self, Preview};
use crate::{Configuration, StoredStack, engine, shuffle};

pub struct Check {
    pub stack: String,
    pub configuration: Configuration,
    /// Its grants, limits, sources and folders. The rest of it is filled in.
    pub job: Job,
    pub against: Option<StoredStack>,
    /// How many more orders of replies to try.
    pub shuffle: u64,
    pub notes: Vec<String>,
}

/// What a check found. The program chose most of its text, which each rendering masks and escapes.
pub struct Checked {
    pub(crate) project: String,
    pub(crate) stack: String,
    pub(crate) plan: Plan,
    /// Whether there was a stored stack to compare with.
    pub(crate) compared: bool,
    pub(crate) findings: Vec<Finding>,
    pub(crate) needs: Vec<Need>,
    pub(crate) log: Vec<String>,
    /// What the check could not know or did not do.
    pub notes: Vec<String>,
    /// Knows the secrets in the configuration.
    pub(crate) secrets: Masker,
}

pub(crate) struct Finding {
    pub report: Report,
    /// Plain and printable, with its source lines.
    pub text: String,
}

impl Check {
    /// Fails only if the system cannot start a runtime.
    pub fn run(self, program: &CompiledComponent) -> io::Result<Checked> {
        let Self { stack, configuration, mut job, against, shuffle, mut notes } = self;
        job.settings = configuration.added_to(Settings { stack, preview: true, ..job.settings });
        let authorizer = Arc::new(Noting::new(job.grants.clone()));
        let job = Job {
            authorizer: Some(authorizer.clone()),
            unknown_host_calls: true,
            report_dir: None,
            keeps_reports: true,
            ..job
        };

        notes.extend(configuration.notes());
        let sealed = against.as_ref().and_then(|stored| stored.sealed);
        notes.extend(sealed.map(|reason| format!("the secrets in the exported stack are unknown, as {reason}")));
        let compared = against.is_some();
        let previous = against.map_or_else(State::default, |stored| stored.state);

        let run = |seed| preview::run(program, job.clone(), previous.clone(), seed);
        let first = run(None)?;
        first.outcome.denials.iter().for_each(|denial| authorizer.note(denial, false));
        let partial = |report: &Report| report.code == Code::PartialPreview && report.severity == Severity::Warning;
        let whole = first.outcome.succeeded && !first.outcome.reports.iter().any(partial);
        let plan = Plan::new(&first.deployment, &previous, whole);

        let mut own = refusals(&first, &plan, job.settings.vocabulary);
        if first.deployment.overfull {
            let exceeded = job.settings.limits.exceeded(Limit::Memory);
            let title = format!("{exceeded} for its resources to be checked");
            own.push(Report::error(Code::Limit, title, exceeded.help.render(job.settings.option_source)));
        } else if first.outcome.succeeded {
            own.extend(shuffle::shuffle(&first, shuffle, run)?);
        } else if shuffle > 0 {
            notes.push("no other order of replies was tried, as the first run failed".to_owned());
        }

        let secrets = Masker::of_config(&job.settings);
        let Preview { outcome, deployment, log } = first;
        let reports = outcome.reports.into_iter().zip(outcome.rendered).map(|(report, text)| Finding { report, text });
        let mut findings: Vec<_> = reports.filter(|it| !engine::is_echo(&it.report, &deployment)).collect();
        findings.extend(own.into_iter().map(|report| {
            let report = report.masked(&|text| secrets.mask(text));
            Finding { text: Renderer::new(Style::Plain).render(&report), report }
        }));
        findings.sort_by_key(|finding| finding.report.severity as u8);

        let shown = log.into_iter().filter_map(|log| match log.severity() {
            LogSeverity::Debug => None,
            LogSeverity::Info => Some(log.message),
            _ => Some(format!("warning: {}", log.message)),
        });
        let (Settings { project, stack, .. }, needs) = (job.settings, authorizer.needs());
        Ok(Checked { project, stack, plan, compared, findings, needs, log: shown.collect(), notes, secrets })
    }
}

impl Checked {
    /// Whether it found no error. A warning is no reason to fail.
    pub fn passed(&self) -> bool {
        self.count(Severity::Error) == 0
    }

    /// Whether the program was refused something that a grant would allow.
    pub fn was_denied(&self) -> bool {
        self.needs.iter().any(|need| !need.allowed)
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.report.severity == severity).count()
    }
}

/// What the engine would refuse.
fn refusals(preview: &Preview, plan: &Plan, vocabulary: &Vocabulary) -> Vec<Report> {
    // The mock's delete phase knows neither of skipped code nor of remote components' children, and the plan does.
    let errors = preview.deployment.errors.iter().filter(|error| error.cause != ErrorCause::Protected);
    let mut reports: Vec<_> = errors.map(engine::report).collect();
    for planned in plan.resources.iter().filter(|it| it.change == Change::Delete && it.resource.protect) {
        let title = format!("resource `{}` is protected, and the program no longer declares it", planned.resource.name);
        let help =
            format!("declare it again, give its successor an alias, or deploy it with {} first", vocabulary.unprotect);
        let report = Report::error(Code::RegistrationFailed, title, help);
        reports.push(Report { urn: Some(planned.resource.urn.clone()), ..report });
    }
    reports
}
