//! Ends the operations whose engine is someone's own CLI.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use wardian_checkpoint::FinishedStep;
use wardian_service_operation::{OperationOutcome, OperationVerdict, Sanitizer};
use wardian_service_store::{Operation, Records, now};

use crate::app_state::AppState;
use crate::audit::Actor;
use crate::error::Result;
use crate::retention::repeat;
use crate::work::finish;

const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub(crate) async fn end(
    app: &Arc<AppState>,
    update: &Operation,
    verdict: OperationVerdict,
    message: &str,
) -> Result<()> {
    finish::end_running(app, update, Arc::new(OperationOutcome::bare(verdict, message)), true).await
}

/// Ends an update without its CLI, which can write nothing afterwards. One that has written nothing needs no recovery.
pub(crate) async fn cut_off(app: &Arc<AppState>, update: &Operation, message: &str) -> Result<()> {
    let id = update.id.clone();
    let lease = app.store.read(move |records| records.direct_update(&id)).await?;
    let has_journal = lease.is_some_and(|lease| lease.batches > 0);
    let verdict = if has_journal { OperationVerdict::Interrupted } else { OperationVerdict::Cancelled };
    end(app, update, verdict, message).await
}

/// Ends the updates whose leases have run out. Every API server runs this.
pub(crate) async fn end_lapsed(app: Arc<AppState>) {
    let sweep = async || {
        for update in app.store.read(|records| records.lapsed_direct_updates(now())).await? {
            cut_off(&app, &update, "its CLI died, or stopped answering").await?;
        }
        Ok(())
    };
    repeat(POLL_INTERVAL, "the leases of direct updates", sweep).await;
}

/// Audits the steps in an update's journal, and counts them by their `op`.
pub(crate) fn record_steps(
    records: &mut Records,
    update: &Operation,
    steps: Vec<FinishedStep>,
    sanitizer: &Sanitizer,
) -> Result<BTreeMap<String, u32>> {
    let actor = Actor::of_operation(update);
    let mut changes = BTreeMap::new();
    let mut entries = Vec::new();
    for step in steps.into_iter().map(|step| sanitizer.finished_step(step)) {
        entries.push(actor.step_entry(&step.op, &step.urn, step.has_failed));
        match step.op.as_str() {
            _ if step.has_failed => {}
            "delete-replaced" => {}
            "create-replacement" => *changes.entry("replace".into()).or_default() += 1,
            _ => *changes.entry(step.op).or_default() += 1,
        }
    }
    records.append_audit(&entries)?;
    Ok(changes)
}
