//! Stacks.

use std::collections::BTreeMap;

use super::{Records, Result};

record! {
    Stack in "stacks" {
        tenant: String,
        /// `PROJECT/NAME`.
        name: String,
        /// The ID of the interrupted operation while the stack needs a recovery, and otherwise empty.
        interrupted_by: String,
        /// Grows with each operation that may have changed its state.
        revision: i64,
        updated: i64,
        /// The bytes of its state's JSON.
        size: i64,
        /// The version of its state, or 0 if it has never had one.
        version: i64,
        /// How many resources and pending steps its state has.
        resources: i64,
        /// A stack that was only previewed, or was removed, exists for its operations alone.
        is_listed: bool,
        /// The milliseconds between two checks for drift, and when the next is due. Both are 0 if it has no schedule.
        drift_interval: i64,
        drift_due: i64,
        /// The ID of the last check for drift, when it ended, and how many resources differed. A change clears them.
        drift_check: String,
        drift_checked: i64,
        drifted: i64,
    }
}

impl Records<'_> {
    pub fn put_stack(&mut self, stack: &Stack) -> Result<()> {
        let update = "ON CONFLICT (tenant, name) DO UPDATE
            SET interrupted_by = excluded.interrupted_by, revision = excluded.revision, updated = excluded.updated,
                size = excluded.size, version = excluded.version, resources = excluded.resources,
                is_listed = excluded.is_listed, drift_interval = excluded.drift_interval, drift_due = excluded.drift_due,
                drift_check = excluded.drift_check, drift_checked = excluded.drift_checked, drifted = excluded.drifted";
        stack.insert(self, update)
    }

    /// A stack, even one that is not listed.
    pub fn stack(&mut self, tenant: &str, name: &str) -> Result<Option<Stack>> {
        self.one(&Stack::select("WHERE tenant = ?1 AND name = ?2"), params![tenant, name])
    }

    /// Like [`Records::stack`], with a blank record for a stack that has none. That record is not stored.
    pub fn stack_or_new(&mut self, tenant: &str, name: &str) -> Result<Stack> {
        let new = Stack { tenant: tenant.into(), name: name.into(), ..Stack::default() };
        Ok(self.stack(tenant, name)?.unwrap_or(new))
    }

    /// The stacks that are listed.
    pub fn stacks(&mut self, tenant: &str, after: &str, limit: i64) -> Result<Vec<Stack>> {
        let sql = Stack::select("WHERE tenant = ?1 AND name > ?2 AND is_listed = 1 ORDER BY name LIMIT ?3");
        self.all(&sql, params![tenant, after, limit])
    }

    /// The stacks of all tenants whose check for drift is due.
    pub fn stacks_due(&mut self, now: i64, limit: i64) -> Result<Vec<Stack>> {
        let sql = Stack::select("WHERE drift_due <> 0 AND drift_due <= ?1 ORDER BY drift_due LIMIT ?2");
        self.all(&sql, params![now, limit])
    }

    /// Removes all that a stack has, and releases its components. Its operations stay until they expire.
    pub fn remove_stack(&mut self, stack: Stack) -> Result<()> {
        let Stack { tenant, name, revision, .. } = stack;
        for table in ["states", "configurations", "shares"] {
            self.run(&format!("DELETE FROM {table} WHERE tenant = ?1 AND stack = ?2"), params![tenant, name])?;
        }
        self.clear_history(&tenant, &name)?;
        self.set_holds(&tenant, &name, &BTreeMap::new(), 0)?;
        self.put_stack(&Stack { tenant, name, revision: revision + 1, ..Stack::default() })
    }

    /// Removes the rows of a tenant's stacks that are not listed and have no operation left.
    pub fn expire_stacks(&mut self, tenant: &str) -> Result<()> {
        let sql = "DELETE FROM stacks WHERE tenant = ?1 AND is_listed = 0
            AND NOT EXISTS (SELECT 1 FROM operations WHERE tenant = ?1 AND stack = stacks.name)";
        self.run(sql, params![tenant])
    }
}
