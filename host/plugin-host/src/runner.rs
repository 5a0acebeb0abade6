//! Runs a plugin's component, which is built once and gets a fresh instance for each request.

use std::sync::{Arc, Mutex, PoisonError};

use tokio_util::sync::CancellationToken;
use tonic::Status;
use wardian_engine_grpc::{GrpcLink, Network};
use wardian_proto::RunPluginRequest;
use wardian_run::{Assignment, AssignmentOutcome, Settings};
use wardian_run_wasm::Outcome;
use wardian_value::Value;

use crate::{LoadedPlugin, PluginLoader, refusal};

pub(crate) struct PluginRunner {
    pub plugin: Arc<dyn LoadedPlugin>,
    network: Network,
    engine_address: String,
    /// The link of the runs that have no monitor.
    engine: Arc<GrpcLink>,
    ended: CancellationToken,
    /// Cancels the requests that are unanswered. A run that has answered goes on, since steps under way need its hooks.
    interrupted: Mutex<CancellationToken>,
}

impl PluginRunner {
    pub async fn load(
        request: &RunPluginRequest,
        loader: &dyn PluginLoader,
        ended: CancellationToken,
    ) -> Result<Self, Status> {
        let engine_address = request.args.last().cloned().unwrap_or_default();
        let network = loader.network();
        let engine = Arc::new(link(&network, &engine_address, &engine_address)?);
        let plugin = loader.load(request, &*engine).await.map_err(refusal)?;
        Ok(Self { plugin, network, engine_address, engine, ended, interrupted: Mutex::default() })
    }

    /// Cancels the runs that have yet to answer.
    pub fn interrupt(&self) {
        std::mem::take(&mut *self.interrupted.lock().unwrap_or_else(PoisonError::into_inner)).cancel();
    }

    /// Runs an assignment that registers resources with a program's monitor. `what` names the assignment in errors.
    pub async fn run_with_monitor(
        &self,
        what: &str,
        assignment: Assignment,
        monitor: &str,
    ) -> Result<AssignmentOutcome, Status> {
        let settings = Settings::for_assignment(assignment);
        let link = Arc::new(link(&self.network, monitor, &self.engine_address)?);
        self.run(what, settings, link).await
    }

    /// Asks a question about the stack of `settings`.
    pub async fn ask(&self, what: &str, question: Value, settings: Settings) -> Result<Value, Status> {
        let settings = Settings { assignment: Some(Assignment::Question(question)), ..settings };
        match self.run(what, settings, Arc::clone(&self.engine)).await? {
            AssignmentOutcome::Answered(answer) => Ok(answer),
            _ => Err(wrong_outcome()),
        }
    }

    async fn run(&self, what: &str, settings: Settings, link: Arc<GrpcLink>) -> Result<AssignmentOutcome, Status> {
        let cancellation = self.ended.child_token();
        let interrupted = self.interrupted.lock().unwrap_or_else(PoisonError::into_inner).clone();
        // The engine drops its call on Ctrl-C. The run is a task of its own, so that it still gets to report.
        let cancel_on_drop = cancellation.clone().drop_guard();
        let plugin = Arc::clone(&self.plugin);
        let task_cancellation = cancellation.clone();
        let mut task = tokio::spawn(async move { plugin.run(settings, link, task_cancellation).await });
        let outcome = tokio::select! {
            outcome = &mut task => outcome,
            () = interrupted.cancelled() => {
                cancellation.cancel();
                task.await
            }
        };
        cancel_on_drop.disarm();
        match outcome {
            Ok(Outcome { succeeded: true, assignment_outcome, .. }) => assignment_outcome.ok_or_else(wrong_outcome),
            Ok(Outcome { reports_were_logged: true, .. }) => {
                Err(refusal(format!("{what} failed, as is reported separately")))
            }
            Ok(Outcome { text, .. }) => Err(refusal(format!("{what} failed:\n{text}"))),
            Err(error) => Err(refusal(format!("Wardian itself failed, which is a bug in it: {error}"))),
        }
    }
}

pub(crate) fn wrong_outcome() -> Status {
    Status::internal("a run did not end with what it was asked for, which is a bug in Wardian")
}

fn link(network: &Network, monitor: &str, engine: &str) -> Result<GrpcLink, Status> {
    GrpcLink::within(network, monitor, engine).map_err(|error| refusal(format!("cannot reach the engine: {error}")))
}
