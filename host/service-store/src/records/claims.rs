//! Which worker has an operation.
//!
//! A **claim** is a name that a worker makes up for one attempt at one operation. A worker may have been frozen for any
//! time, so it checks its claim in each transaction that writes.

use super::{Operation, Records, Result};

const IS_CLAIMED: &str = "id = ?1 AND phase = 'running' AND worker = ?2";

impl Records<'_> {
    /// Starts an operation that has been offered. `None` if it has not been offered, or another worker has started it.
    pub fn claim(&mut self, id: &str, claim: &str, now: i64) -> Result<Option<Operation>> {
        let sql = "UPDATE operations SET phase = 'running', worker = ?2, started = ?3, attempts = attempts + 1,
            revision = (SELECT revision FROM stacks WHERE tenant = operations.tenant AND name = operations.stack)
            WHERE id = ?1 AND phase = 'queued' AND offered <> 0";
        if self.0.execute(sql, params![id, claim, now])? == 0 { Ok(None) } else { self.operation(id) }
    }

    /// Whether the operation still runs under the claim in the given record.
    pub fn is_claimed(&mut self, Operation { id, worker, .. }: &Operation) -> Result<bool> {
        Ok(self.number(&format!("SELECT count(*) FROM operations WHERE {IS_CLAIMED}"), params![id, worker])? > 0)
    }

    /// Like [`Records::is_claimed`], and also locks the operation's row until this transaction ends.
    pub fn lock_claim(&mut self, Operation { id, worker, .. }: &Operation) -> Result<bool> {
        Ok(self.0.execute(&format!("UPDATE operations SET worker = ?2 WHERE {IS_CLAIMED}"), params![id, worker])? > 0)
    }

    /// Replaces the claim in the given record with `claim`. `None` if the operation no longer runs under the old claim.
    pub fn take_over(&mut self, Operation { id, worker, .. }: &Operation, claim: &str) -> Result<Option<Operation>> {
        let sql = format!("UPDATE operations SET worker = ?3 WHERE {IS_CLAIMED}");
        if self.0.execute(&sql, params![id, worker, claim])? == 0 { Ok(None) } else { self.operation(id) }
    }

    /// Gives up the claim in the given record, and returns whether that claim was still valid. The operation stays
    /// offered.
    pub fn requeue(&mut self, Operation { id, worker, .. }: &Operation) -> Result<bool> {
        let sql = format!("UPDATE operations SET phase = 'queued', worker = '', started = 0 WHERE {IS_CLAIMED}");
        Ok(self.0.execute(&sql, params![id, worker])? > 0)
    }
}
