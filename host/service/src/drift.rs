//! Checks stacks for drift on their schedules, and keeps what the last check of each has found.

use std::sync::Arc;
use std::time::Duration;

use prost::Message;
use serde_json::json;
use wardian_service_operation::{DRIFT, GONE, random_hex};
use wardian_service_store::{Lock, Operation, OperationKind, Records, Stack, now};

use crate::app_state::AppState;
use crate::audit::Actor;
use crate::error::Result;
use crate::request::OperationRequest;
use crate::retention::repeat;
use crate::settings::Settings;
use crate::state::stack_of;
use crate::work::Dispatch;
use crate::{proto, to_proto};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
const BATCH: i64 = 100;

/// How soon a check is tried again if its tenant has no room for it.
const RETRY_MILLISECONDS: i64 = 60_000;

/// How many resources a check has found changed or gone.
pub(crate) fn count(check: &proto::Operation) -> u32 {
    [DRIFT, GONE].iter().filter_map(|op| check.changes.get(*op)).sum()
}

/// Notes the result of a check of a whole stack.
pub(crate) fn note_result(records: &mut Records, ended: &Operation) -> Result<()> {
    let result = to_proto::operation(ended);
    if ended.kind != OperationKind::Drift || result.verdict() != proto::Verdict::Succeeded || result.is_partial() {
        return Ok(());
    }
    let stack = stack_of(records, ended)?;
    let drifted = count(&result).into();
    Ok(records.put_stack(&Stack { drift_check: ended.id.clone(), drift_checked: ended.finished, drifted, ..stack })?)
}

/// Every API server runs this. A check is queued in the transaction that sets the next one's time, and so only once.
pub(crate) async fn keep_schedules(app: Arc<AppState>, dispatch: Arc<dyn Dispatch>) {
    let queue_due = async || {
        if app.draining.is_cancelled() || app.require_disk_space().is_err() {
            return Ok(());
        }
        for due in app.store.read(|records| records.stacks_due(now(), BATCH)).await? {
            let owned_app = Arc::clone(&app);
            app.store.write(Lock::tenant(&due.tenant), move |records| queue_check(records, &owned_app, &due)).await?;
            dispatch.queued();
        }
        Ok(())
    };
    repeat(POLL_INTERVAL, "the schedules of checks for drift", queue_due).await;
}

fn queue_check(records: &mut Records, app: &AppState, due: &Stack) -> Result<()> {
    let Some(stack) = records.stack(&due.tenant, &due.name)?.filter(|stack| stack.drift_due == due.drift_due) else {
        return Ok(());
    };
    let can_be_checked = stack.resources > 0 && stack.interrupted_by.is_empty();
    let is_needed = can_be_checked && !records.has_queued(&stack, OperationKind::Drift)?;
    if is_needed && !has_room(records, &stack.tenant)? {
        return Ok(records.put_stack(&Stack { drift_due: now() + RETRY_MILLISECONDS, ..stack })?);
    }
    records.put_stack(&Stack { drift_due: now() + stack.drift_interval, ..stack.clone() })?;
    if !is_needed {
        return Ok(());
    }
    let check = Operation {
        id: format!("op-{}", random_hex(10)),
        tenant: stack.tenant,
        stack: stack.name,
        kind: OperationKind::Drift,
        action: OperationKind::Refresh,
        submitted: now(),
        details: proto::Operation { author: "the schedule".into(), ..Default::default() }.encode_to_vec(),
        ..Operation::default()
    };
    let sealed = OperationRequest::default().seal(&app.key, &check.id);
    let check = records.add_operation(check, &sealed)?;
    let detail = json!({"stack": check.stack, "kind": check.kind.as_str(), "scheduled": true});
    Ok(Actor::of_operation(&check).record(records, "operation-submitted", detail)?)
}

/// Scheduled checks take at most half of a tenant's queue, so that they never keep its own operations out.
fn has_room(records: &mut Records, tenant: &str) -> Result<bool> {
    let quotas = Settings::of_tenant(records, tenant)?.quotas;
    if records.queue_length(tenant)? >= quotas.queue.div_ceil(2).into() {
        return Ok(false);
    }
    let excess = records.storage(tenant)? - i64::try_from(quotas.storage).unwrap_or(i64::MAX);
    Ok(excess <= 0 || records.make_way(tenant, excess)? <= 0)
}
