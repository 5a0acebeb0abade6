//! Reading the audit log.

use super::auth::{Admin, Caller, Principal};
use super::error::Result;
use super::streams::{ResponseStream, batches};
use crate::{proto, to_proto};

const BATCH: i64 = 500;

/// Streams one tenant's records, or all records. `guard` is dropped when the stream ends.
async fn audit<B: Principal>(
    principal: B,
    tenant: Option<String>,
    after: u64,
    guard: impl Send + 'static,
) -> ResponseStream<proto::AuditRecord> {
    // On a full disk, the entries that have their numbers can still be read.
    let _ = principal.app().store.flush_audit().await;
    let after = after.try_into().unwrap_or(i64::MAX);
    batches((principal, tenant, after, guard), |(principal, tenant, after, guard)| async move {
        let only = tenant.clone();
        let read = principal.read(move |records, principal| {
            principal.recheck(records)?;
            Ok(records.audit(only.as_deref(), after, BATCH)?)
        });
        let entries = read.await?;
        let Some(last) = entries.last().map(|entry| entry.sequence) else { return Ok(None) };
        let batch = entries.into_iter().map(to_proto::audit_record).collect();
        Ok(Some((batch, (principal, tenant, last, guard))))
    })
}

impl Caller {
    pub async fn read_audit(self, request: proto::ReadAuditRequest) -> Result<ResponseStream<proto::AuditRecord>> {
        self.require_on_all(&[proto::Right::Read])?;
        let stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let tenant = self.tenant.name.clone();
        let after = request.after.max(self.tenant.audit_floor as u64);
        Ok(audit(self, Some(tenant), after, stream).await)
    }
}

impl Admin {
    pub async fn export_audit(self, request: proto::ExportAuditRequest) -> Result<ResponseStream<proto::AuditRecord>> {
        let tenant = if request.tenant.is_empty() { None } else { Some(request.tenant) };
        if let Some(name) = tenant.clone() {
            self.read(move |records, _| super::tenants::find(records, &name)).await?;
        }
        Ok(audit(self, tenant, request.after, ()).await)
    }
}
