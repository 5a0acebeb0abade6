//! How many bytes a tenant has stored, and what makes way when it needs room.

use super::operations::IS_REMOVABLE;
use super::{Records, Result};

/// The bytes that an audit entry or a file counts for besides its data.
pub(super) const ROW_SIZE: i64 = 128;

/// How many old previews or states are looked at for each statement that removes some.
const BATCH: i64 = 100;

text_enum! {
    /// The kind of data whose bytes a row of the table `sizes` adds up.
    Subject {
        Audit = "audit",
        Contents = "contents",
    }
}

impl Records<'_> {
    /// The bytes of a tenant's components, projects, operations, states, configurations and audit entries.
    pub fn storage(&mut self, tenant: &str) -> Result<i64> {
        let sum = |size: &str, table: &str| format!("(SELECT coalesce(sum({size}), 0) FROM {table} WHERE tenant = ?1)");
        let mut sums = Vec::from(
            ["components", "operations", "states", "configurations", "sizes"].map(|table| sum("size", table)),
        );
        sums.push(sum(&format!("length(detail) + length(subject) + {ROW_SIZE}"), "audit_queue"));
        self.number(&format!("SELECT CAST({} AS BIGINT)", sums.join(" + ")), params![tenant])
    }

    /// Removes the tenant's oldest finished previews and checks for drift, and then its oldest former states, until
    /// `needed` bytes are free. Returns how many are still needed.
    pub fn make_way(&mut self, tenant: &str, mut needed: i64) -> Result<i64> {
        let previews = format!(
            "SELECT id, size FROM operations WHERE tenant = ?1 AND kind IN ('preview', 'drift') AND {IS_REMOVABLE}
             ORDER BY sequence LIMIT {BATCH}"
        );
        while needed > 0
            && let oldest @ [_, ..] = &self.all::<(String, i64)>(&previews, params![tenant])?[..]
        {
            for (id, size) in oldest {
                if needed > 0 {
                    self.run("DELETE FROM operations WHERE id = ?1", params![id])?;
                    needed -= size;
                }
            }
        }
        let oldest_state = "DELETE FROM states WHERE (tenant, stack, version) IN (
            SELECT tenant, stack, version FROM states WHERE tenant = ?1 AND superseded > 0 ORDER BY superseded LIMIT 1)
            RETURNING size";
        while needed > 0
            && let Some(size) = self.one::<i64>(oldest_state, params![tenant])?
        {
            needed -= size;
        }
        Ok(needed)
    }

    pub(super) fn add_size(&mut self, tenant: &str, subject: Subject, growth: i64) -> Result<()> {
        // A removed tenant's audit entries may expire under a new tenant of the same name.
        let sql = "INSERT INTO sizes VALUES (?1, ?2, CASE WHEN ?3 > 0 THEN ?3 ELSE 0 END) ON CONFLICT (tenant, subject)
            DO UPDATE SET size = CASE WHEN sizes.size + ?3 > 0 THEN sizes.size + ?3 ELSE 0 END";
        self.run(sql, params![tenant, subject, growth])
    }
}
