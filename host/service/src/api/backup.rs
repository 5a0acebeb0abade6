//! A copy of the records, for the operator.

use serde_json::json;
use tokio::io::AsyncReadExt;
use wardian_service_operation::{OperationOutcome, OperationVerdict};
use wardian_service_store::{Phase, Records, Sqlite, Store};

use super::auth::{Admin, Principal};
use super::error::{ApiError, Result, internal};
use super::streams::{CHUNK_BYTES, ResponseStream, batches};
use crate::proto;
use crate::work::finish;

impl Admin {
    /// Queued operations are cancelled in the copy, since they may have run by the time that the copy is restored.
    pub async fn backup(self, _: proto::BackupRequest) -> Result<ResponseStream<proto::Chunk>> {
        self.write(|records, admin| Ok(admin.actor().record(records, "database-copied", json!({}))?)).await?;
        let app = self.app().clone();
        let folder = tempfile::tempdir_in(app.data.join("work")).map_err(internal)?;
        let path = folder.path().join("copy.db");
        app.store.copy_to(path.clone()).await?;
        let copy = Store::new(Sqlite::open(&path)?);
        let cancel = move |records: &mut Records| {
            let outcome = OperationOutcome::bare(
                OperationVerdict::Cancelled,
                "it was queued when this backup was made, and may have run since",
            );
            for operation in records.operations_in(Phase::Queued)? {
                finish::record_end(records, &app, &operation, &outcome, Vec::new())?;
            }
            Ok::<_, ApiError>(())
        };
        copy.write(cancel).await?;
        // Closing the last connection moves the write-ahead log into the file.
        drop(copy);
        let file = tokio::fs::File::open(&path).await.map_err(internal)?;
        Ok(batches(file, |mut file| async move {
            let mut data = Vec::new();
            let read = (&mut file).take(CHUNK_BYTES as u64).read_to_end(&mut data).await.map_err(internal)?;
            if read == 0 {
                return Ok(None);
            }
            Ok(Some((vec![proto::Chunk { data }], file)))
        }))
    }
}
