//! An operation under way, and the guests that it runs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use wardian_engine_grpc::{Callbacks, Link};
use wardian_grants::{Limit, OptionSource, Pool, Withheld};
use wardian_report::{Report, Standing, Vertex, WaitGraph};
use wardian_run::Settings;
use wardian_run_wasm::{Control, Inspector, Job, Outcome};
use wardian_sandbox::CompiledComponent;

use crate::gate::Gate;
use crate::{Denial, Engine, Mask, ORGANIZATION, OperationOutcome, OperationSpec, Progress, Stop, Task};

/// How many reports and denials an operation keeps.
const MAX_FINDINGS: usize = 100;

/// The reports that an operation keeps are about this long together. The rest are among its events.
const MAX_REPORT_BYTES: usize = 128 << 10;

pub struct Operation {
    pub order: OperationSpec,
    pub stop: Stop,
    pub(crate) gate: Arc<Gate>,
    mask: Mask,
    /// The program and the plugins have one `limits.memory` between them.
    pool: Pool,
    progress: mpsc::Sender<Progress>,
    runs: TaskTracker,
    /// The engine is gone.
    ended: CancellationToken,
    found: Mutex<Found>,
}

#[derive(Default)]
pub(crate) struct Found {
    /// Each with its text.
    pub reports: Vec<(Report, String)>,
    pub denials: Vec<Denial>,
    program: Option<Inspector>,
}

impl Operation {
    /// All that goes to `progress` is masked.
    pub fn new(order: OperationSpec, stop: Stop, progress: mpsc::Sender<Progress>) -> Arc<Self> {
        let hidden = order.secrets.values().chain(order.credentials.values()).chain([&order.keys.passphrase]);
        let mask = Mask::new(hidden.chain(&order.state.secret()));
        let keys = order.config.keys().chain(order.secrets.keys()).cloned().collect();
        let gate = Arc::new(Gate { grants: order.terms.grants.clone(), keys });
        let (pool, runs, ended, found) =
            (Pool::shared(), TaskTracker::new(), CancellationToken::new(), Mutex::default());
        Arc::new(Self { order, stop, gate, mask, pool, progress, runs, ended, found })
    }

    /// Runs to the end. The receiver of the progress must be read meanwhile.
    pub async fn perform(self: &Arc<Self>, engine: &dyn Engine) -> OperationOutcome {
        let ending = tokio::select! {
            ending = engine.operate(self) => ending,
            never = self.keep_time() => never,
        };
        self.ended.cancel();
        self.runs.close();
        self.runs.wait().await;
        let found = std::mem::take(&mut *self.found());
        let conclusion = OperationOutcome::of(ending, found, &self.stop);
        OperationOutcome { message: self.mask.text(&conclusion.message), ..conclusion }
    }

    async fn keep_time<Never>(&self) -> Never {
        let limits = &self.order.terms.limits;
        if tokio::time::timeout(limits.wall_time, self.stop.gently.cancelled()).await.is_err() {
            self.stop.over_limit(limits.exceeded(Limit::WallTime).with_help(OptionSource::Tenant));
        }
        tokio::time::sleep(self.order.cancel_time).await;
        self.stop.at_once.cancel();
        std::future::pending().await
    }

    /// Runs the stack's program, if the order has one. Of the engine it believes only whether this is a preview.
    pub async fn run_program(
        self: &Arc<Self>,
        preview: bool,
        link: Arc<dyn Link>,
        callbacks: &Callbacks,
    ) -> Option<Outcome> {
        let OperationSpec { stack, task, program, config, secrets, .. } = &self.order;
        let settings = Settings {
            organization: ORGANIZATION.into(),
            project: stack.project().into(),
            stack: stack.name().into(),
            preview: preview || matches!(task, Task::Preview),
            config: config.iter().chain(secrets).map(|(key, value)| (key.clone(), value.clone())).collect(),
            secret_keys: secrets.keys().cloned().collect(),
            watches_updates: true,
            ..Settings::default()
        };
        // The engine drops its call when it is interrupted or gives up. The run goes on until it has reported.
        let cancellation = self.ended.child_token();
        let cancel_on_drop = cancellation.clone().drop_guard();
        let control = Control::new(cancellation);
        self.found().program = Some(control.inspector());
        let outcome = self.run(program.as_ref()?, settings, link, callbacks, control).await;
        cancel_on_drop.disarm();
        Some(outcome)
    }

