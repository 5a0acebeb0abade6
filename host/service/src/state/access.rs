//! An engine's access to the states, which lasts as long as its worker's claim.

use std::sync::Arc;

use wardian_checkpoint::{FinishedStep, State};
use wardian_service_operation::{Fenced, JournalBatch, StackName, StateStore};
use wardian_service_store::{Lock, Operation, Records};

use super::{NewState, StoredOutputs, encode, stack_of};
use crate::app_state::AppState;
use crate::audit::Actor;
use crate::error::{Result, ServiceError, run_blocking};
use crate::work::RETRY_PAUSE;

pub(crate) struct ClaimedStore {
    pub app: Arc<AppState>,
    /// The operation, with this worker's claim.
    pub record: Arc<Operation>,
}

impl ClaimedStore {
    /// Repeats a write for as long as the database fails, since to give up would lose a step that has been taken.
    async fn persist<T, F: Future<Output = Result<T>>>(&self, write: impl Fn() -> F) -> Result<T> {
        use ServiceError::{DatabaseUnreachable, DiskFull, Internal};
        self.retry(|error| matches!(error, DiskFull | DatabaseUnreachable | Internal), write).await
    }

    /// Repeats `attempt` while its error may pass. The engine waits meanwhile.
    async fn retry<T, F: Future<Output = Result<T>>>(
        &self,
        may_pass: fn(&ServiceError) -> bool,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        loop {
            match attempt().await {
                Err(error) if may_pass(&error) => {
                    tracing::error!(%error, operation = self.record.id, "an engine waits for the database");
                    tokio::time::sleep(RETRY_PAUSE).await;
                }
                result => return result,
            }
        }
    }
}

#[tonic::async_trait]
impl StateStore for ClaimedStore {
    async fn read_outputs(&self, owner: &str, stack: &StackName) -> Result<Option<State>, String> {
        let attempt = || {
            let app = Arc::clone(&self.app);
            let reader = self.record.tenant.clone();
            let owner = owner.to_owned();
            let stack = stack.clone();
            self.app.store.read(move |records| StoredOutputs::find(records, &app.key, &reader, &owner, &stack))
        };
        let load = async {
            let stored = self.retry(|error| matches!(error, ServiceError::DatabaseUnreachable), attempt).await?;
            run_blocking(|| stored.map(StoredOutputs::load).transpose()).await
        };
        load.await.map_err(|error| error.to_string())
    }

    async fn append(&self, JournalBatch { place, entries, steps }: JournalBatch) -> Result<(), Fenced> {
        let data = Arc::new(run_blocking(move || Ok(encode(&entries))).await.map_err(|_| Fenced)?);
        let actor = Actor::of_operation(&self.record);
        let entry = |step: FinishedStep| actor.step_entry(&step.op, &step.urn, step.has_failed);
        let audit = Arc::new(Vec::from_iter(steps.into_iter().map(entry)));
        let attempt = || {
            let data = Arc::clone(&data);
            let audit = Arc::clone(&audit);
            let write = move |records: &mut Records, operation: &Operation| {
                // An earlier attempt may have committed, and lost only its answer.
                if records.add_to_journal(&operation.id, place, &data)? { records.append_audit(&audit) } else { Ok(()) }
            };
            async { Ok(self.app.store.write_claimed(Arc::clone(&self.record), write).await?) }
        };
        if matches!(self.persist(attempt).await, Ok(true)) { Ok(()) } else { Err(Fenced) }
    }

    async fn replace(&self, state: Arc<State>) -> Result<(), Fenced> {
        let new = run_blocking(move || Ok(NewState::of(&state))).await.map_err(|_| Fenced)?;
        let attempt = || {
            let new = new.clone();
            let record = Arc::clone(&self.record);
            self.app.store.write(Lock::tenant(&record.tenant), move |records| {
                if !records.lock_claim(&record)? {
                    return Err(ServiceError::TakenOver);
                }
                let stack = stack_of(records, &record)?;
                new.store(records, stack, &record.id)
            })
        };
        self.persist(attempt).await.map(drop).map_err(|_| Fenced)
    }
}
