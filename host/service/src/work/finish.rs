//! Records how an operation ended, and what that leaves of its stack.

use std::sync::Arc;

use prost::Message;
use serde_json::json;
use wardian_service_operation::{Mask, OperationOutcome, Step, Verdict};
use wardian_service_store::{Ending, Kind, Operation, Phase, Records, now};

use crate::audit::Actor;
use crate::error::{Result, ServiceError, run_blocking};
use crate::hub::Hub;
use crate::request::{self, Request};
use crate::role::ComponentRole;
use crate::shown;
use crate::state::{self, stack_of};
use crate::vault::Vault;

/// The state has any further ones.
const MAX_PENDING_STEPS: usize = 1000;

/// What an engine left in the backend.
struct Left {
    pending: Vec<Step>,
    needs_recovery: bool,
    size: Option<usize>,
}

/// Mends the state that an engine has left. An operation that needed this was cut off, whatever else it says.
pub(super) async fn mend(hub: &Arc<Hub>, record: &Operation, conclusion: OperationOutcome) -> OperationOutcome {
    let (hub, record) = (Arc::clone(hub), record.clone());
    if !run_blocking(move || hub.backend.mend(&record).map_err(ServiceError::internal)).await.unwrap_or(false) {
        return conclusion;
    }
    let message = "the engine left the stack's state cut short, as a full disk makes it do; the last whole state is back \
                   in place, and may lack this operation's last steps";
    OperationOutcome { verdict: Verdict::Interrupted, message: message.into(), ..conclusion }
}

/// Ends an operation whose worker is gone. `record` has the claim of whoever does this.
pub(crate) async fn interrupt(hub: &Arc<Hub>, record: &Operation, message: &str) -> Result<()> {
    let conclusion = mend(hub, record, OperationOutcome::bare(Verdict::Interrupted, message)).await;
    conclude(hub, record, Arc::new(conclusion), true).await
}

/// Takes away an engine's access to the states. Its stack goes to no other before this has succeeded.
pub(crate) async fn dismiss(hub: &Arc<Hub>, record: &Operation) -> Result<()> {
    let (hub, record) = (Arc::clone(hub), record.clone());
    run_blocking(move || hub.backend.dismiss(&record).map_err(ServiceError::internal)).await
}

/// Ends a running operation, unless another worker has taken it over. `touched` says whether an engine may have been
/// started.
pub(super) async fn conclude(
    hub: &Arc<Hub>,
    record: &Operation,
    conclusion: Arc<OperationOutcome>,
    touched: bool,
) -> Result<()> {
    dismiss(hub, record).await?;
    let mut left = None;
    if touched && record.kind != Kind::Preview {
        let (hub, record, verdict) = (Arc::clone(hub), record.clone(), conclusion.verdict);
        left = Some(run_blocking(move || look_at_state(&hub, &record, verdict)).await?);
    }
    let (shared, record) = (Arc::clone(hub), record.clone());
    let write = move |records: &mut Records| {
        if !records.is_claimed(&record)? {
            tracing::warn!(operation = record.id, "an operation was taken over, and its end here does not count");
            return Ok(None);
        }
        let mut pending = Vec::new();
        if let Some(left) = left {
            update_stack(records, &record, conclusion.verdict, &left)?;
            pending = masked(records, &shared, &record, left.pending)?;
        }
        record_end(records, &shared, &record, &conclusion, pending).map(Some)
    };
    hub.store.write(write).await?.iter().for_each(|ended| announce(hub, ended));
    Ok(())
}

/// An engine that ended in good order needs no recovery, even if it was stopped too early to free its lock.
fn look_at_state(hub: &Hub, record: &Operation, verdict: Verdict) -> Result<Left> {
    let (backend, tenant, stack) = (&hub.backend, &record.tenant, stack_of(record).map_err(ServiceError::internal)?);
    let read = backend.checkpoint(tenant, &stack).and_then(|checkpoint| {
        let pending = state::pending_steps(checkpoint.outline()?);
        Ok((pending, Some(checkpoint.size())))
    });
    // The engine may well read a state that is too large for the service. One that succeeded has left nothing pending.
    let is_doubtful = read.is_err() && verdict != Verdict::Succeeded;
    let (pending, size) = read.unwrap_or_default();
    let warn = |error: &std::io::Error| tracing::warn!(%error, tenant, operation = record.id, "a stack's state could not be tidied");
    // A recovery also clears a lock that cannot be cleared now.
    let needs_recovery = verdict == Verdict::Interrupted
        || is_doubtful
        || !pending.is_empty()
        || backend.unlock(record).inspect_err(warn).is_err();
    let _ = backend.tidy(record).inspect_err(warn);
    Ok(Left { pending, needs_recovery, size })
}

