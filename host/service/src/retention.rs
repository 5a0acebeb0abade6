//! Removes old operations, with their events and plans, and components that have been unused for as long.

use std::sync::Arc;
use std::time::Duration;

use wardian_service_store::{Error, now};

use crate::app_state::AppState;

/// How many operations are removed in one transaction, which holds up every other writer.
const BATCH: i64 = 100;

/// A component is kept at least this long, since the operation that follows an upload is in another transaction.
const MIN_COMPONENT_LIFETIME: Duration = Duration::from_secs(3_600);

pub(crate) async fn run(app: Arc<AppState>) {
    let interval = (app.config.retention / 2).clamp(Duration::from_secs(1), Duration::from_secs(600));
    loop {
        match sweep(&app).await {
            Ok((0, 0)) => {}
            Ok((operations, components)) => tracing::info!(operations, components, "old records were removed"),
            Err(error) => tracing::error!(%error, "old records could not be removed"),
        }
        tokio::time::sleep(interval).await;
    }
}

async fn sweep(app: &AppState) -> Result<(u64, u64), Error> {
    let ago = |time: Duration| now() - time.as_millis() as i64;
    let before = ago(app.config.retention);
    let mut operations = 0;
    while let removed @ 1.. = app.store.write(move |records| records.expire_operations(before, BATCH)).await? {
        operations += removed;
    }
    let before = before.min(ago(MIN_COMPONENT_LIFETIME));
    let components = app.store.write(move |records| records.expire_components(before)).await?;
    Ok((operations, components))
}
