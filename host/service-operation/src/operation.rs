//! An operation under way, and the guests that it runs.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use wardian_checkpoint::State;
use wardian_engine_grpc::{Callbacks, Link};
use wardian_grants::{Limit, OptionSource, Pool, Withheld};
use wardian_report::{Report, Vertex, WaitGraph};
use wardian_run::Settings;
use wardian_run_wasm::{Control, Inspector, Job, Outcome};
use wardian_sandbox::CompiledComponent;

use crate::authorizer::TenantAuthorizer;
use crate::{
    DenialRecord, Engine, ORGANIZATION, OperationEvent, OperationOutcome, OperationSpec, Sanitizer, StopSignal,
    random_hex,
};

/// How many reports and denials an operation keeps.
const MAX_FINDINGS: usize = 100;

/// The reports that an operation keeps have about this many bytes together. The rest are only among its events.
const MAX_REPORT_BYTES: usize = 128 << 10;

pub struct RunningOperation {
    pub spec: OperationSpec,
    pub stop: StopSignal,
    pub(crate) authorizer: Arc<TenantAuthorizer>,
    pub(crate) sanitizer: Sanitizer,
    /// What the engine gives its backend.
    pub(crate) backend_token: String,
    /// The state that the next update starts from. A recovery's import replaces it.
    state: Mutex<Arc<State>>,
    /// The program and the plugins share one `limits.memory`.
    pool: Pool,
    events: mpsc::Sender<OperationEvent>,
    runs: TaskTracker,
    /// Cancelled once the engine is gone.
    pub(crate) ended: CancellationToken,
    findings: Mutex<Findings>,
}

#[derive(Default)]
pub(crate) struct Findings {
    /// Each report with its rendered text.
    pub reports: Vec<(Report, String)>,
    pub denials: Vec<DenialRecord>,
    pub unconfirmed: BTreeSet<String>,
    /// What was unfinished in the first run that failed with something waiting.
    pub graph: WaitGraph,
    program: Option<Inspector>,
}

impl RunningOperation {
    /// Every event is sanitized before it is sent to `events`.
    pub fn new(spec: OperationSpec, stop: StopSignal, events: mpsc::Sender<OperationEvent>) -> Arc<Self> {
        let backend_token = random_hex(24);
        let credentials = spec.credentials.values().chain(spec.credential_files.values());
        let sanitizer = Sanitizer::new(spec.secrets.values().chain(credentials).chain([&backend_token]));
        let config_keys = spec.config.keys().chain(spec.secrets.keys()).cloned().collect();
        let of_tenant = &spec.permissions.grants;
        let grants = spec.project.as_ref().map_or_else(|| of_tenant.clone(), |project| project.grants(of_tenant));
        let authorizer = Arc::new(TenantAuthorizer::new(grants, config_keys));
        Arc::new(Self {
            state: Mutex::new(Arc::clone(&spec.state)),
            backend_token,
            spec,
            stop,
            authorizer,
            sanitizer,
            pool: Pool::shared(),
            events,
            runs: TaskTracker::new(),
            ended: CancellationToken::new(),
            findings: Mutex::default(),
        })
    }

    /// Runs the operation to its end. The caller must keep receiving its events meanwhile.
    pub async fn perform(self: &Arc<Self>, engine: &dyn Engine) -> OperationOutcome {
        let refused = self.preflight(engine).await;
        let result = match refused {
            Some(refused) => refused,
            None => tokio::select! {
                result = engine.operate(self) => result,
                never = self.enforce_time_limits() => never,
            },
        };
        self.ended.cancel();
        self.runs.close();
        self.runs.wait().await;
        let lacks = if result.succeeded { Vec::new() } else { self.further_lacks(engine).await };
        let findings = std::mem::take(&mut *self.findings());
        let is_preview = self.spec.action.is_preview();
        let outcome = OperationOutcome::of(result, findings, &self.stop, is_preview);
        let mut clauses = vec![outcome.message.clone()];
        clauses.extend(lacks);
        OperationOutcome { message: self.sanitizer.text(&clauses.join("; ")), ..outcome }
    }

    async fn enforce_time_limits<Never>(&self) -> Never {
        let limits = &self.spec.permissions.limits;
        if tokio::time::timeout(limits.wall_time, self.stop.gently.cancelled()).await.is_err() {
            self.stop.over_limit(limits.exceeded(Limit::WallTime).with_help(OptionSource::Tenant));
        }
        tokio::time::sleep(self.spec.cancel_time).await;
        self.stop.at_once.cancel();
        std::future::pending().await
    }

    /// Runs the stack's program. `None` if the spec has no program. The only setting that is taken from the engine is
    /// whether this is a preview.
    pub async fn run_program(
        self: &Arc<Self>,
        preview: bool,
        link: Arc<dyn Link>,
        callbacks: &Callbacks,
    ) -> Option<Outcome> {
        let OperationSpec { stack, action, program, project, config, secrets, .. } = &self.spec;
        let settings = Settings {
            organization: ORGANIZATION.into(),
            project: stack.project().into(),
            stack: stack.name().into(),
            preview: preview || action.is_preview(),
            config: config.iter().chain(secrets).map(|(key, value)| (key.clone(), value.clone())).collect(),
            secret_keys: secrets.keys().cloned().collect(),
            has_real_engine: true,
            ..Settings::default()
        };
        let job = match project {
            Some(project) => project.job(settings),
            None => Job { settings, ..Job::default() },
        };
        // The engine drops its call when it is interrupted or gives up. The run goes on until it has reported.
        let cancellation = self.ended.child_token();
        let cancel_on_drop = cancellation.clone().drop_guard();
        let control = Control::new(cancellation);
        self.findings().program = Some(control.inspector());
        let outcome = self.run(program.as_ref()?, job, link, callbacks, control).await;
        cancel_on_drop.disarm();
        Some(outcome)
    }

