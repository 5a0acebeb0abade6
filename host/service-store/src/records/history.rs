//! What finished operations were asked to do, and the ups that a stack can roll back to.

use std::collections::BTreeMap;

use super::{Operation, Records, Result};

/// The holder of a kept up's components is this text, and then the up's ID.
pub(super) const KEPT: &str = "kept:";

/// How many of a stack's ups are kept past their retention.
const KEPT_UPS: usize = 10;

impl Records<'_> {
    pub fn add_request(&mut self, operation: &str, sealed: &[u8]) -> Result<()> {
        self.run("INSERT INTO requests VALUES (?1, ?2)", params![operation, sealed])?;
        self.run("UPDATE operations SET size = size + ?2 WHERE id = ?1", params![operation, (sealed.len() as i64)])
    }

    /// `None` for an operation that an earlier release has queued.
    pub fn request(&mut self, operation: &str) -> Result<Option<Vec<u8>>> {
        self.one("SELECT sealed_data FROM requests WHERE operation = ?1", params![operation])
    }

    pub fn operation_of_version(&mut self, tenant: &str, stack: &str, version: i64) -> Result<Option<Operation>> {
        let sql = Operation::select("WHERE tenant = ?1 AND stack = ?2 AND version = ?3 AND version > 0");
        self.one(&sql, params![tenant, stack, version])
    }

    /// Keeps an unfinished up with its components. It takes the place of an earlier up that has the same binding.
    pub fn keep_up(&mut self, up: &Operation, now: i64) -> Result<()> {
        let mut kept = 1;
        for (id, binding) in self.kept_ups(&up.tenant, &up.stack)? {
            if binding == up.binding || kept == KEPT_UPS {
                self.release_up(&up.tenant, &id)?;
            } else {
                kept += 1;
            }
        }
        let components = self.held_components(&up.tenant, &up.id)?;
        self.set_holds(&up.tenant, &format!("{KEPT}{}", up.id), &components, now)?;
        self.run("UPDATE operations SET is_kept = 1 WHERE id = ?1", params![up.id])
    }

    pub(super) fn clear_history(&mut self, tenant: &str, stack: &str) -> Result<()> {
        for (id, _) in self.kept_ups(tenant, stack)? {
            self.release_up(tenant, &id)?;
        }
        self.run("UPDATE operations SET version = 0 WHERE tenant = ?1 AND stack = ?2", params![tenant, stack])?;
        let erase =
            "DELETE FROM requests WHERE operation IN (SELECT id FROM operations WHERE tenant = ?1 AND stack = ?2)";
        self.run(erase, params![tenant, stack])
    }

    /// The ID and the binding of each of a stack's kept ups, newest first.
    fn kept_ups(&mut self, tenant: &str, stack: &str) -> Result<Vec<(String, Vec<u8>)>> {
        let sql = "SELECT id, binding FROM operations WHERE tenant = ?1 AND stack = ?2 AND is_kept = 1 ORDER BY sequence DESC";
        self.all(sql, params![tenant, stack])
    }

    fn release_up(&mut self, tenant: &str, id: &str) -> Result<()> {
        self.set_holds(tenant, &format!("{KEPT}{id}"), &BTreeMap::new(), 0)?;
        self.run("UPDATE operations SET is_kept = 0 WHERE id = ?1", params![id])
    }
}
