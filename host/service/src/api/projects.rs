//! Uploading projects, and the contents that they are made of.

use serde_json::json;
use tonic::{Code, Streaming};
use wardian_project_archive::{Digest, MAX_FILE_BYTES, Manifest, ProgramKind, decompress};
use wardian_service_store::{Component, Content, Records, now};

use super::auth::{Caller, Principal};
use super::error::{Result, invalid, refuse, run_blocking};
use super::streams::next_part;
use super::throttle::Payload;
use crate::app_state::show_size;
use crate::compile::compile;
use crate::project::{self, Listings};
use crate::{proto, to_proto};

/// Contents are stored in transactions of about this size.
const BATCH_BYTES: usize = 4 << 20;
const BATCH_CONTENTS: usize = 1000;

/// To data that it cannot compress, gzip adds at most one byte in this many, and a header of this many bytes.
const GZIP_GROWTH: usize = 128;

/// A content as it has arrived, which is not yet checked.
type Upload = (Digest, Vec<u8>);

impl Caller {
    pub async fn upload_project(self, request: proto::UploadProjectRequest) -> Result<proto::UploadProjectResponse> {
        self.require_service()?;
        let _turn = self.throttle.heavy_work.lock().await;
        let bytes = request.manifest;
        let manifest = Manifest::parse(&bytes)?;
        let incomplete = |missing| Ok(proto::UploadProjectResponse { component: None, missing });

        let named = manifest.clone();
        let read = self.read(move |records, caller| {
            let missing =
                project::missing(records, &caller.tenant.name, project::named_by(&named).map(|it| (it, None)))?;
            Ok((missing, Listings::read(records, &caller.tenant.name, &named)?))
        });
        let (missing, listings) = read.await?;
        if !missing.is_empty() {
            return incomplete(missing);
        }
        let listed = manifest.clone();
        let tree = run_blocking(move || Ok(listings.tree(&listed)?)).await?;
        self.check_program(&manifest.program).await?;

        let digest = format!("sha256:{}", Digest::of(&bytes));
        let tenant = self.tenant.name.clone();
        let size = bytes.len() as i64;
        let component = Component { tenant, digest, size, uploaded: now(), used: now(), is_project: true };
        self.write(move |records, caller| {
            let known = caller.find_or_require_storage(records, &component)?;
            // Contents that no project names yet may have been removed since the first look.
            let files = tree.files().map(|(digest, length)| (digest, Some(length)));
            let needed = files.chain(project::named_by(&manifest).map(|digest| (digest, None)));
            let missing = project::missing(records, &component.tenant, needed)?;
            if !missing.is_empty() {
                return incomplete(missing);
            }
            if known.is_none() {
                records.add_component(&component, &bytes)?;
                let detail =
                    json!({"digest": component.digest, "project": manifest.name, "files": tree.files().count()});
                caller.actor().record(records, "component-uploaded", detail)?;
            }
            let component = Some(to_proto::component(known.unwrap_or(component)));
            Ok(proto::UploadProjectResponse { component, missing })
        })
        .await
    }

    async fn check_program(&self, program: &ProgramKind) -> Result<()> {
        let content = match program {
            ProgramKind::Interpreted { language, .. } => return Ok(self.app().runtimes.require(language)?),
            ProgramKind::Component { content, .. } => content.clone(),
        };
        let name = format!("sha256:{content}");
        let digests = project::texts([&content]);
        let contents = self.read(move |records, caller| Ok(records.contents(&caller.tenant.name, &digests)?)).await?;
        let bytes = run_blocking(move || Ok(project::inflate(&contents, &content)?)).await?;
        compile(self.app(), bytes, &name, &self.settings).await?;
        Ok(())
    }

    pub async fn upload_contents(
        self,
        mut parts: Streaming<proto::ContentPart>,
    ) -> Result<proto::UploadContentsResponse> {
        self.require_service()?;
        let _stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let mut payload = Payload::default();
        let mut batch = Vec::<Upload>::new();
        while let Some(proto::ContentPart { digest, data }) = next_part(&mut parts).await? {
            if !digest.is_empty() {
                if payload.bytes() >= BATCH_BYTES || batch.len() >= BATCH_CONTENTS {
                    self.store_contents(std::mem::take(&mut batch)).await?;
                    payload = Payload::default();
                }
                batch.push((Digest::try_from(digest)?, Vec::new()));
            }
            let (_, compressed) = batch.last_mut().ok_or_else(|| invalid("the first part needs a digest"))?;
            if compressed.len() + data.len() > most_compressed(MAX_FILE_BYTES as usize) {
                return refuse(Code::ResourceExhausted, format!("a file has at most {}", show_size(MAX_FILE_BYTES)));
            }
            self.throttle.hold(&mut payload, data.len())?;
            compressed.extend(data);
        }
        self.store_contents(batch).await?;
        Ok(proto::UploadContentsResponse {})
    }

    async fn store_contents(&self, batch: Vec<Upload>) -> Result<()> {
        self.require_service()?;
        let _turn = self.throttle.heavy_work.lock().await;
        let tenant = self.tenant.name.clone();
        let quota = self.settings.quotas.storage;
        let check = move || {
            let mut contents = Vec::new();
            let mut total = 0;
            for (digest, data) in batch {
                let length = decompress(&data, &digest)?.len();
                if data.len() > most_compressed(length) {
                    return Err(invalid(format!("the content {digest} has more than its own bytes in it")));
                }
                contents.push(Content {
                    tenant: tenant.clone(),
                    digest: digest.to_string(),
                    length: length as i64,
                    uploaded: now(),
                    data,
                });
                // The quota refuses this batch, so the rest need not be inflated.
                total += length as u64;
                if total > quota {
                    break;
                }
            }
            Ok(contents)
        };
        let contents = run_blocking(check).await?;
        let store = move |records: &mut Records, caller: &Caller| {
            caller.require_storage(records, contents.iter().map(Content::size).sum())?;
            Ok(records.add_contents(&caller.tenant.name, contents)?)
        };
        self.write(store).await
    }
}

fn most_compressed(length: usize) -> usize {
    length + length / GZIP_GROWTH + GZIP_GROWTH
}
