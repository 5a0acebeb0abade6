//! Reading the audit log.

use super::door::{Admin, Bearer, Caller};
use super::error::Result;
use super::streams::{Outflow, batches};
use crate::{proto, shown};

const BATCH: i64 = 500;

/// Streams one tenant's records, or all. `keep` lives as long as the stream.
fn audit<B: Bearer>(
    bearer: B,
    tenant: Option<String>,
    after: u64,
    keep: impl Send + 'static,
) -> Outflow<proto::AuditRecord> {
    let after = after.try_into().unwrap_or(i64::MAX);
    batches((bearer, tenant, after, keep), |(bearer, tenant, after, keep)| async move {
        let only = tenant.clone();
        let read = bearer.read(move |records, bearer| {
            bearer.recheck(records)?;
            Ok(records.audit(only.as_deref(), after, BATCH)?)
        });
        let entries = read.await?;
        let last = entries.last().map(|entry| entry.sequence);
        Ok(last.map(|last| (entries.into_iter().map(shown::audit_record).collect(), (bearer, tenant, last, keep))))
    })
}

impl Caller {
    pub async fn read_audit(self, request: proto::ReadAuditRequest) -> Result<Outflow<proto::AuditRecord>> {
        let (stream, tenant) = (self.throttle.open_stream(&self.settings.quotas).await?, self.tenant.name.clone());
        Ok(audit(self, Some(tenant), request.after, stream))
    }
}

impl Admin {
    pub async fn export_audit(self, request: proto::ExportAuditRequest) -> Result<Outflow<proto::AuditRecord>> {
        let tenant = Some(request.tenant).filter(|tenant| !tenant.is_empty());
        if let Some(name) = tenant.clone() {
            self.read(move |records, _| super::tenants::find(records, &name)).await?;
        }
        Ok(audit(self, tenant, request.after, ()))
    }
}
