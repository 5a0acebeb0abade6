//! Webhooks, and the messages that wait for them.

use super::{Records, Result};

record! {
    Webhook in "webhooks" {
        id: String,
        tenant: String,
        /// The scheme, host and port of its URL.
        origin: String,
        /// A bit for each event.
        events: i64,
        created: i64,
        last_error: String,
        sealed_target: Vec<u8>,
    }
}

record! {
    Delivery in "deliveries" {
        id: String,
        webhook: String,
        /// The ID of the operation that it tells of.
        operation: String,
        body: String,
        attempts: i64,
        due: i64,
    }
}

impl Records<'_> {
    pub fn add_webhook(&mut self, webhook: &Webhook) -> Result<()> {
        webhook.insert(self, "")
    }

    /// Any tenant's webhook.
    pub fn webhook(&mut self, id: &str) -> Result<Option<Webhook>> {
        self.one(&Webhook::select("WHERE id = ?1"), params![id])
    }

    pub fn webhooks(&mut self, tenant: &str) -> Result<Vec<Webhook>> {
        self.all(&Webhook::select("WHERE tenant = ?1 ORDER BY id"), params![tenant])
    }

    /// Returns whether the tenant had it.
    pub fn remove_webhook(&mut self, tenant: &str, id: &str) -> Result<bool> {
        Ok(self.0.execute("DELETE FROM webhooks WHERE tenant = ?1 AND id = ?2", params![tenant, id])? > 0)
    }

    pub fn set_webhook_error(&mut self, id: &str, error: &str) -> Result<()> {
        self.run("UPDATE webhooks SET last_error = ?2 WHERE id = ?1", params![id, error])
    }

    /// Adds a delivery, or changes when it is due.
    pub fn put_delivery(&mut self, delivery: &Delivery) -> Result<()> {
        delivery.insert(self, "ON CONFLICT (id) DO UPDATE SET due = excluded.due")
    }

    /// For each webhook, one delivery that is due. So a webhook that is slow holds up no other.
    pub fn deliveries_due(&mut self, now: i64, limit: i64) -> Result<Vec<Delivery>> {
        let sql = Delivery::select(
            "WHERE id IN (SELECT min(id) FROM deliveries WHERE due <= ?1 GROUP BY webhook) ORDER BY due LIMIT ?2",
        );
        self.all(&sql, params![now, limit])
    }

    /// Counts an attempt, and holds off any other until a time. Returns `false` if another process was first.
    pub fn claim_delivery(&mut self, delivery: &Delivery, until: i64) -> Result<bool> {
        let sql = "UPDATE deliveries SET attempts = attempts + 1, due = ?3 WHERE id = ?1 AND attempts = ?2";
        Ok(self.0.execute(sql, params![delivery.id, delivery.attempts, until])? > 0)
    }

    pub fn remove_delivery(&mut self, id: &str) -> Result<()> {
        self.run("DELETE FROM deliveries WHERE id = ?1", params![id])
    }
}
