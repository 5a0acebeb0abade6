//! Records how an operation ended, and what that leaves of its stack.

use std::sync::Arc;

use prost::Message;
use serde_json::json;
use wardian_service_operation::{EngineStep, OperationOutcome, OperationVerdict, Sanitizer};
use wardian_service_store::{Operation, OperationKind, Phase, Records, StoredOutcome, now};

use crate::app_state::AppState;
use crate::audit::Actor;
use crate::error::{Result, ServiceError, run_blocking};
use crate::request::{self, OperationRequest};
use crate::role::ComponentRole;
use crate::state::{self, stack_of};
use crate::to_proto;
use crate::vault::Vault;

/// The most pending steps that an operation's result lists. Any further ones are only in the state.
const MAX_PENDING_STEPS: usize = 1000;

/// What an engine left in the backend.
struct StateAfterEngine {
    pending: Vec<EngineStep>,
    needs_recovery: bool,
    size: Option<usize>,
}

/// Repairs the state that an engine has left. If it needed repair, the operation was interrupted, whatever its outcome
/// says.
pub(super) async fn repair(app: &Arc<AppState>, record: &Operation, outcome: OperationOutcome) -> OperationOutcome {
    let app = Arc::clone(app);
    let record = record.clone();
    if !run_blocking(move || app.backend.repair(&record).map_err(ServiceError::internal)).await.unwrap_or(false) {
        return outcome;
    }
    let message = "the engine left the stack's state cut short, as a full disk makes it do; the last whole state is back \
                   in place, and may lack this operation's last steps";
    OperationOutcome { verdict: OperationVerdict::Interrupted, message: message.into(), ..outcome }
}

/// Ends an operation whose worker is gone. `record` must have the caller's claim.
pub(crate) async fn interrupt(app: &Arc<AppState>, record: &Operation, message: &str) -> Result<()> {
    let outcome = repair(app, record, OperationOutcome::bare(OperationVerdict::Interrupted, message)).await;
    end_running(app, record, Arc::new(outcome), true).await
}

/// Takes away an engine's access to the states. No other operation gets the stack before this has succeeded.
pub(crate) async fn revoke_access(app: &Arc<AppState>, record: &Operation) -> Result<()> {
    let app = Arc::clone(app);
    let record = record.clone();
    run_blocking(move || app.backend.revoke_access(&record).map_err(ServiceError::internal)).await
}

/// Ends a running operation, unless another worker has taken it over. `engine_started` says whether an engine may have
/// been started.
pub(super) async fn end_running(
    app: &Arc<AppState>,
    record: &Operation,
    outcome: Arc<OperationOutcome>,
    engine_started: bool,
) -> Result<()> {
    revoke_access(app, record).await?;
    let mut state = None;
    if engine_started && record.kind != OperationKind::Preview {
        let app = Arc::clone(app);
        let record = record.clone();
        let verdict = outcome.verdict;
        state = Some(run_blocking(move || inspect_state(&app, &record, verdict)).await?);
    }
    let owned_app = Arc::clone(app);
    let record = record.clone();
    let write = move |records: &mut Records| {
        if !records.is_claimed(&record)? {
            tracing::warn!(operation = record.id, "an operation was taken over, and its end here does not count");
            return Ok(None);
        }
        let mut pending = Vec::new();
        if let Some(state) = state {
            update_stack(records, &record, outcome.verdict, &state)?;
            pending = masked(records, &owned_app, &record, state.pending)?;
        }
        record_end(records, &owned_app, &record, &outcome, pending).map(Some)
    };
    if let Some(ended) = app.store.write(write).await? {
        announce(app, &ended);
    }
    Ok(())
}

/// An engine that ended in good order needs no recovery, even if it was stopped too early to free its lock.
fn inspect_state(app: &AppState, record: &Operation, verdict: OperationVerdict) -> Result<StateAfterEngine> {
    let backend = &app.backend;
    let tenant = &record.tenant;
    let stack = stack_of(record).map_err(ServiceError::internal)?;
    let read = backend.checkpoint(tenant, &stack).and_then(|checkpoint| {
        let pending = state::pending_steps(checkpoint.outline()?);
        Ok((pending, Some(checkpoint.size())))
    });
    // The engine may well read a state that is too large for the service. An engine that succeeded has left nothing
    // pending.
    let is_doubtful = read.is_err() && verdict != OperationVerdict::Succeeded;
    let (pending, size) = read.unwrap_or_default();
    let warn = |error: &std::io::Error| {
        tracing::warn!(%error, tenant, operation = record.id, "a stack's state could not be tidied");
    };
    // A recovery also clears a lock that cannot be cleared now.
    let needs_recovery = verdict == OperationVerdict::Interrupted
        || is_doubtful
        || !pending.is_empty()
        || backend.unlock(record).inspect_err(warn).is_err();
    let _ = backend.clean_up(record).inspect_err(warn);
    Ok(StateAfterEngine { pending, needs_recovery, size })
}

