//! Tells a tenant's webhooks of drift, of failures, and of previews that await an approval.
//!
//! A message is queued in the transaction that ends its operation, and is delivered at least once.

mod delivery;
mod target;

use serde_json::json;
use wardian_service_operation::random_hex;
use wardian_service_store::{Delivery, Operation, OperationKind, Records, Review, now};

pub(crate) use self::delivery::deliver;
pub(crate) use self::target::Target;
use crate::error::Result;
use crate::proto::{self, Verdict, WebhookEvent};
use crate::{drift, to_proto};

pub(crate) const EVENTS: [WebhookEvent; 3] = [WebhookEvent::Drift, WebhookEvent::Failure, WebhookEvent::Approval];

/// The version of a message's format.
const VERSION: u32 = 1;

pub(crate) fn event_bit(event: WebhookEvent) -> i64 {
    1 << event as i64
}

/// A message has names and counts, and no text that a program or a provider wrote.
pub(crate) fn queue_message(records: &mut Records, ended: &Operation) -> Result<()> {
    let result = to_proto::operation(ended);
    let Some(event) = event_of(ended, &result) else { return Ok(()) };
    let body = json!({
        "version": VERSION,
        "type": to_proto::event_name(event),
        "timestamp": result.finished.unwrap_or_default().to_string(),
        "tenant": ended.tenant,
        "stack": ended.stack,
        "operation": ended.id,
        "kind": ended.kind.as_str(),
        "verdict": to_proto::verdict_name(result.verdict()),
        "changes": result.changes,
        "author": result.author,
        "commit": result.commit,
    });
    for webhook in records.webhooks(&ended.tenant)?.into_iter().filter(|it| it.events & event_bit(event) != 0) {
        // The IDs of a webhook's messages sort by their times.
        let id = format!("message-{:012x}{}", now(), random_hex(6));
        let operation = ended.id.clone();
        records.put_delivery(&Delivery {
            id,
            webhook: webhook.id,
            operation,
            body: body.to_string(),
            attempts: 0,
            due: now(),
        })?;
    }
    Ok(())
}

fn event_of(ended: &Operation, result: &proto::Operation) -> Option<WebhookEvent> {
    match result.verdict() {
        _ if ended.review == Review::Awaited => Some(WebhookEvent::Approval),
        Verdict::Succeeded if ended.kind == OperationKind::Drift && drift::count(result) > 0 => {
            Some(WebhookEvent::Drift)
        }
        Verdict::Succeeded | Verdict::Cancelled => None,
        _ if ended.kind == OperationKind::Preview || result.needs_confirmation => None,
        _ => Some(WebhookEvent::Failure),
    }
}
