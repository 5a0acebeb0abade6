//! A check of one component, from start to end.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use wardian_engine_mock::{ErrorCause, State};
use wardian_grants::{Denial, Grant, Limit, Withheld};
use wardian_proto::LogSeverity;
use wardian_report::{Code, Renderer, Report, Severity, Style, Vocabulary};
use wardian_run::{Masker, Settings};
use wardian_run_wasm::Job;
use wardian_run_wasm::answers::Answers;
use wardian_sandbox::CompiledComponent;

use crate::needed_grants::{NeededGrant, RecordingAuthorizer};
use crate::plan::{Change, Plan};
use crate::preview::{self, Preview};
use crate::{Configuration, StoredStack, engine, shuffle};

#[derive(Clone)]
pub struct Check {
    pub stack: String,
    pub configuration: Configuration,
    /// The caller sets the grants, limits, sources and folders. The check fills in the rest.
    pub job: Job,
    pub against: Option<StoredStack>,
    /// What providers answered to the program's invokes in a real run.
    pub answers: Answers,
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
    is_partial: bool,
    pub(crate) findings: Vec<Finding>,
    pub(crate) needs: Vec<NeededGrant>,
    pub(crate) denials: Vec<Denial>,
    pub(crate) log: Vec<String>,
    /// What the check could not know or did not do.
    pub notes: Vec<String>,
    /// Knows the secrets in the configuration.
    pub(crate) secrets: Masker,
}

pub(crate) struct Finding {
    pub report: Report,
    /// The report as plain, printable text, with its source lines.
    pub text: String,
}

impl Check {
    /// Fails only if the system cannot start a runtime.
    pub fn run(self, component: &CompiledComponent) -> io::Result<Checked> {
        self.run_with(component, false)
    }

    /// Like [`Check::run`], but a denied request is only noted, so that the program goes on to ask for the rest.
    ///
    /// That gives the program nothing, since a check carries out no request. A variable that is not granted
    /// looks unset, and a denied file stays denied.
    pub fn run_past_denials(self, component: &CompiledComponent) -> io::Result<Checked> {
        self.run_with(component, true)
    }

