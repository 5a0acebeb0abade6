//! Requests and responses that are streams.

use std::time::Duration;

use futures::stream::{self, BoxStream, Stream, StreamExt, TryStreamExt};
use tonic::{Code, Status, Streaming};

use super::error::{ApiError, Result, refuse};
use super::throttle::{Payload, Throttle};
use crate::proto;

pub(super) type ResponseStream<T> = BoxStream<'static, Result<T, Status>>;

pub(super) const CHUNK_BYTES: usize = 1 << 20;

/// How long a sender may be silent.
const PART_WAIT: Duration = Duration::from_secs(60);

/// Streams batches until one is `None`. `state` lives as long as the stream.
pub(super) fn batches<S: Send + 'static, T: Send + 'static, F>(
    state: S,
    next: impl FnMut(S) -> F + Send + 'static,
) -> ResponseStream<T>
where
    F: Future<Output = Result<Option<(Vec<T>, S)>>> + Send + 'static,
{
    let batches = stream::try_unfold(state, next).map_err(|ApiError(status)| status);
    batches.map_ok(|batch| stream::iter(batch).map(Ok)).try_flatten().boxed()
}

pub(super) async fn next_part<T>(parts: &mut Streaming<T>) -> Result<Option<T>> {
    let silent = |_| Status::deadline_exceeded(format!("nothing was sent for {} s", PART_WAIT.as_secs()));
    Ok(tokio::time::timeout(PART_WAIT, parts.message()).await.map_err(silent)??)
}

/// Reads the rest of a file that starts with `bytes`. `too_large` is the error's message for more than `max_bytes`.
pub(super) async fn read_file<T>(
    mut bytes: Vec<u8>,
    parts: &mut Streaming<T>,
    data: impl Fn(T) -> Vec<u8>,
    throttle: &Throttle,
    max_bytes: u64,
    too_large: String,
) -> Result<(Vec<u8>, Payload)> {
    let mut payload = Payload::default();
    while bytes.len() as u64 <= max_bytes {
        let arrived = bytes.len() - payload.bytes();
        throttle.hold(&mut payload, arrived)?;
        match next_part(parts).await? {
            Some(part) => bytes.extend(data(part)),
            None => return Ok((bytes, payload)),
        }
    }
    refuse(Code::ResourceExhausted, too_large)
}

pub(super) fn chunks(bytes: Vec<u8>) -> impl Stream<Item = Result<proto::Chunk, Status>> {
    let starts = (0..bytes.len()).step_by(CHUNK_BYTES);
    stream::iter(starts.map(move |start| {
        let end = bytes.len().min(start + CHUNK_BYTES);
        Ok(proto::Chunk { data: bytes[start..end].to_vec() })
    }))
}
