//! A copy of the records, for the operator.

use serde_json::json;
use tokio::io::AsyncReadExt;
use wardian_service_operation::{OperationOutcome, Verdict};
use wardian_service_store::{Phase, Records, Sqlite, Store};

use super::door::{Admin, Bearer};
use super::error::{Result, internal};
use super::streams::{CHUNK_BYTES, Outflow, batches};
use crate::proto;
use crate::work::finish;

impl Admin {
    /// In the copy no operation is queued, since it may have run by the time that the copy is restored.
    pub async fn backup(self, _: proto::BackupRequest) -> Result<Outflow<proto::Chunk>> {
        self.write(|records, admin| Ok(admin.actor().did(records, "database-copied", json!({}))?)).await?;
        let hub = self.hub().clone();
        let folder = tempfile::tempdir_in(hub.data.join("work")).map_err(internal)?;
        let path = folder.path().join("copy.db");
        hub.store.copy_to(path.clone()).await?;
        let copy = Store::new(Sqlite::open(&path)?);
        let cancel = move |records: &mut Records| {
            let conclusion = OperationOutcome::bare(
                Verdict::Cancelled,
                "it was queued when this backup was made, and may have run since",
            );
            let queued = records.operations_in(Phase::Queued)?;
            queued.iter().try_for_each(|it| finish::record_end(records, &hub, it, &conclusion, Vec::new()).map(drop))
        };
        copy.write(cancel).await?;
        // Closing the last connection moves the write-ahead log into the file.
        drop(copy);
        let file = tokio::fs::File::open(&path).await.map_err(internal)?;
        Ok(batches(file, |mut file| async move {
            let mut data = Vec::new();
            let read = (&mut file).take(CHUNK_BYTES as u64).read_to_end(&mut data).await.map_err(internal)?;
            Ok((read > 0).then(|| (vec![proto::Chunk { data }], file)))
        }))
    }
}
