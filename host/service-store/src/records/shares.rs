//! Which other tenants may read a stack's outputs.

use super::{Records, Result, Stack};

impl Records<'_> {
    /// Both tenants must exist.
    pub fn add_share(&mut self, stack: &Stack, reader: &str) -> Result<()> {
        let sql = "INSERT INTO shares VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        self.run(sql, params![stack.tenant, stack.name, reader])
    }

    /// Returns whether the stack was shared with that tenant.
    pub fn remove_share(&mut self, stack: &Stack, reader: &str) -> Result<bool> {
        let sql = "DELETE FROM shares WHERE tenant = ?1 AND stack = ?2 AND reader = ?3";
        Ok(self.0.execute(sql, params![stack.tenant, stack.name, reader])? > 0)
    }

    pub fn readers(&mut self, stack: &Stack) -> Result<Vec<String>> {
        let sql = "SELECT reader FROM shares WHERE tenant = ?1 AND stack = ?2 ORDER BY reader";
        self.all(sql, params![stack.tenant, stack.name])
    }

    /// Another tenant's stack. `None` unless its outputs are shared with `reader`.
    pub fn shared_stack(&mut self, owner: &str, name: &str, reader: &str) -> Result<Option<Stack>> {
        let sql = Stack::select(
            "WHERE tenant = ?1 AND name = ?2
                AND EXISTS (SELECT 1 FROM shares WHERE tenant = ?1 AND stack = ?2 AND reader = ?3)",
        );
        self.one(&sql, params![owner, name, reader])
    }
}
