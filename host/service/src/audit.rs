//! Writes the audit log. No secret may be among an entry's details.

use serde_json::Value as Json;
use wardian_service_store::{AuditEntry, Error, Operation, Records, Token, now};

/// Who did something, and to what. An empty token is the service itself.
#[derive(Clone, Default)]
pub(crate) struct Actor {
    pub tenant: String,
    pub token: String,
    pub operation: String,
}

impl Actor {
    /// Whatever an operation does is put down to the token that submitted it.
    pub fn of(operation: &Operation) -> Self {
        Self { tenant: operation.tenant.clone(), token: operation.token.clone(), operation: operation.id.clone() }
    }

    pub fn bearing(token: &Token) -> Self {
        Self { tenant: token.tenant.clone(), token: token.id.clone(), operation: String::new() }
    }

    /// The entry is part of the transaction, so nothing is done without its entry.
    pub fn did(&self, records: &mut Records, action: &str, detail: Json) -> Result<(), Error> {
        let Self { tenant, token, operation } = self.clone();
        let (action, detail) = (action.to_owned(), detail.to_string());
        records.append(AuditEntry { sequence: 0, time: now(), tenant, token, action, operation, detail })
    }
}
