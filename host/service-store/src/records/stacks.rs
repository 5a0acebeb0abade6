//! Stacks. Their states are in Pulumi's backend.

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
        /// The bytes of its state.
        size: i64,
    }
}

impl Records<'_> {
    pub fn put_stack(&mut self, stack: &Stack) -> Result<()> {
        let update = "ON CONFLICT (tenant, name) DO UPDATE
            SET interrupted_by = excluded.interrupted_by, revision = excluded.revision, updated = excluded.updated,
                size = excluded.size";
        stack.insert(self, update)
    }

    pub fn stack(&mut self, tenant: &str, name: &str) -> Result<Option<Stack>> {
        self.one(&Stack::select("WHERE tenant = ?1 AND name = ?2"), params![tenant, name])
    }

    pub fn stacks(&mut self, tenant: &str, after: &str, limit: i64) -> Result<Vec<Stack>> {
        let sql = Stack::select("WHERE tenant = ?1 AND name > ?2 ORDER BY name LIMIT ?3");
        self.all(&sql, params![tenant, after, limit])
    }
}
