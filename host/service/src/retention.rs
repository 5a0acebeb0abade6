//! Removes what has outlived its retention, and keeps the audit log's queue short.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use wardian_service_store::{Lock, Records, now};

use crate::app_state::AppState;
use crate::audit::Actor;
use crate::error::Result;
use crate::project::remove_unused_contents;

/// How many operations are removed in one transaction, which holds up the tenant's other writers.
const BATCH: i64 = 100;

/// An upload is kept at least this long, since the operation that follows it is in another transaction.
const MIN_UPLOAD_LIFETIME: Duration = Duration::from_secs(3_600);

const MAX_SWEEP_INTERVAL: Duration = Duration::from_secs(600);
const FLUSH_INTERVAL: Duration = Duration::from_secs(2);

/// The time after which an upload is too new to be removed.
pub(crate) fn upload_horizon() -> i64 {
    ago(MIN_UPLOAD_LIFETIME)
}

fn ago(time: Duration) -> i64 {
    now() - time.as_millis() as i64
}

/// For a process that serves the API.
pub(crate) async fn keep_records(app: Arc<AppState>) {
    let shortest = app.config.retention.min(app.config.audit_retention);
    let interval = (shortest / 2).clamp(Duration::from_secs(1), MAX_SWEEP_INTERVAL);
    let flush = async || Ok(app.store.flush_audit().await?);
    tokio::join!(repeat(interval, "old records", || sweep(&app)), repeat(FLUSH_INTERVAL, "the audit log", flush));
}

/// For a process that runs operations.
pub(crate) async fn keep_checkouts(app: Arc<AppState>) {
    repeat(MAX_SWEEP_INTERVAL, "checkouts", || app.checkouts.prune()).await;
}

pub(crate) async fn repeat<F: Future<Output = Result<()>>>(interval: Duration, subject: &str, work: impl Fn() -> F) {
    loop {
        if let Err(error) = work().await {
            tracing::error!(%error, subject, "housekeeping failed");
        }
        tokio::time::sleep(interval).await;
    }
}

async fn sweep(app: &AppState) -> Result<()> {
    for tenant in app.store.read(|records| records.tenants("", i64::MAX)).await? {
        // One tenant's damaged records must not keep the others' from expiring.
        if let Err(error) = sweep_tenant(app, &tenant.name).await {
            tracing::error!(%error, tenant = tenant.name, "old records could not be removed");
        }
    }
    let before = ago(app.config.audit_retention);
    let expire = move |records: &mut Records| {
        let Some(last) = records.expire_audit(before)? else { return Ok(false) };
        Actor::default().record(records, "audit-expired", json!({"through": last})).map(|()| true)
    };
    while app.store.write(Lock::Audit, expire).await? {}
    Ok(())
}

async fn sweep_tenant(app: &AppState, tenant: &str) -> Result<()> {
    let before = ago(app.config.retention);
    loop {
        let tenant = tenant.to_owned();
        let expire = app.store.write(Lock::tenant(&tenant), move |records| -> Result<bool> {
            if records.expire_operations(&tenant, before, BATCH)? == BATCH as u64 {
                return Ok(false);
            }
            records.expire_states(&tenant, before)?;
            records.expire_stacks(&tenant)?;
            records.expire_sign_ins(&tenant, before)?;
            records.expire_components(&tenant, before.min(upload_horizon()))?;
            remove_unused_contents(records, &tenant, upload_horizon()).map(|()| true)
        });
        if expire.await? {
            return Ok(());
        }
    }
}
