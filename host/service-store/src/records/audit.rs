//! The audit log. The database refuses to change or remove an entry.

use super::{Records, Result};

record! {
    AuditEntry in "audit" {
        sequence: i64,
        time: i64,
        tenant: String,
        token: String,
        action: String,
        operation: String,
        /// A JSON object.
        detail: String,
    }
}

impl Records<'_> {
    /// Appends an entry, and fills in its sequence number. Sequence numbers have no gaps.
    pub fn append_audit(&mut self, entry: AuditEntry) -> Result<()> {
        let sequence = self.number("SELECT coalesce(max(sequence), 0) + 1 FROM audit", &[])?;
        AuditEntry { sequence, ..entry }.insert(self, "")
    }

    pub fn audit(&mut self, tenant: Option<&str>, after: i64, limit: i64) -> Result<Vec<AuditEntry>> {
        let select =
            |condition| AuditEntry::select(&format!("WHERE sequence > ?1 {condition} ORDER BY sequence LIMIT ?2"));
        match tenant {
            Some(tenant) => self.all(&select("AND tenant = ?3"), params![after, limit, tenant]),
            None => self.all(&select(""), params![after, limit]),
        }
    }
}