fn update_stack(records: &mut Records, record: &Operation, verdict: Verdict, left: &Left) -> Result<()> {
    let mut stack = records
        .stack(&record.tenant, &record.stack)?
        .ok_or_else(|| ServiceError::internal("an operation has no stack"))?;
    if left.needs_recovery && stack.interrupted_by.is_empty() {
        stack.interrupted_by = record.id.clone();
    } else if verdict == Verdict::Succeeded && !left.needs_recovery {
        stack.interrupted_by.clear();
    }
    (stack.revision, stack.updated) = (stack.revision + 1, now());
    stack.size = left.size.map_or(stack.size, |size| size as i64);
    records.put_stack(&stack)?;

    // A later destroy needs the providers of whatever may be in the state.
    let mut providers = match (record.kind, verdict) {
        (Kind::Up | Kind::Destroy, Verdict::Succeeded) => Default::default(),
        _ => records.held(&record.tenant, &record.stack)?,
    };
    if record.kind == Kind::Up {
        let used = records.held(&record.tenant, &record.id)?;
        providers.extend(used.into_iter().filter(|(role, _)| ComponentRole::is_provider(role)));
    }
    Ok(records.hold(&record.tenant, &record.stack, &providers, now())?)
}

/// A resource may be named after a secret.
fn masked(records: &mut Records, hub: &Hub, record: &Operation, steps: Vec<Step>) -> Result<Vec<Step>> {
    if steps.is_empty() {
        return Ok(steps);
    }
    let tenant = records.tenant(&record.tenant)?.ok_or_else(|| ServiceError::internal("an operation has no tenant"))?;
    let (vault, request) = (Vault::open(&hub.key, &tenant)?, Request::read(records, &hub.key, &record.id)?);
    let mask = Mask::new(request.secrets.values().chain(vault.credentials.values()));
    Ok(steps.into_iter().take(MAX_PENDING_STEPS).map(|step| mask.step(step)).collect())
}

/// Ends an operation in the records, and returns it as it is then. [`announce`] follows the commit.
pub(crate) fn record_end(
    records: &mut Records,
    hub: &Hub,
    record: &Operation,
    conclusion: &OperationOutcome,
    pending: Vec<Step>,
) -> Result<Operation> {
    let result = shown::result(conclusion, pending);
    let pending = result.pending_steps.iter().map(|step| json!({"op": step.op, "urn": step.urn}));
    let detail = json!({
        "stack": record.stack,
        "kind": record.kind.word(),
        "verdict": shown::verdict_word(result.verdict()),
        "reports": Vec::from_iter(result.reports.iter().map(|report| &report.code)),
        "changes": result.changes,
        "pending": Vec::from_iter(pending),
    });
    Actor::of(record).did(records, "operation-finished", detail)?;
    let sealed_plan = conclusion.plan.as_ref().map(|plan| request::seal_plan(&hub.key, &record.id, plan));
    let (ending, finished) = (Ending { result: result.encode_to_vec(), sealed_plan }, now());
    records.finish(record, &ending, finished)?;
    Ok(Operation { phase: Phase::Finished, finished, result: ending.result, ..record.clone() })
}

pub(crate) fn announce(hub: &Hub, record: &Operation) {
    let verdict = shown::verdict_word(shown::operation(record).verdict());
    hub.metrics.finished(record, &verdict);
    hub.bell(&record.id).send_replace(());
    let (tenant, kind) = (&record.tenant, record.kind.word());
    tracing::info!(tenant, operation = record.id, kind, stack = record.stack, verdict, "an operation finished");
}