    /// Runs any guest under the operation's grants and limits, as a task of its own.
    pub(crate) async fn run(
        self: &Arc<Self>,
        program: &CompiledComponent,
        mut job: Job,
        link: Arc<dyn Link>,
        callbacks: &Callbacks,
        control: Control,
    ) -> Outcome {
        let OperationSpec { permissions, credentials, credential_files, withheld_secrets, withheld_keys, .. } =
            &self.spec;
        // A plugin has its configuration from the engine, which knows every secret.
        for key in withheld_keys {
            job.settings.config.remove(key);
            job.settings.secret_keys.remove(key);
            job.settings.unknown_keys.insert(key.clone());
        }
        let grants = self.authorizer.grants.clone();
        let mut environment = grants.environment(permissions.environment.iter().chain(credentials));
        let mut withheld_secrets = withheld_secrets.clone();
        if let Some(withheld) = &mut withheld_secrets {
            let of_config = withheld_keys.iter().filter_map(|key| self.spec.secrets.get(key));
            withheld.extend(of_config.flat_map(|text| [serde_json::json!(text).to_string(), text.clone()]));
            for (name, value) in credentials.iter().chain(credential_files) {
                // A provider may repeat the credentials that it was started with.
                withheld.push(serde_json::json!(value).to_string());
                if environment.granted.remove(name).is_some() {
                    environment.withheld.insert(name.clone(), Withheld::Secret);
                }
            }
        }
        let pool = self.pool.clone();
        let job = Job {
            settings: Settings { environment, withheld_secrets, limits: permissions.limits, pool, ..job.settings },
            grants,
            authorizer: Some(self.authorizer.clone()),
            for_tenant: true,
            ..job
        };
        let operation = Arc::clone(self);
        let program = program.clone();
        let callbacks = callbacks.clone();
        let task = self.runs.spawn(async move {
            let outcome = wardian_run_wasm::run(&program, link, &callbacks, job, control).await;
            operation.record_findings(&outcome).await;
            outcome
        });
        match task.await.map_err(tokio::task::JoinError::try_into_panic) {
            Ok(outcome) => outcome,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            // The runtime is shutting down, and is about to drop this task too.
            Err(Err(_)) => std::future::pending().await,
        }
    }

    async fn record_findings(&self, outcome: &Outcome) {
        for denial in &outcome.denials {
            self.record_denial(denial.into()).await;
        }
        if !outcome.succeeded && self.findings().graph.vertices.is_empty() {
            self.findings().graph = outcome.graph.masked(&|text| self.sanitizer.text(text));
        }
        let reports = outcome.reports.iter().zip(&outcome.rendered);
        let reports = reports.filter(|(report, _)| report.severity != wardian_report::Severity::Note);
        let kept = &mut self.findings().reports;
        for (report, text) in reports {
            let kept_bytes: usize = kept.iter().map(|(_, text)| text.len()).sum();
            if kept.len() < MAX_FINDINGS && kept_bytes < MAX_REPORT_BYTES {
                kept.push((report.masked(&|text| self.sanitizer.text(text)), self.sanitizer.text(text)));
            }
        }
    }

    /// Records a denial and emits it, unless it is recorded already.
    pub(crate) async fn record_denial(&self, denial: DenialRecord) {
        let is_new = {
            let denials = &mut self.findings().denials;
            let masked = self.sanitizer.denial(denial.clone());
            let is_new = denials.len() < MAX_FINDINGS && !denials.contains(&masked);
            if is_new {
                denials.push(masked);
            }
            is_new
        };
        if is_new {
            self.emit(OperationEvent::Denial(denial)).await;
        }
    }

    /// Notes resources that the up would remove, and may not.
    pub(crate) fn record_unconfirmed(&self, urns: impl IntoIterator<Item = String>) {
        self.findings().unconfirmed.extend(urns);
    }

    pub(crate) fn needs_confirmation(&self) -> bool {
        !self.findings().unconfirmed.is_empty()
    }

    /// Forgets the reports of a run that is followed by another of the same program.
    pub(crate) fn forget_reports(&self) {
        self.findings().reports.clear();
    }

    /// Sanitizes an event, and sends it.
    pub async fn emit(&self, event: OperationEvent) {
        for event in self.sanitizer.event(event) {
            // Once the operation has ended, nobody listens.
            let _ = self.events.send(event).await;
        }
    }

    /// Like [`RunningOperation::emit`], for a thread that may block.
    pub(crate) fn emit_blocking(&self, event: OperationEvent) {
        tokio::runtime::Handle::current().block_on(self.emit(event));
    }

    pub(crate) fn state(&self) -> Arc<State> {
        Arc::clone(&self.state.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn set_state(&self, state: Arc<State>) {
        *self.state.lock().unwrap_or_else(PoisonError::into_inner) = state;
    }

    /// What the program is waiting for.
    pub async fn wait_graph(&self) -> WaitGraph {
        let program = self.findings().program.clone();
        if let Some(program) = program
            && let Some(graph) = program.wait_graph().await
        {
            return graph.masked(&|text| self.sanitizer.text(text));
        }
        let engine = Vertex::working("the engine");
        WaitGraph { vertices: vec![engine], edges: Vec::new() }
    }

    fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
