//! Files and logs that come or go in parts.

use std::time::Duration;

use futures::stream::{self, BoxStream, Stream, StreamExt, TryStreamExt};
use serde_json::json;
use tokio::io::AsyncReadExt;
use tonic::{Code, Status, Streaming};
use wardian_operation::{Conclusion, Verdict};
use wardian_store::{Phase, Sqlite, Store};

use super::door::{Admin, Bearer, Caller};
use crate::refusal::{Refusal, Result, fault, refuse};
use crate::work::finish;
use crate::{proto, shown};

pub(super) type Outflow<T> = BoxStream<'static, std::result::Result<T, Status>>;

pub(super) const CHUNK_BYTES: usize = 1 << 20;

/// How long a sender may be silent, while its tenant's other uploads wait.
const PART_WAIT: Duration = Duration::from_secs(60);

const AUDIT_PAGE: i64 = 500;

/// Streams batches until one is `None`. `state` lives as long as the stream.
pub(super) fn batches<S: Send + 'static, T: Send + 'static, F>(
    state: S,
    next: impl FnMut(S) -> F + Send + 'static,
) -> Outflow<T>
where
    F: Future<Output = Result<Option<(Vec<T>, S)>>> + Send + 'static,
{
    let batches = stream::try_unfold(state, next).map_err(|Refusal(status)| status);
    batches.map_ok(|batch| stream::iter(batch).map(Ok)).try_flatten().boxed()
}

pub(super) async fn next_part<T>(parts: &mut Streaming<T>) -> Result<Option<T>> {
    let silent = |_| Status::deadline_exceeded(format!("nothing was sent for {} s", PART_WAIT.as_secs()));
    Ok(tokio::time::timeout(PART_WAIT, parts.message()).await.map_err(silent)??)
}

/// The rest of a file. `too_large` is the refusal past `most` bytes.
pub(super) async fn gather<T>(
    mut bytes: Vec<u8>,
    parts: &mut Streaming<T>,
    data: impl Fn(T) -> Vec<u8>,
    (most, too_large): (u64, String),
) -> Result<Vec<u8>> {
    while bytes.len() as u64 <= most {
        match next_part(parts).await? {
            Some(part) => bytes.extend(data(part)),
            None => return Ok(bytes),
        }
    }
    refuse(Code::ResourceExhausted, too_large)
}

pub(super) fn chunks(bytes: Vec<u8>) -> impl Stream<Item = std::result::Result<proto::Chunk, Status>> {
    let starts = (0..bytes.len()).step_by(CHUNK_BYTES);
    stream::iter(starts.map(move |at| Ok(proto::Chunk { data: bytes[at..bytes.len().min(at + CHUNK_BYTES)].to_vec() })))
}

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
            Ok(records.audit(only.as_deref(), after, AUDIT_PAGE)?)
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

    /// In the copy no operation is queued, since it may have run by the time that the copy is restored.
    pub async fn backup(self, _: proto::BackupRequest) -> Result<Outflow<proto::Chunk>> {
        self.write(|records, admin| Ok(admin.actor().did(records, "database-copied", json!({}))?)).await?;
        let hub = self.hub().clone();
        let folder = tempfile::tempdir_in(hub.data.join("work")).map_err(fault)?;
        let path = folder.path().join("copy.db");
        hub.store.copy_to(path.clone()).await?;
        let copy = Store::new(Sqlite::open(&path)?);
        let cancel = move |records: &mut wardian_store::Records| {
            let conclusion =
                Conclusion::bare(Verdict::Cancelled, "it was queued when this backup was made, and may have run since");
            let queued = records.operations_in(Phase::Queued)?;
            queued.iter().try_for_each(|it| finish::record_end(records, &hub, it, &conclusion, Vec::new()).map(drop))
        };
        copy.write(cancel).await?;
        // Closing the last connection moves the write-ahead log into the file.
        drop(copy);
        let file = tokio::fs::File::open(&path).await.map_err(fault)?;
        Ok(batches(file, |mut file| async move {
            let mut data = Vec::new();
            let read = (&mut file).take(CHUNK_BYTES as u64).read_to_end(&mut data).await.map_err(fault)?;
            Ok((read > 0).then(|| (vec![proto::Chunk { data }], file)))
        }))
    }
}
