//! Writes the audit log. No secret may be among an entry's details.

use serde_json::{Value as Json, json};
use wardian_service_store::{AuditEntry, Error, Operation, Records, Token, now};

/// Who did something, and to what. An empty token is the service itself.
#[derive(Clone, Default)]
pub(crate) struct Actor {
    pub tenant: String,
    pub token: String,
    pub subject: String,
    pub operation: String,
}

impl Actor {
    /// Whatever an operation does is attributed to the token that submitted it.
    pub fn of_operation(operation: &Operation) -> Self {
        Self {
            tenant: operation.tenant.clone(),
            token: operation.token.clone(),
            subject: operation.subject.clone(),
            operation: operation.id.clone(),
        }
    }

    pub fn of_token(token: &Token) -> Self {
        Self {
            tenant: token.tenant.clone(),
            token: token.id.clone(),
            subject: token.subject.clone(),
            operation: String::new(),
        }
    }

    /// Appends an entry within the caller's transaction, so that nothing is done without its entry.
    pub fn record(&self, records: &mut Records, action: &str, detail: Json) -> Result<(), Error> {
        records.append_audit(&[self.entry(action, detail)])
    }

    pub fn step_entry(&self, op: &str, urn: &str, has_failed: bool) -> AuditEntry {
        self.entry("step", json!({"op": op, "urn": urn, "failed": has_failed}))
    }

    pub fn entry(&self, action: &str, detail: Json) -> AuditEntry {
        let Self { tenant, token, subject, operation } = self.clone();
        let action = action.to_owned();
        AuditEntry { sequence: 0, time: now(), tenant, token, subject, action, operation, detail: detail.to_string() }
    }
}
