//! A tenant's webhooks.

use crate::patience::RetryPolicy;
use crate::wire::{AddWebhookRequest, ListWebhooksRequest, RemoveWebhookRequest};
use crate::{AddWebhookResponse, Client, Result, Webhook, WebhookEvent};

/// Webhooks. Adding and removing one are repeated only when rate limited.
impl Client {
    /// Has the service post these events to a URL, or all events if none is given. The secret cannot be read again.
    pub async fn add_webhook(&self, url: &str, events: &[WebhookEvent]) -> Result<AddWebhookResponse> {
        let request = AddWebhookRequest { url: url.to_owned(), events: events.iter().map(|it| *it as i32).collect() };
        let send = |client: Self, request| async move { client.stacks().add_webhook(request).await };
        self.call(RetryPolicy::OnlyIfRefused, request, send).await
    }

    /// Lists the tenant's webhooks by ID.
    pub async fn list_webhooks(&self) -> Result<Vec<Webhook>> {
        let send = |client: Self, request| async move { client.stacks().list_webhooks(request).await };
        Ok(self.call(RetryPolicy::Safe, ListWebhooksRequest {}, send).await?.webhooks)
    }

    /// Removes a webhook, with what has not been delivered to it yet.
    pub async fn remove_webhook(&self, id: &str) -> Result<()> {
        let send = |client: Self, request| async move { client.stacks().remove_webhook(request).await };
        self.call(RetryPolicy::OnlyIfRefused, RemoveWebhookRequest { id: id.to_owned() }, send).await.map(drop)
    }
}