    fn run_with(self, component: &CompiledComponent, passes_denials: bool) -> io::Result<Checked> {
        let Self { stack, configuration, mut job, against, answers, shuffle, mut notes } = self;
        job.settings = configuration.apply_to(Settings { stack, preview: true, ..job.settings });
        let mut hidden = BTreeSet::new();
        if passes_denials {
            let withheld = &mut job.settings.environment.withheld;
            let not_granted = withheld.extract_if(.., |_, reason| *reason == Withheld::NotGranted);
            hidden.extend(not_granted.map(|(name, _)| name));
        }
        let authorizer = Arc::new(RecordingAuthorizer::new(job.grants.clone(), passes_denials, hidden));
        let job = Job {
            authorizer: Some(authorizer.clone()),
            unknown_host_calls: true,
            report_dir: None,
            answers_dir: None,
            skip_report_logs: true,
            ..job
        };

        notes.extend(configuration.notes());
        if let Some(stored) = &against
            && let Some(reason) = stored.undecrypted_reason
        {
            notes.push(format!("the secrets in the exported stack are unknown, as {reason}"));
        }
        let compared = against.is_some();
        let previous = against.map_or_else(State::default, |stored| stored.state);

        let answers = Arc::new(answers);
        let run = |seed| preview::run(component, job.clone(), previous.clone(), Arc::clone(&answers), seed);
        let first = run(None)?;
        for denial in &first.outcome.denials {
            authorizer.record(denial, false);
        }
        for key in configuration.providers_keys() {
            let is_allowed = job.grants.allows(Grant::ProviderConfig, key);
            authorizer.record(&Denial::new(Grant::ProviderConfig, key), is_allowed);
        }
        let warns_of_gap =
            |report: &Report| report.code == Code::PartialPreview && report.severity == Severity::Warning;
        let is_partial = first.outcome.reports.iter().any(warns_of_gap);
        let is_complete = first.outcome.succeeded && !is_partial;
        let plan = Plan::new(&first.deployment, &previous, is_complete);

        let mut own_reports = engine_errors(&first, &plan, job.settings.vocabulary);
        if first.deployment.capacity_exceeded {
            let exceeded = job.settings.limits.exceeded(Limit::Memory);
            let title = format!("{exceeded} for its resources to be checked");
            own_reports.push(Report::error(Code::Limit, title, exceeded.help.render(job.settings.option_source)));
        } else if first.outcome.succeeded {
            own_reports.extend(shuffle::shuffle(&first, shuffle, run)?);
        } else if shuffle > 0 {
            notes.push("no other order of replies was tried, as the first run failed".to_owned());
        }

        let secrets = Masker::of_config(&job.settings);
        let Preview { outcome, deployment, log, unanswered } = first;
        notes.extend(unanswered_note(&unanswered).map(|note| secrets.mask(&note)));
        let reports = outcome.reports.into_iter().zip(outcome.rendered).map(|(report, text)| Finding { report, text });
        let mut findings: Vec<_> =
            reports.filter(|finding| !engine::is_caused_by_engine_error(&finding.report, &deployment)).collect();
        findings.extend(own_reports.into_iter().map(|report| {
            let report = report.masked(&|text| secrets.mask(text));
            Finding { text: Renderer::new(Style::Plain).render(&report), report }
        }));
        findings.sort_by_key(|finding| finding.report.severity as u8);

        let log_lines = log.into_iter().filter_map(|log| match log.severity() {
            LogSeverity::Debug => None,
            LogSeverity::Info => Some(log.message),
            _ => Some(format!("warning: {}", log.message)),
        });
        let Settings { project, stack, .. } = job.settings;
        let needs = authorizer.needs();
        let log = log_lines.collect();
        let denials = outcome.denials;
        Ok(Checked { project, stack, plan, compared, is_partial, findings, needs, denials, log, notes, secrets })
    }
}

impl Checked {
    /// Whether the check found no error. A warning is no reason to fail.
    pub fn passed(&self) -> bool {
        self.count(Severity::Error) == 0
    }

    /// Whether an unknown value kept part of the program from running.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// Whether the program was refused something that a grant would allow.
    pub fn was_denied(&self) -> bool {
        self.needs.iter().any(|need| !need.allowed)
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.report.severity == severity).count()
    }
}

fn unanswered_note(tokens: &BTreeSet<String>) -> Option<String> {
    const MAX_NAMED: usize = 8;
    if tokens.is_empty() {
        return None;
    }
    let named = Vec::from_iter(tokens.iter().take(MAX_NAMED).map(|token| format!("`{token:.200}`"))).join(", ");
    let help = "to save what its providers answer, set the runtime option `answers-dir` and run `pulumi preview`";
    Some(format!("these invokes have no answer here: {named}; {help}"))
}

/// What the engine would refuse.
fn engine_errors(preview: &Preview, plan: &Plan, vocabulary: &Vocabulary) -> Vec<Report> {
    // Protected resources are taken from the plan. Unlike the mock's delete phase, the plan accounts for skipped code
    // and for remote components' children.
    let errors = preview.deployment.errors.iter().filter(|error| error.cause != ErrorCause::Protected);
    let mut reports: Vec<_> = errors.map(engine::report).collect();
    for planned in plan.resources.iter().filter(|planned| planned.change == Change::Delete && planned.resource.protect)
    {
        let title = format!("resource `{}` is protected, and the program no longer declares it", planned.resource.name);
        let help =
            format!("declare it again, give its successor an alias, or deploy it with {} first", vocabulary.unprotect);
        let report = Report::error(Code::RegistrationFailed, title, help);
        reports.push(Report { urn: Some(planned.resource.urn.clone()), ..report });
    }
    reports
}
