//! Reading the audit log.

use wardian_service_store::AuditFilter;

use super::auth::{Admin, Caller, Principal};
use super::error::Result;
use super::streams::{ResponseStream, batches};
use crate::{proto, to_proto};

const BATCH: i64 = 500;

/// An empty `tenant` stands for all records.
fn filter_of(tenant: String, after: u64, filter: Option<proto::AuditFilter>) -> AuditFilter {
    let proto::AuditFilter { action, actor, operation, before, newest_first } = filter.unwrap_or_default();
    let after = after.try_into().unwrap_or(i64::MAX);
    let before = before.try_into().ok().filter(|before| *before > 0);
    AuditFilter { tenant, after, before, action, actor, operation, is_newest_first: newest_first }
}

/// `guard` is dropped when the stream ends.
async fn audit<B: Principal>(
    principal: B,
    filter: AuditFilter,
    guard: impl Send + 'static,
) -> ResponseStream<proto::AuditRecord> {
    // On a full disk, the entries that have their numbers can still be read.
    let _ = principal.app().store.flush_audit().await;
    batches((principal, filter, guard), |(principal, mut filter, guard)| async move {
        let wanted = filter.clone();
        let read = principal.read(move |records, principal| {
            principal.recheck(records)?;
            Ok(records.audit(&wanted, BATCH)?)
        });
        let entries = read.await?;
        let Some(last) = entries.last().map(|entry| entry.sequence) else { return Ok(None) };
        if filter.is_newest_first {
            filter.before = Some(last);
        } else {
            filter.after = last;
        }
        let batch = entries.into_iter().map(to_proto::audit_record).collect();
        Ok(Some((batch, (principal, filter, guard))))
    })
}

impl Caller {
    pub async fn read_audit(self, request: proto::ReadAuditRequest) -> Result<ResponseStream<proto::AuditRecord>> {
        self.require_on_all(&[proto::Right::Read])?;
        let stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let after = request.after.max(self.tenant.audit_floor as u64);
        let filter = filter_of(self.tenant.name.clone(), after, request.filter);
        Ok(audit(self, filter, stream).await)
    }
}

impl Admin {
    pub async fn export_audit(self, request: proto::ExportAuditRequest) -> Result<ResponseStream<proto::AuditRecord>> {
        if !request.tenant.is_empty() {
            let name = request.tenant.clone();
            self.read(move |records, _| super::tenants::find(records, &name)).await?;
        }
        Ok(audit(self, filter_of(request.tenant, request.after, request.filter), ()).await)
    }
}
