//! Sends the messages that are due, and tries each again for some hours.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::task::JoinSet;
use wardian_service_store::{Delivery, Lock, Records, Webhook, now};

use super::Target;
use crate::app_state::AppState;
use crate::audit::Actor;
use crate::error::{Result, ServiceError};
use crate::settings::Settings;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
const MAX_AT_ONCE: usize = 256;

/// Each pause is four times the last, from one second, so the ninth attempt comes after six hours.
const MAX_ATTEMPTS: i64 = 9;

/// How long other processes leave a message alone while one is sending it.
const CLAIM_MILLISECONDS: i64 = 60_000;

/// Every API server runs this. It sends one message at a time to each webhook.
pub(crate) async fn deliver(app: Arc<AppState>) {
    let mut attempts = JoinSet::new();
    let mut busy_webhooks = HashMap::new();
    loop {
        let due = app.store.read(|records| records.deliveries_due(now(), 2 * MAX_AT_ONCE as i64)).await;
        if let Err(error) = &due {
            tracing::error!(%error, "the webhooks' messages could not be read");
        }
        for message in due.unwrap_or_default() {
            if attempts.len() < MAX_AT_ONCE && !busy_webhooks.values().any(|busy| *busy == message.webhook) {
                let webhook = message.webhook.clone();
                let task = attempts.spawn(attempt(Arc::clone(&app), message));
                busy_webhooks.insert(task.id(), webhook);
            }
        }
        tokio::select! {
            Some(ended) = attempts.join_next_with_id() => {
                let (id, result) = ended.unwrap_or_else(|panic| (panic.id(), Err(ServiceError::internal(panic))));
                busy_webhooks.remove(&id);
                if let Err(error) = result {
                    tracing::error!(%error, "a webhook's message could not be handled");
                    tokio::time::sleep(POLL_INTERVAL).await;
                }
            }
            () = tokio::time::sleep(POLL_INTERVAL) => {}
        }
    }
}

async fn attempt(app: Arc<AppState>, message: Delivery) -> Result<()> {
    let claimed = message.clone();
    let claim = move |records: &mut Records| -> Result<_> {
        if !records.claim_delivery(&claimed, now() + CLAIM_MILLISECONDS)? {
            return Ok(None);
        }
        let Some(webhook) = records.webhook(&claimed.webhook)? else { return Ok(None) };
        Ok(records.tenant(&webhook.tenant)?.map(|tenant| (webhook, tenant)))
    };
    let Some((webhook, tenant)) = app.store.write(Lock::Rows, claim).await? else { return Ok(()) };
    let settings = Settings::parse(&tenant.settings).map_err(ServiceError::internal)?;
    let result = Target::open(&app.key, &webhook)?.post(&message, &settings, &app.config).await;
    app.store.write(Lock::tenant(&tenant.name), move |records| record(records, &webhook, message, result.err())).await
}

fn record(records: &mut Records, webhook: &Webhook, message: Delivery, error: Option<String>) -> Result<()> {
    if records.webhook(&webhook.id)?.is_none() {
        return Ok(());
    }
    records.set_webhook_error(&webhook.id, error.as_deref().unwrap_or_default())?;
    let attempts = message.attempts + 1;
    if error.is_some() && attempts < MAX_ATTEMPTS {
        let pause = 1000 * 4_i64.pow(message.attempts as u32);
        return Ok(records.put_delivery(&Delivery { due: now() + pause, ..message })?);
    }
    records.remove_delivery(&message.id)?;
    let actor = Actor { tenant: webhook.tenant.clone(), operation: message.operation, ..Actor::default() };
    let action = if error.is_some() { "webhook-failed" } else { "webhook-delivered" };
    Ok(actor.record(records, action, json!({"id": webhook.id, "attempts": attempts, "error": error}))?)
}
