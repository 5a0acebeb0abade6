//! The queue: which operation runs next.
//!
//! The tenant with the fewest operations running goes first, and among equals the tenant that has waited longest. A
//! tenant's own operations go in the order of their submission, except that a recovery goes first. An operation whose
//! stack is busy, or needs a recovery, waits without holding up the others.
//!
//! An operation is **offered** when its turn comes, and counts as running here from then on.

use super::{Operation, OperationKind, Phase, Records, Result, Stack};

const NEXT: &str = "
    WITH busy AS (SELECT tenant, count(*) AS running FROM operations WHERE offered <> 0 GROUP BY tenant)
    SELECT queued.id, queued.tenant, coalesce(busy.running, 0) FROM operations AS queued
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

/// The operation whose turn comes next.
#[derive(Debug, PartialEq, Eq)]
pub struct NextInTurn {
    pub id: String,
    pub tenant: String,
    /// Whether its tenant has an operation running already.
    pub is_tenant_busy: bool,
}

/// How many of a tenant's operations are in a phase.
#[derive(Debug, PartialEq, Eq)]
pub struct PhaseCount {
    pub tenant: String,
    pub phase: Phase,
    pub count: i64,
}

impl OperationKind {
    /// Whether an operation of this kind may run on a stack that needs a recovery.
    pub fn may_run_on_interrupted_stack(self) -> bool {
        matches!(self, OperationKind::Preview | OperationKind::Import | OperationKind::Recover)
    }
}

impl Records<'_> {
    /// `None` if no operation can start.
    pub fn next_in_turn(&mut self) -> Result<Option<NextInTurn>> {
        let next = self.one::<((String, String), i64)>(NEXT, &[])?;
        Ok(next.map(|((id, tenant), running)| NextInTurn { id, tenant, is_tenant_busy: running > 0 }))
    }

    /// Gives an operation its turn. `None` if it has been cancelled meanwhile.
    pub fn offer(&mut self, next: &NextInTurn, now: i64) -> Result<Option<Operation>> {
        self.run(
            "UPDATE tenants SET turn = (SELECT max(turn) + 1 FROM tenants) WHERE name = ?1",
            params![next.tenant],
        )?;
        let sql = "UPDATE operations SET offered = ?2 WHERE id = ?1 AND phase = 'queued'";
        if self.0.execute(sql, params![next.id, now])? == 0 { Ok(None) } else { self.operation(&next.id) }
    }

    /// Whether this tenant has an operation running, while some other tenant has none.
    pub fn is_ahead_of_another(&mut self, tenant: &str) -> Result<bool> {
        let sql = "WITH busy AS (SELECT DISTINCT tenant FROM operations WHERE phase = 'running')
            SELECT count(*) FROM busy
            WHERE tenant = ?1 AND EXISTS (SELECT 1 FROM tenants WHERE name NOT IN (SELECT tenant FROM busy))";
        Ok(self.number(sql, params![tenant])? > 0)
    }

    /// How many operations have been offered, and have no worker yet.
    pub fn open_offers(&mut self) -> Result<i64> {
        self.number("SELECT count(*) FROM operations WHERE offered <> 0 AND phase = 'queued'", &[])
    }

    /// Whether some other tenant waits for a worker, and has nothing running.
    pub fn has_first_offer_of_another(&mut self, tenant: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM operations WHERE offered <> 0 AND phase = 'queued' AND tenant <> ?1
            AND tenant NOT IN (SELECT tenant FROM operations WHERE phase = 'running')";
        Ok(self.number(sql, params![tenant])? > 0)
    }

    /// The unfinished operations that need a worker, and were last offered before a time.
    pub fn old_offers(&mut self, before: i64) -> Result<Vec<Operation>> {
        self.all(&Operation::select("WHERE offered <> 0 AND offered < ?1 AND kind <> 'direct'"), params![before])
    }

    pub fn renew_offers(&mut self, before: i64, now: i64) -> Result<()> {
        self.run("UPDATE operations SET offered = ?2 WHERE offered <> 0 AND offered < ?1", params![before, now])
    }

    pub fn queue_length(&mut self, tenant: &str) -> Result<i64> {
        self.number("SELECT count(*) FROM operations WHERE phase = 'queued' AND tenant = ?1", params![tenant])
    }

    pub fn has_queued(&mut self, stack: &Stack, kind: OperationKind) -> Result<bool> {
        let sql = "SELECT count(*) FROM operations WHERE phase = 'queued' AND tenant = ?1 AND stack = ?2 AND kind = ?3";
        Ok(self.number(sql, params![stack.tenant, stack.name, kind])? > 0)
    }

    pub fn running_count(&mut self, tenant: &str) -> Result<i64> {
        self.number("SELECT count(*) FROM operations WHERE phase = 'running' AND tenant = ?1", params![tenant])
    }

    /// All tenants' running operations and then their queued ones, oldest first.
    pub fn unfinished(&mut self, limit: i64) -> Result<Vec<Operation>> {
        let sql = Operation::select("WHERE phase IN ('queued', 'running') ORDER BY phase DESC, sequence LIMIT ?1");
        self.all(&sql, params![limit])
    }

    /// The number of unfinished operations, by tenant and phase.
    pub fn count_unfinished(&mut self) -> Result<Vec<PhaseCount>> {
        let sql = "SELECT tenant, phase, count(*) FROM operations WHERE phase IN ('queued', 'running')
            GROUP BY tenant, phase ORDER BY tenant, phase";
        let rows = self.all(sql, &[])?;
        Ok(rows.into_iter().map(|((tenant, phase), count)| PhaseCount { tenant, phase, count }).collect())
    }
}
