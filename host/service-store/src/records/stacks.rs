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
    }
}

impl Records<'_> {
    pub fn put_stack(&mut self, stack: &Stack) -> Result<()> {
        let update = "ON CONFLICT (tenant, name) DO UPDATE
            SET interrupted_by = excluded.interrupted_by, revision = excluded.revision, updated = excluded.updated,
                size = excluded.size, version = excluded.version, resources = excluded.resources,
                is_listed = excluded.is_listed";
        stack.insert(self, update)
    }

    /// A stack, even one that is not listed.
    pub fn stack(&mut self, tenant: &str, name: &str) -> Result<Option<Stack>> {
        self.one(&Stack::select("WHERE tenant = ?1 AND name = ?2"), params![tenant, name])
    }

    /// The stacks that are listed.
    pub fn stacks(&mut self, tenant: &str, after: &str, limit: i64) -> Result<Vec<Stack>> {
        let sql = Stack::select("WHERE tenant = ?1 AND name > ?2 AND is_listed = 1 ORDER BY name LIMIT ?3");
        self.all(&sql, params![tenant, after, limit])
    }

    /// Removes a stack's states, and releases its components. Its operations stay until they expire.
    pub fn remove_stack(&mut self, stack: Stack) -> Result<()> {
        let Stack { tenant, name, revision, .. } = stack;
        self.run("DELETE FROM states WHERE tenant = ?1 AND stack = ?2", params![tenant, name])?;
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