fn update_stack(
    records: &mut Records,
    record: &Operation,
    verdict: OperationVerdict,
    state: &StateAfterEngine,
) -> Result<()> {
    let mut stack = records
        .stack(&record.tenant, &record.stack)?
        .ok_or_else(|| ServiceError::internal("an operation has no stack"))?;
    if state.needs_recovery && stack.interrupted_by.is_empty() {
        stack.interrupted_by = record.id.clone();
    } else if verdict == OperationVerdict::Succeeded && !state.needs_recovery {
        stack.interrupted_by.clear();
    }
    stack.revision += 1;
    stack.updated = now();
    if let Some(size) = state.size {
        stack.size = size as i64;
    }
    records.put_stack(&stack)?;

    // A later destroy needs the providers of whatever may be in the state.
    let mut providers = match (record.kind, verdict) {
        (OperationKind::Up | OperationKind::Destroy, OperationVerdict::Succeeded) => Default::default(),
        _ => records.held_components(&record.tenant, &record.stack)?,
    };
    if record.kind == OperationKind::Up {
        let used = records.held_components(&record.tenant, &record.id)?;
        providers.extend(used.into_iter().filter(|(role, _)| ComponentRole::is_provider(role)));
    }
    Ok(records.set_holds(&record.tenant, &record.stack, &providers, now())?)
}

/// Masks the secrets in pending steps, since a resource may be named after a secret.
fn masked(
    records: &mut Records,
    app: &AppState,
    record: &Operation,
    steps: Vec<EngineStep>,
) -> Result<Vec<EngineStep>> {
    if steps.is_empty() {
        return Ok(steps);
    }
    let tenant = records.tenant(&record.tenant)?.ok_or_else(|| ServiceError::internal("an operation has no tenant"))?;
    let vault = Vault::open(&app.key, &tenant)?;
    let request = OperationRequest::read(records, &app.key, &record.id)?;
    let sanitizer = Sanitizer::new(request.secrets.values().chain(vault.credentials.values()));
    Ok(steps.into_iter().take(MAX_PENDING_STEPS).map(|step| sanitizer.step(step)).collect())
}

/// Ends an operation in the records, and returns its new record. The caller calls [`announce`] after the commit.
pub(crate) fn record_end(
    records: &mut Records,
    app: &AppState,
    record: &Operation,
    outcome: &OperationOutcome,
    pending: Vec<EngineStep>,
) -> Result<Operation> {
    let result = to_proto::result(outcome, pending);
    let pending = result.pending_steps.iter().map(|step| json!({"op": step.op, "urn": step.urn}));
    let detail = json!({
        "stack": record.stack,
        "kind": record.kind.as_str(),
        "verdict": to_proto::verdict_name(result.verdict()),
        "reports": Vec::from_iter(result.reports.iter().map(|report| &report.code)),
        "changes": result.changes,
        "pending": Vec::from_iter(pending),
    });
    Actor::of_operation(record).record(records, "operation-finished", detail)?;
    let sealed_plan = outcome.plan.as_ref().map(|plan| request::seal_plan(&app.key, &record.id, plan));
    let stored = StoredOutcome { result: result.encode_to_vec(), sealed_plan };
    let finished = now();
    records.finish(record, &stored, finished)?;
    Ok(Operation { phase: Phase::Finished, finished, result: stored.result, ..record.clone() })
}

pub(crate) fn announce(app: &AppState, record: &Operation) {
    let verdict = to_proto::verdict_name(to_proto::operation(record).verdict());
    app.metrics.finished(record, &verdict);
    app.notifier(&record.id).send_replace(());
    let tenant = &record.tenant;
    let kind = record.kind.as_str();
    tracing::info!(tenant, operation = record.id, kind, stack = record.stack, verdict, "an operation finished");
}
