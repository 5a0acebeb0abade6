//! Operations, from their submission to their end.

use std::collections::BTreeMap;

use super::{Records, Result};

/// The bytes that an operation counts for besides its data, so that empty operations reach a storage quota too.
const BASE_SIZE: i64 = 1024;

/// Whether an operation of the tenant `?1` has finished and is not needed. One that interrupted a stack is needed, and
/// so are a preview that an unfinished operation is bound to, and an up that is kept for a rollback.
pub(super) const IS_REMOVABLE: &str = "phase = 'finished' AND is_kept = 0
    AND id NOT IN (SELECT interrupted_by FROM stacks WHERE tenant = ?1)
    AND id NOT IN (SELECT approved_preview FROM operations WHERE phase IN ('queued', 'running') AND tenant = ?1)";

text_enum! {
    OperationKind {
        Preview = "preview",
        Up = "up",
        Refresh = "refresh",
        Destroy = "destroy",
        Import = "import",
        Recover = "recover",
        Drift = "drift",
        /// Its engine is someone's own CLI, and no worker has it.
        Direct = "direct",
    }
}

text_enum! {
    /// What has been decided about a preview.
    Review {
        None = "none",
        Awaited = "awaited",
        Approved = "approved",
        Rejected = "rejected",
    }
}

text_enum! {
    Phase {
        Queued = "queued",
        Running = "running",
        Finished = "finished",
    }
}

text_enum! {
    /// How firmly an operation has been asked to stop.
    StopRequest {
        No = "no",
        Gently = "gently",
        AtOnce = "at-once",
    }
}

record! {
    /// A time is 0 until its event has happened.
    Operation in "operations" {
        id: String,
        /// Orders all operations by their submission.
        sequence: i64,
        tenant: String,
        stack: String,
        kind: OperationKind,
        phase: Phase,
        component: String,
        token: String,
        idempotency_key: String,
        fingerprint: Vec<u8>,
        binding: Vec<u8>,
        approved_preview: String,
        /// The stack's revision when the operation started.
        revision: i64,
        submitted: i64,
        started: i64,
        finished: i64,
        stop: StopRequest,
        /// The claim under which it runs, or ran.
        worker: String,
        /// How many events it has.
        events: i64,
        size: i64,
        result: Vec<u8>,
        /// When the operation was last offered to workers. It is 0 before its turn, and after its end.
        offered: i64,
        attempts: i64,
        /// Whom a sign-in gave its token to.
        subject: String,
        /// The kind whose work it does or previews.
        action: OperationKind,
        /// Its author, note, commit and options, as an encoded message of the API. This crate does not read it.
        details: Vec<u8>,
        review: Review,
        reviewer: String,
        /// The version of the state that it has left, or 0.
        version: i64,
    }
}

/// What is kept of a finished operation.
#[derive(Debug, Default)]
pub struct StoredOutcome {
    pub result: Vec<u8>,
    /// What a later up may be bound to: a preview's plan, or the removals that an up stopped at. It replaces the request
    /// as the operation's attachment.
    pub sealed_plan: Option<Vec<u8>>,
}

/// Which of a tenant's operations to list.
#[derive(Debug, Default)]
pub struct OperationFilter {
    pub stack: Option<String>,
    pub phase: Option<Phase>,
    /// Only the previews that await an approval, and whose stacks have not changed since.
    pub awaits_approval: bool,
    /// Only those that have left a version of the state.
    pub has_version: bool,
}

impl OperationKind {
    /// Whether an operation of this kind leaves its stack as it is.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Preview | Self::Drift)
    }
}