    /// Runs any guest under the operation's grants and limits, as a task of its own.
    pub(crate) async fn run(
        self: &Arc<Self>,
        program: &CompiledComponent,
        settings: Settings,
        link: Arc<dyn Link>,
        callbacks: &Callbacks,
        control: Control,
    ) -> Outcome {
        let OperationSpec { terms, credentials, withheld_secrets, .. } = &self.order;
        let mut environment = terms.grants.environment(terms.environment.iter().chain(credentials));
        let mut withheld_secrets = withheld_secrets.clone();
        if let Some(withheld) = &mut withheld_secrets {
            for (name, value) in credentials {
                // A provider may repeat the credentials that it was started with.
                withheld.push(serde_json::json!(value).to_string());
                if environment.granted.remove(name).is_some() {
                    environment.withheld.insert(name.clone(), Withheld::Secret);
                }
            }
        }
        let pool = self.pool.clone();
        let job = Job {
            settings: Settings { environment, withheld_secrets, limits: terms.limits, pool, ..settings },
            grants: terms.grants.clone(),
            authorizer: Some(self.gate.clone()),
            for_tenant: true,
            ..Job::default()
        };
        let (operation, program, callbacks) = (Arc::clone(self), program.clone(), callbacks.clone());
        let task = self.runs.spawn(async move {
            let outcome = wardian_run_wasm::run(&program, link, &callbacks, job, control).await;
            operation.note(&outcome).await;
            outcome
        });
        match task.await.map_err(tokio::task::JoinError::try_into_panic) {
            Ok(outcome) => outcome,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            // The runtime is shutting down, and is about to drop this task too.
            Err(Err(_)) => std::future::pending().await,
        }
    }

    async fn note(&self, outcome: &Outcome) {
        for denial in &outcome.denials {
            self.deny(denial.into()).await;
        }
        let reports = outcome.reports.iter().zip(&outcome.rendered);
        let reports = reports.filter(|(report, _)| report.severity != wardian_report::Severity::Note);
        let kept = &mut self.found().reports;
        for (report, text) in reports {
            if kept.len() < MAX_FINDINGS && kept.iter().map(|(_, text)| text.len()).sum::<usize>() < MAX_REPORT_BYTES {
                kept.push((report.masked(&|text| self.mask.text(text)), self.mask.text(text)));
            }
        }
    }

    /// Notes that something was refused, unless that is known already.
    pub(crate) async fn deny(&self, denial: Denial) {
        let is_new = {
            let (denials, masked) = (&mut self.found().denials, self.mask.denial(denial.clone()));
            let is_new = denials.len() < MAX_FINDINGS && !denials.contains(&masked);
            denials.extend(is_new.then_some(masked));
            is_new
        };
        if is_new {
            self.tell(Progress::Denial(denial)).await;
        }
    }

    /// Masks something that has happened, and passes it on.
    pub async fn tell(&self, progress: Progress) {
        // Once the operation has ended, nobody listens.
        let _ = self.progress.send(self.mask.progress(progress)).await;
    }

    /// What the program is waiting for.
    pub async fn wait_graph(&self) -> WaitGraph {
        let program = self.found().program.clone();
        if let Some(graph) = async { program?.wait_graph().await }.await {
            return graph.masked(&|text| self.mask.text(text));
        }
        let engine = Vertex { name: "the engine".into(), site: None, standing: Standing::Working };
        WaitGraph { vertices: vec![engine], edges: Vec::new() }
    }

    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
