//! Records how an operation ended, and what that leaves of its stack.

use std::sync::Arc;

use prost::Message;
use serde_json::json;
use wardian_checkpoint::FinishedStep;
use wardian_service_operation::{EngineStep, OperationOutcome, OperationVerdict, Sanitizer};
use wardian_service_store::{Lock, Operation, OperationKind, Records, Review, Stack, StoredOutcome, now};

use crate::app_state::AppState;
use crate::audit::Actor;
use crate::error::{Result, ServiceError, run_blocking};
use crate::request::{self, OperationRequest};
use crate::role::ComponentRole;
use crate::state::{self, NewState, StoredState, stack_of};
use crate::vault::Vault;
use crate::{approval, direct, drift, to_proto, wait_graph, webhooks};

/// The most pending steps that an operation's result lists. Any further ones are only in the state.
const MAX_PENDING_STEPS: usize = 1000;

/// What an engine has left of its stack.
#[derive(Default)]
struct StateAfterEngine {
    /// The state with the journal replayed. `None` if the engine wrote no journal.
    new: Option<NewState>,
    journal_batches: usize,
    steps: Vec<FinishedStep>,
    pending: Vec<EngineStep>,
    /// Whether the state cannot be read. Its journal is then kept.
    is_unreadable: bool,
}

/// Ends an operation whose worker is gone. `record` must have the caller's claim.
pub(crate) async fn interrupt(app: &Arc<AppState>, record: &Operation, message: &str) -> Result<()> {
    end_running(app, record, Arc::new(OperationOutcome::bare(OperationVerdict::Interrupted, message)), true).await
}

/// Ends a running operation, unless another worker has taken it over. Its journal becomes the stack's next state in the
/// same transaction. `engine_started` says whether an engine may have been started.
pub(crate) async fn end_running(
    app: &Arc<AppState>,
    record: &Operation,
    outcome: Arc<OperationOutcome>,
    engine_started: bool,
) -> Result<()> {
    let mut state = None;
    if engine_started && !record.kind.is_read_only() {
        state = Some(replay_journal(app, record).await?);
    }
    let lock = Lock::tenant(&record.tenant);
    let owned_app = Arc::clone(app);
    let record = record.clone();
    let write = move |records: &mut Records| -> Result<_> {
        if !records.lock_claim(&record)? {
            tracing::warn!(operation = record.id, "an operation was taken over, and its end here does not count");
            return Ok(None);
        }
        let mut pending = Vec::new();
        let mut outcome = outcome;
        if let Some(mut state) = state {
            update_stack(records, &record, outcome.verdict, &mut state)?;
            let is_direct = record.kind == OperationKind::Direct;
            if is_direct || !state.pending.is_empty() {
                let sanitizer = sanitizer_of(records, &owned_app, &record)?;
                pending.extend(state.pending.into_iter().take(MAX_PENDING_STEPS).map(|step| sanitizer.step(step)));
                if is_direct {
                    let changes = direct::record_steps(records, &record, state.steps, &sanitizer)?;
                    outcome = Arc::new(OperationOutcome {
                        changes,
                        ..OperationOutcome::bare(outcome.verdict, &outcome.message)
                    });
                }
            }
        }
        record_end(records, &owned_app, &record, &outcome, pending).map(Some)
    };
    if let Some(ended) = app.store.write(lock, write).await? {
        announce(app, &ended);
    }
    Ok(())
}

async fn replay_journal(app: &AppState, record: &Operation) -> Result<StateAfterEngine> {
    let owned = record.clone();
    let read = app.store.read(move |records| {
        let stack = stack_of(records, &owned)?;
        StoredState::current(records, &stack)
    });
    let replay = async {
        let stored = read.await?;
        run_blocking(move || {
            let journal_batches = stored.journal_batches();
            let (state, steps) = stored.replay()?;
            let new = if journal_batches > 0 { Some(NewState::of(&state)) } else { None };
            Ok(StateAfterEngine {
                new,
                journal_batches,
                steps,
                pending: state::pending_steps(&state),
                is_unreadable: false,
            })
        })
        .await
    };
    match replay.await {
        Err(error @ (ServiceError::StateMissing { .. } | ServiceError::StateDamaged | ServiceError::BadState(_))) => {
            tracing::error!(%error, operation = record.id, "an operation has left a state that cannot be read");
            Ok(StateAfterEngine { is_unreadable: true, ..StateAfterEngine::default() })
        }
        replayed => replayed,
    }
}

