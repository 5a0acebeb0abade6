//! Runs an operation from its claim to the record of its end.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::FutureExt;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use wardian_report::{Vertex, WaitGraph};
use wardian_service_operation::{Engine, OperationOutcome, OperationVerdict, RunningOperation, StopSignal};
use wardian_service_store::{Operation, StopRequest};

use super::capacity::Capacity;
use super::progress::Progress;
use super::{finish, pause_before_retry, prepare};
use crate::app_state::AppState;

/// With this many events unwritten, the engine has to wait.
const MAX_BACKLOG: usize = 256;

pub(crate) struct Worker {
    pub app: Arc<AppState>,
    pub capacity: Arc<Capacity>,
    engine: Arc<dyn Engine>,
    /// The operations at work in this process, by claim.
    running: Mutex<HashMap<String, Running>>,
}

struct Running {
    stop: StopSignal,
    /// `None` while the operation's components load.
    operation: Option<Arc<RunningOperation>>,
}

impl Worker {
    pub fn new(app: Arc<AppState>, engine: Arc<dyn Engine>) -> Arc<Self> {
        Arc::new(Self { capacity: Capacity::new(&app.config), app, engine, running: Mutex::default() })
    }

    pub fn new_claim() -> String {
        wardian_service_operation::random_hex(12)
    }

    /// The record must have a claim that this process made.
    pub async fn perform(self: Arc<Self>, record: Operation) {
        let stop = self.app.stop_all.child();
        self.running().insert(record.worker.clone(), Running { stop: stop.clone(), operation: None });
        tracing::info!(
            tenant = record.tenant,
            operation = record.id,
            kind = record.kind.as_str(),
            "an operation started"
        );
        let (mut outcome, engine_started) = match AssertUnwindSafe(self.run(&record, &stop)).catch_unwind().await {
            Ok(ended) => ended,
            Err(_) => {
                let outcome = OperationOutcome::bare(
                    OperationVerdict::Interrupted,
                    "Wardian itself failed, which is a bug in it",
                );
                (outcome, true)
            }
        };
        if outcome.verdict == OperationVerdict::Cancelled && self.app.stop_all.gently.is_cancelled() {
            outcome.message = "it was cancelled because the service was stopped".into();
        }
        let outcome = Arc::new(outcome);
        while finish::end_running(&self.app, &record, Arc::clone(&outcome), engine_started).await.is_err() {
            tracing::error!(operation = record.id, "an operation's end could not be recorded");
            if pause_before_retry(&self.app.stop_all.at_once).await.is_none() {
                break;
            }
        }
        self.running().remove(&record.worker);
    }

    /// Returns the outcome, and whether an engine was started.
    async fn run(&self, record: &Operation, stop: &StopSignal) -> (OperationOutcome, bool) {
        let cancelled =
            || OperationOutcome::bare(OperationVerdict::Cancelled, "it was cancelled before its engine started");
        let prepared = match prepare::prepare(&self.app, record, &stop.gently).await {
            Some(Ok(prepared)) if prepared.stop == StopRequest::No && !stop.gently.is_cancelled() => prepared,
            Some(Ok(_)) | None => return (cancelled(), false),
            Some(Err(error)) => return (prepare::outcome_for(&error), false),
        };
        let (sender, receiver) = mpsc::channel(MAX_BACKLOG);
        let progress = Progress::new(&self.app, record, &prepared.spec);
        let operation = RunningOperation::new(prepared.spec, stop.clone(), sender);
        if let Some(running) = self.running().get_mut(&record.worker) {
            running.operation = Some(Arc::clone(&operation));
        }

        let ended = CancellationToken::new();
        let perform = async {
            let _end = ended.drop_guard_ref();
            for notice in prepared.notices {
                operation.emit(notice).await;
            }
            operation.perform(&*self.engine).await
        };
        let (outcome, ()) = tokio::join!(perform, progress.run(receiver, &ended));
        drop(prepared.checkout);
        (outcome, true)
    }

    pub fn stop(&self, claim: &str, how: StopRequest) {
        if let Some(Running { stop, .. }) = self.running().get(claim) {
            stop.gently.cancel();
            if how == StopRequest::AtOnce {
                stop.at_once.cancel();
            }
        }
    }

    /// `None` if no operation runs under the claim in this process.
    pub async fn wait_graph(&self, claim: &str) -> Option<WaitGraph> {
        let operation = self.running().get(claim)?.operation.clone();
        match operation {
            Some(operation) => Some(operation.wait_graph().await),
            None => {
                let loading = Vertex::working("loading the components");
                Some(WaitGraph { vertices: vec![loading], edges: Vec::new() })
            }
        }
    }

    fn running(&self) -> MutexGuard<'_, HashMap<String, Running>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
