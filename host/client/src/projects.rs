//! Projects, which are uploaded by their contents.

use std::io::{self, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use futures::{StreamExt, stream};
use tokio::sync::mpsc;

use crate::client::PART_BYTES;
use crate::patience::RetryPolicy;
use crate::wire::{ContentPart, UploadProjectRequest};
use crate::{Client, Component, Error, ErrorKind, Result};

/// An upload takes two rounds, for its listings and for their files. A broken connection takes another.
const MAX_ROUNDS: usize = 50;

/// How many parts are compressed ahead of the connection.
const PARTS_AHEAD: usize = 16;

/// What [`Client::upload_project`] has done.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ProjectUpload {
    /// The project, whose digest a [`Submission`](crate::Submission) takes.
    pub component: Component,
    /// How many compressed bytes were sent. It is 0 if the tenant had every content.
    pub sent_bytes: u64,
}

/// Projects.
impl Client {
    /// Stores a project from its manifest, in the format that `docs/client.md` gives.
    ///
    /// `content` gives the bytes that have a digest. It may block, and is called only for what the tenant lacks.
    pub async fn upload_project(
        &self,
        manifest: impl Into<Vec<u8>>,
        content: impl Fn(&str) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Result<ProjectUpload> {
        let request = UploadProjectRequest { manifest: manifest.into() };
        let content = Arc::new(content);
        let mut patience = self.patience();
        let mut sent_bytes = 0;
        for _ in 0..MAX_ROUNDS {
            let send = |client: Self, request| async move { client.stacks().upload_project(request).await };
            let answer = self.call(RetryPolicy::Safe, request.clone(), send).await?;
            if let Some(component) = answer.component {
                return Ok(ProjectUpload { component, sent_bytes });
            }
            let content = Arc::clone(&content);
            match self.upload_contents(answer.missing, move |digest| content(digest)).await {
                Ok(sent) => sent_bytes += sent,
                // The next round asks what has arrived.
                Err(error) => patience.back_off(error, RetryPolicy::Safe).await?,
            }
        }
        Err(Error::new(ErrorKind::Other, "the service still lacks some of the project's files; try again"))
    }

    /// Stores the contents with these digests, and returns how many compressed bytes that took. It is one step of
    /// [`upload_project`](Self::upload_project), and is never repeated.
    pub async fn upload_contents(
        &self,
        digests: Vec<String>,
        content: impl Fn(&str) -> io::Result<Vec<u8>> + Send + 'static,
    ) -> Result<u64> {
        let (sender, mut parts) = mpsc::channel(PARTS_AHEAD);
        let reader = tokio::task::spawn_blocking(move || compress(&digests, content, &sender));
        let parts = stream::poll_fn(move |context| parts.poll_recv(context));
        self.stacks().upload_contents(parts.boxed()).await.map_err(Error::from_status)?;
        let sent = reader.await.unwrap_or_else(|error| Err(error.into()));
        sent.map_err(|error| Error::invalid(error.to_string()))
    }
}

/// Sends the contents with these digests, until nobody receives. Returns how many bytes it has sent.
fn compress(
    digests: &[String],
    content: impl Fn(&str) -> io::Result<Vec<u8>>,
    parts: &mpsc::Sender<ContentPart>,
) -> io::Result<u64> {
    let mut sent = 0;
    for digest in digests {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&content(digest)?)?;
        let mut digest = digest.clone();
        for data in encoder.finish()?.chunks(PART_BYTES) {
            if parts.blocking_send(ContentPart { digest: std::mem::take(&mut digest), data: data.to_vec() }).is_err() {
                return Ok(sent);
            }
            sent += data.len() as u64;
        }
    }
    Ok(sent)
}
