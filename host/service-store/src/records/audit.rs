//! The audit log. The database refuses to change an entry.
//!
//! A writer adds its entries to a queue. They get their sequence numbers later, under [`Lock::Audit`](crate::Lock), so
//! a reader that has seen a number has seen all before it.

use std::collections::BTreeMap;

use super::storage::{ROW_SIZE, Subject};
use super::{Records, Result};

const BATCH: i64 = 500;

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
        /// Whom a sign-in gave the token to.
        subject: String,
    }
}

/// Which entries to read. A text that is empty lets every entry through.
#[derive(Debug, Clone, Default)]
pub struct AuditFilter {
    pub tenant: String,
    /// These two are sequence numbers.
    pub after: i64,
    pub before: Option<i64>,
    pub action: String,
    /// A token's ID, or a subject.
    pub actor: String,
    pub operation: String,
    pub is_newest_first: bool,
}

const FIELDS: &str = "time, tenant, token, action, operation, detail, subject";

impl Records<'_> {
    /// Queues entries. Their sequence numbers are ignored.
    pub fn append_audit(&mut self, entries: &[AuditEntry]) -> Result<()> {
        let rows = entries.iter().map(|entry| entry.values().into_iter().skip(1).collect());
        self.insert_all(&format!("audit_queue ({FIELDS})"), rows)
    }

    pub fn has_queued_audit(&mut self) -> Result<bool> {
        Ok(self.one::<i64>("SELECT id FROM audit_queue LIMIT 1", &[])?.is_some())
    }

    /// Moves the queued entries into the log. Sequence numbers have no gaps.
    pub fn flush_audit(&mut self) -> Result<()> {
        let take = format!(
            "DELETE FROM audit_queue WHERE id IN (SELECT id FROM audit_queue ORDER BY id LIMIT {BATCH})
             RETURNING id, {FIELDS}"
        );
        loop {
            let mut entries: Vec<AuditEntry> = self.all(&take, &[])?;
            entries.sort_by_key(|entry| entry.sequence);
            for (entry, sequence) in entries.iter_mut().zip(self.last_audit_sequence()? + 1..) {
                entry.sequence = sequence;
            }
            self.insert_all("audit", entries.iter().map(AuditEntry::values))?;
            self.count_audit(&entries, 1)?;
            if entries.len() < BATCH as usize {
                return Ok(());
            }
        }
    }

    pub fn last_audit_sequence(&mut self) -> Result<i64> {
        self.number("SELECT coalesce(max(sequence), 0) FROM audit", &[])
    }

    /// The entries that have their sequence numbers.
    pub fn audit(&mut self, filter: &AuditFilter, limit: i64) -> Result<Vec<AuditEntry>> {
        let AuditFilter { tenant, after, before, action, actor, operation, is_newest_first } = filter;
        let before = before.unwrap_or(i64::MAX);
        // The index on tenants is used only if the condition is this plain.
        let of_tenant = if tenant.is_empty() { "?1 = ''" } else { "tenant = ?1" };
        let order = if *is_newest_first { "DESC" } else { "ASC" };
        let sql = AuditEntry::select(&format!(
            "WHERE {of_tenant} AND sequence > ?2 AND sequence < ?3 AND (?4 = '' OR action = ?4)
                AND (?5 = '' OR token = ?5 OR subject = ?5) AND (?6 = '' OR operation = ?6)
             ORDER BY sequence {order} LIMIT ?7"
        ));
        self.all(&sql, params![tenant, (*after), before, action, actor, operation, limit])
    }

    /// Removes a batch of the oldest entries, if they are from before a time. Returns the last sequence number that is
    /// gone. The newest entry stays, so that numbers are never used again.
    pub fn expire_audit(&mut self, before: i64) -> Result<Option<i64>> {
        let mut oldest = self.audit(&AuditFilter::default(), BATCH)?;
        oldest.pop();
        let expired = &oldest[..oldest.iter().take_while(|entry| entry.time < before).count()];
        let Some(last) = expired.last() else { return Ok(None) };
        self.run("DELETE FROM audit WHERE sequence <= ?1", params![last.sequence])?;
        self.count_audit(expired, -1)?;
        Ok(Some(last.sequence))
    }

    fn count_audit(&mut self, entries: &[AuditEntry], sign: i64) -> Result<()> {
        let mut by_tenant = BTreeMap::<&str, i64>::new();
        for entry in entries {
            *by_tenant.entry(&entry.tenant).or_default() +=
                (entry.detail.len() + entry.subject.len()) as i64 + ROW_SIZE;
        }
        for (tenant, size) in by_tenant {
            self.add_size(tenant, Subject::Audit, sign * size)?;
        }
        Ok(())
    }
}