impl Records<'_> {
    /// Queues an operation, whose stack must exist. Its sequence and its size are filled in.
    pub fn add_operation(&mut self, operation: Operation, sealed_request: &[u8]) -> Result<Operation> {
        let size = BASE_SIZE + (sealed_request.len() + operation.details.len()) as i64;
        let mut operation = Operation { size, ..operation };
        // Another tenant's transaction may take the same number first.
        loop {
            operation.sequence = self.number("SELECT coalesce(max(sequence), 0) + 1 FROM operations", &[])?;
            if operation.try_insert(self, "ON CONFLICT (sequence) DO NOTHING")? {
                break;
            }
        }
        self.attach(&operation.id, sealed_request)?;
        Ok(operation)
    }

    /// Any tenant's operation. An API call must use [`Records::operation_of_tenant`].
    pub fn operation(&mut self, id: &str) -> Result<Option<Operation>> {
        self.one(&Operation::select("WHERE id = ?1"), params![id])
    }

    pub fn operation_of_tenant(&mut self, tenant: &str, id: &str) -> Result<Option<Operation>> {
        Ok(self.operation(id)?.filter(|operation| operation.tenant == tenant))
    }

    pub fn operation_by_key(&mut self, tenant: &str, key: &str) -> Result<Option<Operation>> {
        let sql = Operation::select("WHERE tenant = ?1 AND idempotency_key = ?2 AND idempotency_key <> ''");
        self.one(&sql, params![tenant, key])
    }

    /// The operations with a sequence number below `before`, newest first.
    pub fn operations(
        &mut self,
        tenant: &str,
        filter: &OperationFilter,
        before: i64,
        limit: i64,
    ) -> Result<Vec<Operation>> {
        let stack = filter.stack.as_deref().unwrap_or_default();
        let phase = filter.phase.map_or("", Phase::as_str);
        let sql = Operation::select(
            "WHERE tenant = ?1 AND (?2 = '' OR stack = ?2) AND (?3 = '' OR phase = ?3) AND sequence < ?4
                AND (?6 = CAST(0 AS BIGINT) OR review = 'awaited'
                    AND revision = (SELECT revision FROM stacks WHERE tenant = ?1 AND name = operations.stack))
                AND version >= ?7
             ORDER BY sequence DESC LIMIT ?5",
        );
        self.all(&sql, params![tenant, stack, phase, before, limit, filter.awaits_approval, filter.has_version])
    }

    /// A stack's newest operation that is not read-only.
    pub fn last_change(&mut self, tenant: &str, stack: &str) -> Result<Option<Operation>> {
        let sql = Operation::select(
            "WHERE tenant = ?1 AND stack = ?2 AND kind NOT IN ('preview', 'drift') ORDER BY sequence DESC LIMIT 1",
        );
        self.one(&sql, params![tenant, stack])
    }

    pub fn add_wait_graph(&mut self, id: &str, data: &[u8]) -> Result<()> {
        self.run("INSERT INTO wait_graphs VALUES (?1, ?2)", params![id, data])?;
        self.run("UPDATE operations SET size = size + ?2 WHERE id = ?1", params![id, (data.len() as i64)])
    }

    pub fn wait_graph(&mut self, id: &str) -> Result<Option<Vec<u8>>> {
        self.one("SELECT data FROM wait_graphs WHERE operation = ?1", params![id])
    }

    /// All tenants' operations in a phase, oldest first.
    pub fn operations_in(&mut self, phase: Phase) -> Result<Vec<Operation>> {
        self.all(&Operation::select("WHERE phase = ?1 ORDER BY sequence"), params![phase])
    }

    /// An unfinished operation's sealed request, or a finished one's sealed plan.
    pub fn attachment(&mut self, id: &str) -> Result<Option<Vec<u8>>> {
        self.one("SELECT sealed_data FROM attachments WHERE operation = ?1", params![id])
    }

    pub fn request_stop(&mut self, id: &str, stop: StopRequest) -> Result<()> {
        self.run("UPDATE operations SET stop = ?2 WHERE id = ?1", params![id, stop])
    }

    pub fn set_review(&mut self, id: &str, review: Review, reviewer: &str) -> Result<()> {
        self.run("UPDATE operations SET review = ?2, reviewer = ?3 WHERE id = ?1", params![id, review, reviewer])
    }

    /// Ends an operation, erases its attachment and releases its components.
    pub fn finish(&mut self, operation: &Operation, outcome: &StoredOutcome, now: i64) -> Result<()> {
        let Operation { id, tenant, .. } = operation;
        let sql = "SELECT CAST(length(sealed_data) AS BIGINT) FROM attachments WHERE operation = ?1";
        let erased = self.number(sql, params![id])?;
        self.run("DELETE FROM attachments WHERE operation = ?1", params![id])?;
        if let Some(plan) = &outcome.sealed_plan {
            self.attach(id, plan)?;
        }
        let growth = (outcome.result.len() + outcome.sealed_plan.as_ref().map_or(0, Vec::len)) as i64 - erased;
        self.set_holds(tenant, id, &BTreeMap::new(), now)?;
        self.run("DELETE FROM direct_updates WHERE operation = ?1", params![id])?;
        self.run(
            "UPDATE operations SET phase = 'finished', offered = 0, finished = ?2, result = ?3, size = size + ?4
             WHERE id = ?1",
            params![id, now, outcome.result, growth],
        )
    }

    /// Removes up to `limit` of a tenant's operations that finished before a time.
    pub fn expire_operations(&mut self, tenant: &str, before: i64, limit: i64) -> Result<u64> {
        let sql = format!(
            "DELETE FROM operations WHERE id IN (
                SELECT id FROM operations WHERE tenant = ?1 AND finished < ?2 AND {IS_REMOVABLE} LIMIT ?3)"
        );
        self.0.execute(&sql, params![tenant, before, limit])
    }

    /// The ID of some unfinished operation of a tenant's. With an empty `stack`, it may be of any stack.
    pub fn any_unfinished(&mut self, tenant: &str, stack: &str) -> Result<Option<String>> {
        let sql = "SELECT id FROM operations
            WHERE phase IN ('queued', 'running') AND tenant = ?1 AND (?2 = '' OR stack = ?2) LIMIT 1";
        self.one(sql, params![tenant, stack])
    }

    fn attach(&mut self, id: &str, sealed: &[u8]) -> Result<()> {
        self.run("INSERT INTO attachments VALUES (?1, ?2)", params![id, sealed])
    }
}
