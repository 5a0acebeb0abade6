//! The quotas that the records hold a tenant to: its queue, and its storage.

use tonic::Code;
use wardian_service_store::{Operation, OperationKind, Records, Stack};

use super::auth::{Caller, Principal};
use super::error::{Result, refuse};
use crate::app_state::show_size;
use crate::project::remove_unused_contents;
use crate::retention::upload_horizon;

impl Caller {
    /// A tenant that is over its quotas can still recover a stack, and destroy one that holds something.
    pub(super) fn require_quotas(
        &self,
        records: &mut Records,
        operation: &Operation,
        stack: &Stack,
        bytes: usize,
    ) -> Result<()> {
        let is_needed_recovery = operation.kind == OperationKind::Recover && !stack.interrupted_by.is_empty();
        if is_needed_recovery && !records.has_queued(stack, OperationKind::Recover)? {
            return Ok(());
        }
        let limit = self.settings.quotas.queue;
        if records.queue_length(&stack.tenant)? >= limit.into() {
            let message =
                format!("this tenant has its {limit} operations queued already (`quotas.queue`); try again later");
            return refuse(Code::ResourceExhausted, message);
        }
        let frees_room = operation.kind == OperationKind::Destroy && stack.resources > 0 && stack.size > bytes as i64;
        if frees_room { Ok(()) } else { self.require_storage(records, bytes as i64) }
    }

    /// Old previews make way first, then former states, and then projects that nothing has used lately. If that is not
    /// enough, the transaction must be rolled back.
    pub(super) fn require_storage(&self, records: &mut Records, bytes: i64) -> Result<()> {
        let tenant = &self.tenant.name;
        let excess = self.excess_storage(records, bytes)?;
        if excess <= 0 || records.make_way(tenant, excess)? <= 0 {
            return Ok(());
        }
        if records.expire_projects(tenant, upload_horizon())? > 0 {
            remove_unused_contents(records, tenant, upload_horizon())?;
            if self.excess_storage(records, bytes)? <= 0 {
                return Ok(());
            }
        }
        let message = format!(
            "this tenant would store more than its {} (`quotas.storage`); delete components or remove stacks, or have \
             the quota raised",
            show_size(self.settings.quotas.storage)
        );
        refuse(Code::ResourceExhausted, message)
    }

    /// By how many bytes the tenant would be over its quota, if it stored `bytes` more.
    pub(super) fn excess_storage(&self, records: &mut Records, bytes: i64) -> Result<i64> {
        let limit = i64::try_from(self.settings.quotas.storage).unwrap_or(i64::MAX);
        Ok(records.storage(&self.tenant.name)? + bytes - limit)
    }

    /// Refuses new work while the service drains, or has no room for it.
    pub(super) fn require_service(&self) -> Result<()> {
        if self.app().draining.is_cancelled() {
            return refuse(Code::Unavailable, "the service is stopping, and takes no new work; try again shortly");
        }
        Ok(self.app().require_disk_space()?)
    }
}
