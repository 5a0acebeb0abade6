//! Whose turn it is.
//!
//! The tenant with the fewest operations running goes first, and among equals the one that has waited longest. A tenant's
//! own operations go in the order of their submission, except that a recovery goes first. One whose stack is busy, or
//! needs a recovery, waits without holding up the others.
//!
//! An operation is **offered** when its turn comes, and counts as running here from then on.

use super::{Kind, Operation, Phase, Records, Result};

const NEXT: &str = "
    WITH busy AS (SELECT tenant, count(*) AS running FROM operations WHERE offered <> 0 GROUP BY tenant)
    SELECT queued.id FROM operations AS queued
        JOIN tenants ON tenants.name = queued.tenant
        JOIN stacks ON stacks.tenant = queued.tenant AND stacks.name = queued.stack
        LEFT JOIN busy ON busy.tenant = queued.tenant
    WHERE queued.phase = 'queued'
        AND coalesce(busy.running, 0) < tenants.concurrency
        AND (stacks.interrupted_by = '' OR queued.kind IN ('preview', 'import', 'recover'))
        AND NOT EXISTS (
            SELECT 1 FROM operations WHERE offered <> 0 AND tenant = queued.tenant AND stack = queued.stack)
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
    /// Gives the next operation its turn, if there is one.
    pub fn offer_next(&mut self, now: i64) -> Result<Option<Operation>> {
        let Some(id) = self.one::<String>(NEXT, &[])? else { return Ok(None) };
        self.run("UPDATE operations SET offered = ?2 WHERE id = ?1", cells![id, now])?;
        let sql = "UPDATE tenants SET turn = (SELECT max(turn) + 1 FROM tenants)
            WHERE name = (SELECT tenant FROM operations WHERE id = ?1)";
        self.run(sql, cells![id])?;
        self.operation(&id)
    }

    /// Whether [`Records::offer_next`] would find one. It spares an idle service a write.
    pub fn has_next(&mut self) -> Result<bool> {
        Ok(self.one::<String>(NEXT, &[])?.is_some())
    }

    /// How many operations have their turn, and no worker yet.
    pub fn open_offers(&mut self) -> Result<i64> {
        self.number("SELECT count(*) FROM operations WHERE offered <> 0 AND phase = 'queued'", &[])
    }

    /// The unfinished operations that were last offered before a time.
    pub fn old_offers(&mut self, before: i64) -> Result<Vec<Operation>> {
        self.all(&Operation::select("WHERE offered <> 0 AND offered < ?1"), cells![before])
    }

    pub fn renew_offers(&mut self, before: i64, now: i64) -> Result<()> {
        self.run("UPDATE operations SET offered = ?2 WHERE offered <> 0 AND offered < ?1", cells![before, now])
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
