//! The configuration that a stack remembers.

use super::storage::ROW_SIZE;
use super::{Records, Result};

impl Records<'_> {
    pub fn configuration(&mut self, tenant: &str, stack: &str) -> Result<Option<Vec<u8>>> {
        self.one("SELECT sealed_data FROM configurations WHERE tenant = ?1 AND stack = ?2", params![tenant, stack])
    }

    /// The stack must exist.
    pub fn put_configuration(&mut self, tenant: &str, stack: &str, sealed: &[u8]) -> Result<()> {
        let sql = "INSERT INTO configurations VALUES (?1, ?2, ?3, ?4) ON CONFLICT (tenant, stack)
            DO UPDATE SET size = excluded.size, sealed_data = excluded.sealed_data";
        self.run(sql, params![tenant, stack, (sealed.len() as i64 + ROW_SIZE), sealed])
    }
}