fn update_stack(
    records: &mut Records,
    record: &Operation,
    verdict: OperationVerdict,
    state: &mut StateAfterEngine,
) -> Result<()> {
    if !state.is_unreadable && records.remove_journal(record)? != state.journal_batches as u64 {
        return Err(ServiceError::internal("a journal has grown since it was replayed"));
    }
    // An up that was refused before its first step has left everything as it was, so approvals stay valid.
    if verdict == OperationVerdict::Denied && state.new.is_none() {
        return Ok(());
    }
    let stack = stack_of(records, record)?;
    let mut stack = Stack { drift_check: String::new(), drift_checked: 0, drifted: 0, ..stack };
    let needs_recovery = verdict == OperationVerdict::Interrupted || state.is_unreadable || !state.pending.is_empty();
    if needs_recovery && stack.interrupted_by.is_empty() {
        stack.interrupted_by = record.id.clone();
    } else if verdict == OperationVerdict::Succeeded && !needs_recovery {
        stack.interrupted_by.clear();
    }
    stack.revision += 1;
    stack.updated = now();
    match state.new.take() {
        Some(new) => _ = new.store(records, stack, &record.id)?,
        None => records.put_stack(&stack)?,
    }
    let is_whole = verdict == OperationVerdict::Succeeded && !to_proto::operation(record).is_partial();
    if is_whole && record.kind == OperationKind::Up {
        records.keep_up(record, now())?;
    }
    update_holds(records, record, is_whole)
}

/// A later destroy needs the providers of whatever may be in the state, and the files that those may read. `is_whole`
/// says that the operation has succeeded, and has left out no resource.
fn update_holds(records: &mut Records, record: &Operation, is_whole: bool) -> Result<()> {
    let mut holds = match record.kind {
        OperationKind::Up | OperationKind::Destroy if is_whole => Default::default(),
        _ => records.held_components(&record.tenant, &record.stack)?,
    };
    if record.kind == OperationKind::Up {
        let used = records.held_components(&record.tenant, &record.id)?;
        holds.extend(used.into_iter().filter(|(role, _)| ComponentRole::is_provider(role)));
        if records.component(&record.tenant, &record.component)?.is_some_and(|program| program.is_project) {
            holds.insert(ComponentRole::Files.to_string(), record.component.clone());
        }
    }
    Ok(records.set_holds(&record.tenant, &record.stack, &holds, now())?)
}

/// For the steps in a state or a journal, since a resource may be named after a secret.
fn sanitizer_of(records: &mut Records, app: &AppState, record: &Operation) -> Result<Sanitizer> {
    let tenant = records.tenant(&record.tenant)?.ok_or_else(|| ServiceError::internal("an operation has no tenant"))?;
    let vault = Vault::open(&app.key, &tenant)?;
    let request = OperationRequest::read(records, &app.key, &record.id)?;
    let credentials = vault.credentials.values().chain(vault.credential_files.values());
    Ok(Sanitizer::new(request.configuration.secrets.values().chain(credentials)))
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
    let mut sealed_plan = outcome.plan.as_ref().map(|plan| request::seal_plan(&app.key, &record.id, plan));
    if result.needs_confirmation {
        let mut urns = OperationRequest::read(records, &app.key, &record.id)?.removable.unwrap_or_default();
        urns.extend(outcome.unconfirmed.iter().cloned());
        sealed_plan = Some(request::seal_removals(&app.key, &record.id, &urns));
    }
    let stored = StoredOutcome { result: result.encode_to_vec(), sealed_plan };
    records.finish(record, &stored, now())?;
    if outcome.verdict != OperationVerdict::Succeeded && !outcome.graph.vertices.is_empty() {
        records.add_wait_graph(&record.id, &wait_graph::to_keep(&outcome.graph).encode_to_vec())?;
    }
    if approval::is_awaited(records, record, &result)? {
        records.set_review(&record.id, Review::Awaited, "")?;
    }
    let ended = records.operation(&record.id)?.ok_or_else(|| ServiceError::internal("an operation is gone"))?;
    drift::note_result(records, &ended)?;
    webhooks::queue_message(records, &ended)?;
    Ok(ended)
}

pub(crate) fn announce(app: &AppState, record: &Operation) {
    let verdict = to_proto::verdict_name(to_proto::operation(record).verdict());
    app.metrics.finished(record, &verdict);
    app.notifier(&record.id).send_replace(());
    let tenant = &record.tenant;
    let kind = record.kind.as_str();
    tracing::info!(tenant, operation = record.id, kind, stack = record.stack, verdict, "an operation finished");
}
