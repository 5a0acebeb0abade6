//! The audit log, and the copy of the database that holds it.

use futures::stream;
use tonic::Streaming;

use crate::client::download;
use crate::patience::{Patience, RetryPolicy};
use crate::wire::{BackupRequest, ExportAuditRequest, ReadAuditRequest};
use crate::{AuditRecord, Client, Error, Items, Result};

/// The audit log, and backups.
impl Client {
    /// Gives the tenant's audit records after the sequence `after`, or all of them for 0, oldest first.
    pub fn read_audit(&self, after: u64) -> Items<AuditRecord> {
        self.audit(AuditRoute::Own, after)
    }

    /// Like [`read_audit`](Self::read_audit), but for an operator: gives one tenant's records, or the whole service's.
    pub fn export_audit(&self, tenant: Option<&str>, after: u64) -> Items<AuditRecord> {
        self.audit(AuditRoute::Operator { tenant: tenant.unwrap_or_default().to_owned() }, after)
    }

    /// Gives a backup in parts, for `wardian restore`. It has everything but the key, and is whole only if no error ends
    /// it.
    pub fn backup(&self) -> Items<Vec<u8>> {
        let send = |client: Self, request| async move { client.operator().backup(request).await };
        let client = self.clone();
        download(async move { client.call(RetryPolicy::Safe, BackupRequest {}, send).await })
    }

    fn audit(&self, route: AuditRoute, after: u64) -> Items<AuditRecord> {
        let reader = AuditReader { client: self.clone(), route, after, patience: self.patience(), open: None };
        Items::new(stream::try_unfold(reader, |mut reader| async move {
            Ok(reader.next().await?.map(|record| (record, reader)))
        }))
    }
}

enum AuditRoute {
    Own,
    Operator { tenant: String },
}

/// Resumes after the last record when the connection drops.
struct AuditReader {
    client: Client,
    route: AuditRoute,
    after: u64,
    patience: Patience,
    open: Option<Streaming<AuditRecord>>,
}

impl AuditReader {
    async fn next(&mut self) -> Result<Option<AuditRecord>> {
        self.patience.reset();
        loop {
            match self.receive().await.map_err(Error::from_status) {
                Ok(Some(record)) => {
                    self.after = record.sequence;
                    return Ok(Some(record));
                }
                Ok(None) => return Ok(None),
                Err(error) => {
                    self.open = None;
                    self.patience.back_off(error, RetryPolicy::Safe).await?;
                }
            }
        }
    }

    async fn receive(&mut self) -> Result<Option<AuditRecord>, tonic::Status> {
        let after = self.after;
        let records = match (&mut self.open, &self.route) {
            (Some(open), _) => open,
            (closed, AuditRoute::Own) => {
                let request = ReadAuditRequest { after, filter: None };
                closed.insert(self.client.stacks().read_audit(request).await?.into_inner())
            }
            (closed, AuditRoute::Operator { tenant }) => {
                let request = ExportAuditRequest { after, tenant: tenant.clone(), filter: None };
                closed.insert(self.client.operator().export_audit(request).await?.into_inner())
            }
        };
        records.message().await
    }
}
