//! Stacks' states, with their former versions, and the journals of running operations. This crate reads neither.

use super::{Operation, Records, Result, Stack};

record! {
    /// One version of a stack's state.
    StateVersion in "states" {
        tenant: String,
        stack: String,
        version: i64,
        /// The operation that left it.
        operation: String,
        /// When the next version was written, or 0.
        superseded: i64,
        size: i64,
        data: Vec<u8>,
    }
}

impl Records<'_> {
    pub fn state(&mut self, tenant: &str, stack: &str, version: i64) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT data FROM states WHERE tenant = ?1 AND stack = ?2 AND version = ?3";
        self.one(sql, params![tenant, stack, version])
    }

    pub fn has_state(&mut self, stack: &Stack) -> Result<bool> {
        let sql = "SELECT count(*) FROM states WHERE tenant = ?1 AND stack = ?2";
        Ok(self.number(sql, params![stack.tenant, stack.name])? > 0)
    }

    /// Adds the version that `stack` has as its current one, and stores `stack` too.
    pub fn add_state(&mut self, stack: &Stack, operation: &str, data: Vec<u8>, now: i64) -> Result<()> {
        let Stack { tenant, name, version, .. } = stack.clone();
        self.put_stack(stack)?;
        let supersede = "UPDATE states SET superseded = ?4 WHERE tenant = ?1 AND stack = ?2 AND version = ?3";
        self.run(supersede, params![tenant, name, (version - 1), now])?;
        self.run("UPDATE operations SET version = ?2 WHERE id = ?1", params![operation, version])?;
        let size = data.len() as i64;
        StateVersion { tenant, stack: name, version, operation: operation.into(), superseded: 0, size, data }
            .insert(self, "")
    }

    /// Removes a tenant's states that were superseded before a time. Returns how many.
    pub fn expire_states(&mut self, tenant: &str, before: i64) -> Result<u64> {
        let sql = "DELETE FROM states WHERE tenant = ?1 AND superseded > 0 AND superseded < ?2";
        self.0.execute(sql, params![tenant, before])
    }

    /// Adds a batch to an operation's journal. Returns `false` if that place has its batch already.
    pub fn add_to_journal(&mut self, operation: &str, place: i64, data: &[u8]) -> Result<bool> {
        let sql = "INSERT INTO journals VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        Ok(self.0.execute(sql, params![operation, place, data])? > 0)
    }

    /// The journal of the operation that is running on a stack, in order. It is empty if none is.
    pub fn journal(&mut self, stack: &Stack) -> Result<Vec<Vec<u8>>> {
        let sql = "SELECT data FROM journals WHERE operation =
            (SELECT id FROM operations WHERE offered <> 0 AND tenant = ?1 AND stack = ?2) ORDER BY place";
        self.all(sql, params![stack.tenant, stack.name])
    }

    /// Removes an operation's journal, and returns how many batches it had.
    pub fn remove_journal(&mut self, operation: &Operation) -> Result<u64> {
        self.0.execute("DELETE FROM journals WHERE operation = ?1", params![operation.id])
    }
}
