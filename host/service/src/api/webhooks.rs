//! Adding, listing and removing a tenant's webhooks.

use serde_json::json;
use tonic::{Code, Status};
use url::Url;
use wardian_service_operation::random_hex;
use wardian_service_store::{Webhook, now};

use super::auth::{Caller, Principal};
use super::error::{Result, invalid, not_found, refuse};
use crate::proto::{self, Right};
use crate::to_proto;
use crate::webhooks::{EVENTS, Target, event_bit};

const MAX_WEBHOOKS: usize = 20;
const MAX_URL_BYTES: usize = 4096;

impl Caller {
    pub async fn add_webhook(self, request: proto::AddWebhookRequest) -> Result<proto::AddWebhookResponse> {
        self.require_on_all(&[Right::Manage])?;
        let known = Vec::from_iter(request.events().filter(|event| EVENTS.contains(event)));
        if known.len() != request.events.len() {
            return Err(invalid("a webhook's event must be DRIFT, FAILURE or APPROVAL"));
        }
        let events = if known.is_empty() { EVENTS.into() } else { known };
        // The URL is never quoted, since it may be a secret.
        let url = match Url::parse(request.url.trim()) {
            Ok(url) if matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES => url,
            _ => return Err(invalid(format!("a webhook needs an HTTP or HTTPS URL of at most {MAX_URL_BYTES} bytes"))),
        };
        let target = Target::new(&url, &self.settings).map_err(Status::permission_denied)?;

        let id = format!("webhook-{}", random_hex(6));
        let webhook = Webhook {
            tenant: self.tenant.name.clone(),
            origin: url.origin().ascii_serialization(),
            events: events.iter().fold(0, |bits, event| bits | event_bit(*event)),
            created: now(),
            last_error: String::new(),
            sealed_target: target.seal(&self.app().key, &id),
            id,
        };
        self.write(move |records, caller| {
            if records.webhooks(&webhook.tenant)?.len() >= MAX_WEBHOOKS {
                return refuse(Code::ResourceExhausted, format!("a tenant has at most {MAX_WEBHOOKS} webhooks"));
            }
            caller.require_storage(records, 0)?;
            records.add_webhook(&webhook)?;
            let events = Vec::from_iter(events.into_iter().map(to_proto::event_name));
            caller.actor().record(
                records,
                "webhook-added",
                json!({"id": webhook.id, "origin": webhook.origin, "events": events}),
            )?;
            Ok(proto::AddWebhookResponse { webhook: Some(show(webhook)), secret: target.secret() })
        })
        .await
    }

    pub async fn list_webhooks(self, _: proto::ListWebhooksRequest) -> Result<proto::ListWebhooksResponse> {
        self.require_on_all(&[Right::Manage])?;
        let webhooks = self.read(|records, caller| Ok(records.webhooks(&caller.tenant.name)?)).await?;
        Ok(proto::ListWebhooksResponse { webhooks: webhooks.into_iter().map(show).collect() })
    }

    pub async fn remove_webhook(self, request: proto::RemoveWebhookRequest) -> Result<proto::RemoveWebhookResponse> {
        self.require_on_all(&[Right::Manage])?;
        self.write(move |records, caller| {
            if !records.remove_webhook(&caller.tenant.name, &request.id)? {
                return Err(not_found("webhook", &request.id));
            }
            caller.actor().record(records, "webhook-removed", json!({"id": request.id}))?;
            Ok(proto::RemoveWebhookResponse {})
        })
        .await
    }
}

fn show(Webhook { id, origin, events, created, last_error, .. }: Webhook) -> proto::Webhook {
    let events = EVENTS.into_iter().filter(|event| events & event_bit(*event) != 0).map(Into::into).collect();
    proto::Webhook { id, origin, events, created: to_proto::time(created), last_error }
}
