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
    /// Appends an entry, whose sequence is filled in. Sequences have no gaps.
    pub fn append(&mut self, entry: AuditEntry) -> Result<()> {
        let sequence = self.number("SELECT coalesce(max(sequence), 0) + 1 FROM audit", &[])?;
        AuditEntry { sequence, ..entry }.insert(self, "")
    }

    pub fn audit(&mut self, tenant: Option<&str>, after: i64, most: i64) -> Result<Vec<AuditEntry>> {
        let select = |also| AuditEntry::select(&format!("WHERE sequence > ?1 {also} ORDER BY sequence LIMIT ?2"));
        match tenant {
            Some(tenant) => self.all(&select("AND tenant = ?3"), cells![after, most, tenant]),
            None => self.all(&select(""), cells![after, most]),
        }
    }
}
