//! Removes old operations, with their events and plans, and components that nothing has used for as long.

use std::sync::Arc;
use std::time::Duration;

use wardian_service_store::{Error, now};

use crate::hub::Hub;

/// How many operations go in one transaction, which holds up every other writer.
const BATCH: i64 = 100;

/// An upload is followed by its operation at once, but not in the same transaction.
const LEAST_COMPONENT_LIFE: Duration = Duration::from_secs(3_600);

pub(crate) async fn keep(hub: Arc<Hub>) {
    let interval = (hub.config.retention / 2).clamp(Duration::from_secs(1), Duration::from_secs(600));
    loop {
        match sweep(&hub).await {
            Ok((0, 0)) => {}
            Ok((operations, components)) => tracing::info!(operations, components, "old records were removed"),
            Err(error) => tracing::error!(%error, "old records could not be removed"),
        }
        tokio::time::sleep(interval).await;
    }
}

async fn sweep(hub: &Hub) -> Result<(u64, u64), Error> {
    let ago = |time: Duration| now() - time.as_millis() as i64;
    let (before, mut operations) = (ago(hub.config.retention), 0);
    while let removed @ 1.. = hub.store.write(move |records| records.expire_operations(before, BATCH)).await? {
        operations += removed;
    }
    let before = before.min(ago(LEAST_COMPONENT_LIFE));
    Ok((operations, hub.store.write(move |records| records.expire_components(before)).await?))
}
