//! The audit log, and the copy of the database that holds it.

use futures::stream;
use tonic::Streaming;

use crate::client::download;
use crate::patience::{Patience, Repeat};
use crate::wire::{BackupRequest, ExportAuditRequest, ReadAuditRequest};
use crate::{AuditRecord, Client, Error, Items, Result};

/// The audit log, and backups.
impl Client {
    /// Gives the tenant's audit records after the sequence `after`, or all of them for 0, oldest first.
    pub fn read_audit(&self, after: u64) -> Items<AuditRecord> {
        self.audit(Route::Own, after)
    }

    /// Gives an operator the same for one tenant, or for the whole service.
    pub fn export_audit(&self, tenant: Option<&str>, after: u64) -> Items<AuditRecord> {
        self.audit(Route::Operator { tenant: tenant.unwrap_or_default().to_owned() }, after)
    }

    /// Gives a consistent copy of the service's records in parts, as a SQLite database. It is whole only if no error
    /// ends it.
    pub fn backup(&self) -> Items<Vec<u8>> {
        let send = |client: Self, it| async move { client.operator().backup(it).await };
        let client = self.clone();
        download(async move { client.call(Repeat::Safe, BackupRequest {}, send).await })
    }

    fn audit(&self, route: Route, after: u64) -> Items<AuditRecord> {
        let reader = Reader { client: self.clone(), route, after, patience: self.patience(), open: None };
        Items::new(stream::try_unfold(reader, |mut reader| async move {
            Ok(reader.next().await?.map(|record| (record, reader)))
        }))
    }
}

enum Route {
    Own,
    Operator { tenant: String },
}

/// Goes on from the last record when the connection drops.
struct Reader {
    client: Client,
    route: Route,
    after: u64,
    patience: Patience,
    open: Option<Streaming<AuditRecord>>,
}

impl Reader {
    async fn next(&mut self) -> Result<Option<AuditRecord>> {
        self.patience.renew();
        loop {
            match self.receive().await.map_err(Error::from_status) {
                Ok(record) => return Ok(record.inspect(|record| self.after = record.sequence)),
                Err(error) => {
                    self.open = None;
                    self.patience.bear(error, Repeat::Safe).await?;
                }
            }
        }
    }

    async fn receive(&mut self) -> Result<Option<AuditRecord>, tonic::Status> {
        let after = self.after;
        let records = match (&mut self.open, &self.route) {
            (Some(open), _) => open,
            (closed, Route::Own) => {
                closed.insert(self.client.stacks().read_audit(ReadAuditRequest { after }).await?.into_inner())
            }
            (closed, Route::Operator { tenant }) => {
                let request = ExportAuditRequest { after, tenant: tenant.clone() };
                closed.insert(self.client.operator().export_audit(request).await?.into_inner())
            }
        };
        records.message().await
    }
}
