//! Takes one operation from its start to its record.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::FutureExt;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use wardian_report::{Standing, Vertex, WaitGraph};
use wardian_service_operation::{Engine, OperationOutcome, Stop, Verdict};
use wardian_service_store::{self as store, Operation};

use super::journal::Journal;
use super::{finish, pause_before_retry, prepare};
use crate::hub::Hub;

/// With this many events unwritten, the engine has to wait.
const MAX_BACKLOG: usize = 256;

pub(crate) struct Worker {
    pub hub: Arc<Hub>,
    engine: Arc<dyn Engine>,
    /// By claim.
    running: Mutex<HashMap<String, Running>>,
}

struct Running {
    stop: Stop,
    /// Not yet there while its components load.
    operation: Option<Arc<wardian_service_operation::Operation>>,
}

impl Worker {
    pub fn new(hub: Arc<Hub>, engine: Arc<dyn Engine>) -> Arc<Self> {
        Arc::new(Self { hub, engine, running: Mutex::default() })
    }

    pub fn new_claim() -> String {
        wardian_service_operation::random_hex(12)
    }

    /// The record must have a claim that this process made.
    pub async fn perform(self: Arc<Self>, record: Operation) {
        let stop = self.hub.stop_all.child();
        self.running().insert(record.worker.clone(), Running { stop: stop.clone(), operation: None });
        tracing::info!(
            tenant = record.tenant,
            operation = record.id,
            kind = record.kind.word(),
            "an operation started"
        );
        let (mut conclusion, touched) = match AssertUnwindSafe(self.run(&record, &stop)).catch_unwind().await {
            Ok(ended) => ended,
            Err(_) => {
                let conclusion =
                    OperationOutcome::bare(Verdict::Interrupted, "Wardian itself failed, which is a bug in it");
                (finish::mend(&self.hub, &record, conclusion).await, true)
            }
        };
        if conclusion.verdict == Verdict::Cancelled && self.hub.stop_all.gently.is_cancelled() {
            conclusion.message = "it was cancelled because the service was stopped".into();
        }
        let conclusion = Arc::new(conclusion);
        while finish::conclude(&self.hub, &record, Arc::clone(&conclusion), touched).await.is_err() {
            tracing::error!(operation = record.id, "an operation's end could not be recorded");
            if pause_before_retry(&self.hub.stop_all.gently).await.is_none() {
                break;
            }
        }
        self.running().remove(&record.worker);
    }

    /// Also says whether an engine was started.
    async fn run(&self, record: &Operation, stop: &Stop) -> (OperationOutcome, bool) {
        let cancelled = || OperationOutcome::bare(Verdict::Cancelled, "it was cancelled before its engine started");
        let prepared = match prepare::prepare(&self.hub, record, &stop.gently).await {
            Some(Ok(prepared)) if prepared.stop == store::Stop::No && !stop.gently.is_cancelled() => prepared,
            Some(Ok(_)) | None => return (cancelled(), false),
            Some(Err(error)) => return (prepare::conclusion_for(&error), false),
        };
        let (sender, receiver) = mpsc::channel(MAX_BACKLOG);
        let journal = Journal::new(&self.hub, record, &prepared.order);
        let operation = wardian_service_operation::Operation::new(prepared.order, stop.clone(), sender);
        self.running().entry(record.worker.clone()).and_modify(|it| it.operation = Some(Arc::clone(&operation)));

        let ended = CancellationToken::new();
        let perform = async {
            let _end = ended.drop_guard_ref();
            for notice in prepared.notices {
                operation.tell(notice).await;
            }
            // On a full disk the journal is still waiting.
            finish::mend(&self.hub, record, operation.perform(&*self.engine).await).await
        };
        (tokio::join!(perform, journal.keep(receiver, &ended, stop)).0, true)
    }

    pub fn stop(&self, claim: &str, how: store::Stop) {
        if let Some(Running { stop, .. }) = self.running().get(claim) {
            stop.gently.cancel();
            if how == store::Stop::AtOnce {
                stop.at_once.cancel();
            }
        }
    }

    /// Nothing if the claim is not at work here.
    pub async fn wait_graph(&self, claim: &str) -> Option<WaitGraph> {
        let operation = self.running().get(claim)?.operation.clone();
        match operation {
            Some(operation) => Some(operation.wait_graph().await),
            None => {
                let loading = Vertex { name: "loading the components".into(), site: None, standing: Standing::Working };
                Some(WaitGraph { vertices: vec![loading], edges: Vec::new() })
            }
        }
    }

    fn running(&self) -> MutexGuard<'_, HashMap<String, Running>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
