//! Operations, from their submission to their end.

use std::collections::BTreeMap;

use super::{Records, Result};

/// What an operation counts for besides its data, so that empty ones reach a quota too.
const LEAST_SIZE: i64 = 1024;

words! {
    Kind {
        Preview = "preview",
        Up = "up",
        Refresh = "refresh",
        Destroy = "destroy",
        Import = "import",
        Recover = "recover",
    }
}

words! {
    Phase {
        Queued = "queued",
        Running = "running",
        Finished = "finished",
    }
}

words! {
    /// How firmly an operation has been asked to stop.
    Stop {
        No = "no",
        Gently = "gently",
        AtOnce = "at-once",
    }
}

record! {
    /// A time that has not come is 0.
    Operation in "operations" {
        id: String,
        /// Orders all operations by their submission.
        sequence: i64,
        tenant: String,
        stack: String,
        kind: Kind,
        phase: Phase,
        component: String,
        token: String,
        idempotency_key: String,
        fingerprint: Vec<u8>,
        binding: Vec<u8>,
        approved_preview: String,
        /// Its stack's, when it started.
        revision: i64,
        submitted: i64,
        started: i64,
        finished: i64,
        stop: Stop,
        /// The claim under which it runs, or ran.
        worker: String,
        /// How many events it has.
        events: i64,
        size: i64,
        result: Vec<u8>,
        /// Set from when it is given its turn until it ends.
        offered: i64,
        attempts: i64,
    }
}

/// What is kept of a finished operation.
#[derive(Debug, Default)]
pub struct Ending {
    pub result: Vec<u8>,
    /// Takes the place of its request.
    pub sealed_plan: Option<Vec<u8>>,
}

/// Which of a tenant's operations to list.
#[derive(Debug, Default)]
pub struct Filter {
    pub stack: Option<String>,
    pub phase: Option<Phase>,
}

impl Records<'_> {
    /// Queues an operation, whose stack must exist. Its sequence and its size are filled in.
    pub fn add_operation(&mut self, operation: Operation, sealed_request: &[u8]) -> Result<Operation> {
        let sequence = self.number("SELECT coalesce(max(sequence), 0) + 1 FROM operations", &[])?;
        let operation = Operation { sequence, size: LEAST_SIZE + sealed_request.len() as i64, ..operation };
        operation.insert(self, "")?;
        self.attach(&operation.id, sealed_request)?;
        Ok(operation)
    }

    /// Any tenant's operation. A request's own goes through [`Records::tenants_operation`].
    pub fn operation(&mut self, id: &str) -> Result<Option<Operation>> {
        self.one(&Operation::select("WHERE id = ?1"), cells![id])
    }

    pub fn tenants_operation(&mut self, tenant: &str, id: &str) -> Result<Option<Operation>> {
        Ok(self.operation(id)?.filter(|operation| operation.tenant == tenant))
    }

    pub fn operation_by_key(&mut self, tenant: &str, key: &str) -> Result<Option<Operation>> {
        let sql = Operation::select("WHERE tenant = ?1 AND idempotency_key = ?2 AND idempotency_key <> ''");
        self.one(&sql, cells![tenant, key])
    }

    /// Newest first, from below the sequence `before`.
    pub fn operations(&mut self, tenant: &str, filter: &Filter, before: i64, most: i64) -> Result<Vec<Operation>> {
        let (stack, phase) = (filter.stack.as_deref().unwrap_or_default(), filter.phase.map_or("", Phase::word));
        let sql = Operation::select(
            "WHERE tenant = ?1 AND (?2 = '' OR stack = ?2) AND (?3 = '' OR phase = ?3) AND sequence < ?4
             ORDER BY sequence DESC LIMIT ?5",
        );
        self.all(&sql, cells![tenant, stack, phase, before, most])
    }

    /// Those of all tenants, oldest first.
    pub fn operations_in(&mut self, phase: Phase) -> Result<Vec<Operation>> {
        self.all(&Operation::select("WHERE phase = ?1 ORDER BY sequence"), cells![phase])
    }

    /// An unfinished operation's sealed request, or a finished preview's sealed plan.
    pub fn attachment(&mut self, id: &str) -> Result<Option<Vec<u8>>> {
        self.one("SELECT sealed_data FROM attachments WHERE operation = ?1", cells![id])
    }

    pub fn ask_to_stop(&mut self, id: &str, stop: Stop) -> Result<()> {
        self.run("UPDATE operations SET stop = ?2 WHERE id = ?1", cells![id, stop])
    }

    /// Ends an operation, erases its request and lets go of its components.
    pub fn finish(&mut self, operation: &Operation, ending: &Ending, now: i64) -> Result<()> {
        let Operation { id, tenant, .. } = operation;
        let erased = self
            .number("SELECT CAST(length(sealed_data) AS BIGINT) FROM attachments WHERE operation = ?1", cells![id])?;
        self.run("DELETE FROM attachments WHERE operation = ?1", cells![id])?;
        ending.sealed_plan.iter().try_for_each(|plan| self.attach(id, plan))?;
        let growth = (ending.result.len() + ending.sealed_plan.as_ref().map_or(0, Vec::len)) as i64 - erased;
        self.hold(tenant, id, &BTreeMap::new(), now)?;
        self.run(
            "UPDATE operations SET phase = 'finished', offered = 0, finished = ?2, result = ?3, size = size + ?4
             WHERE id = ?1",
            cells![id, now, ending.result, growth],
        )
    }

    /// Removes up to `most` of those that finished before a time, but none that a stack's recovery is about.
    pub fn expire_operations(&mut self, before: i64, most: i64) -> Result<u64> {
        let sql = "DELETE FROM operations WHERE id IN (
            SELECT id FROM operations WHERE phase = 'finished' AND finished < ?1
                AND id NOT IN (SELECT interrupted_by FROM stacks)
                AND id NOT IN (SELECT approved_preview FROM operations WHERE phase IN ('queued', 'running'))
            LIMIT ?2)";
        self.0.execute(sql, cells![before, most])
    }

    fn attach(&mut self, id: &str, sealed: &[u8]) -> Result<()> {
        self.run("INSERT INTO attachments VALUES (?1, ?2)", cells![id, sealed])
    }
}
