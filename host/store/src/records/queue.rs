//! Whose turn it is.
//!
//! The tenant with the fewest operations running goes first, and among equals the one that has waited longest. A tenant's
//! own operations go in the order of their submission, except that a recovery goes first. One whose stack is busy, or
//! needs a recovery, waits without holding up the others.

use super::{Kind, Operation, Phase, Records, Result};

const NEXT: &str = "
    WITH busy AS (SELECT tenant, count(*) AS running FROM operations WHERE phase = 'running' GROUP BY tenant)
    SELECT queued.id FROM operations AS queued
        JOIN tenants ON tenants.name = queued.tenant
        JOIN stacks ON stacks.tenant = queued.tenant AND stacks.name = queued.stack
        LEFT JOIN busy ON busy.tenant = queued.tenant
    WHERE queued.phase = 'queued'
        AND coalesce(busy.running, 0) < tenants.concurrency
        AND (stacks.interrupted_by = '' OR queued.kind IN ('preview', 'import', 'recover'))
        AND NOT EXISTS (
            SELECT 1 FROM operations WHERE phase = 'running' AND tenant = queued.tenant AND stack = queued.stack)
    ORDER BY coalesce(busy.running, 0), tenants.turn, queued.kind <> 'recover', queued.sequence
    LIMIT 1";

/// How many of a tenant's operations are in a phase.
#[derive(Debug, PartialEq, Eq)]
pub struct Load {
    pub tenant: String,
    pub phase: Phase,
    pub count: i64,
}

impl Kind {
    /// Whether a stack that needs a recovery takes it.
    pub fn suits_an_interrupted_stack(self) -> bool {
        matches!(self, Kind::Preview | Kind::Import | Kind::Recover)
    }
}

impl Records<'_> {
    /// Marks the operation whose turn it is as running, if there is one.
    pub fn start_next(&mut self, worker: &str, now: i64) -> Result<Option<Operation>> {
        let Some(id) = self.one::<String>(NEXT, &[])? else { return Ok(None) };
        let sql = "UPDATE operations SET phase = 'running', worker = ?2, started = ?3,
            revision = (SELECT revision FROM stacks WHERE tenant = operations.tenant AND name = operations.stack)
            WHERE id = ?1";
        self.run(sql, cells![id, worker, now])?;
        let sql = "UPDATE tenants SET turn = (SELECT max(turn) + 1 FROM tenants)
            WHERE name = (SELECT tenant FROM operations WHERE id = ?1)";
        self.run(sql, cells![id])?;
        self.operation(&id)
    }

    /// Whether [`Records::start_next`] would find one. It spares an idle service a write.
    pub fn has_next(&mut self) -> Result<bool> {
        Ok(self.one::<String>(NEXT, &[])?.is_some())
    }

    pub fn queue_length(&mut self, tenant: &str) -> Result<i64> {
        self.number("SELECT count(*) FROM operations WHERE phase = 'queued' AND tenant = ?1", cells![tenant])
    }

    /// The unfinished operations of each tenant that has any.
    pub fn loads(&mut self) -> Result<Vec<Load>> {
        let sql = "SELECT tenant, phase, count(*) FROM operations WHERE phase IN ('queued', 'running')
            GROUP BY tenant, phase ORDER BY tenant, phase";
        Ok(self.all(sql, &[])?.into_iter().map(|((tenant, phase), count)| Load { tenant, phase, count }).collect())
    }
}
