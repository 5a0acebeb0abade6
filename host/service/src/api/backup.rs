//! A backup, for the operator.

use serde_json::json;
use tokio::io::AsyncReadExt;

use super::auth::{Admin, Principal};
use super::error::{Result, internal, run_blocking};
use super::streams::{CHUNK_BYTES, ResponseStream, batches};
use crate::{backup, proto};

impl Admin {
    /// The file is whole before the first byte is sent, so a slow reader holds up nothing.
    pub async fn backup(self, _: proto::BackupRequest) -> Result<ResponseStream<proto::Chunk>> {
        self.write("", |records, admin| Ok(admin.actor().record(records, "database-copied", json!({}))?)).await?;
        let app = self.app().clone();
        let folder = tempfile::tempdir_in(app.data.join("work")).map_err(internal)?;
        let path = folder.path().join("copy.db");
        app.store.copy_to(path.clone()).await?;
        let copy = path.clone();
        run_blocking(move || Ok(backup::complete(&app, &copy)?)).await?;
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
