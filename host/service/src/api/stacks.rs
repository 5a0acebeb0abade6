//! Stacks and their states.

use futures::StreamExt;
use serde_json::{Value as Json, json};
use tonic::Streaming;
use wardian_checkpoint::{CheckpointError, Cipher, ParsedCheckpoint};
use wardian_service_operation::StackName;
use wardian_service_store::OperationKind;

use super::admission::{Submission, stack_name};
use super::auth::{Caller, Principal, missing_right};
use super::error::{Result, internal, invalid, not_found, run_blocking};
use super::import::prepare_import;
use super::paging::Page;
use super::streams::{ResponseStream, chunks, next_part, read_file};
use crate::app_state::show_size;
use crate::proto::{self, Right};
use crate::state::MAX_STATE_BYTES;
use crate::to_proto;
use crate::vault::Vault;

impl Caller {
    pub async fn list_stacks(self, request: proto::ListStacksRequest) -> Result<proto::ListStacksResponse> {
        let page = Page::new(request.page)?;
        self.read(move |records, caller| {
            let found = records.stacks(&caller.tenant.name, &page.after, page.limit())?;
            let (stacks, next_page) = page.split(found, |stack| stack.name.clone());
            Ok(proto::ListStacksResponse { stacks: stacks.map(to_proto::stack).collect(), next_page })
        })
        .await
    }

    pub async fn get_outputs(self, request: proto::GetOutputsRequest) -> Result<proto::GetOutputsResponse> {
        let stack = stack_name(request.stack)?;
        let _payload_lock = self.throttle.large_payload.lock().await;
        let outputs = self.read_state(stack, request.show_secrets, "outputs", ParsedCheckpoint::into_outputs).await?;
        Ok(proto::GetOutputsResponse { outputs_json: outputs })
    }

    pub async fn export_state(self, request: proto::ExportStateRequest) -> Result<ResponseStream<proto::Chunk>> {
        let stack = stack_name(request.stack)?;
        let stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let payload_lock = self.throttle.large_payload.clone().lock_owned().await;
        let export = self.read_state(stack, request.show_secrets, "state", ParsedCheckpoint::into_export).await?;
        // The closure keeps the stream's slot and the lock until the response has been sent.
        Ok(chunks(export.into_bytes()).inspect(move |_| _ = (&stream, &payload_lock)).boxed())
    }

    /// Reads a part of a stack's state, as JSON text. Secrets are shown only to those who could deploy a program that
    /// prints them, and only once the audit log says so.
    async fn read_state(
        &self,
        stack: StackName,
        show_secrets: bool,
        what: &'static str,
        part: fn(ParsedCheckpoint, Option<&Cipher>) -> Result<Json, CheckpointError>,
    ) -> Result<String> {
        // Both routes have required the right to read already.
        if show_secrets && !self.may_see_secrets() {
            return Err(missing_right(&[Right::Update]));
        }
        self.require_stack(&stack).await?;
        if show_secrets {
            let detail = json!({"stack": stack.to_string(), "of": what});
            self.write(|records, caller| Ok(caller.actor().record(records, "secrets-shown", detail)?)).await?;
        }
        let app = self.app().clone();
        let tenant = self.tenant.clone();
        run_blocking(move || {
            let vault = Vault::open(&app.key, &tenant)?;
            let cipher = if show_secrets { Some(&vault.keys.cipher) } else { None };
            let checkpoint = app.backend.checkpoint(&tenant.name, &stack)?.parse()?;
            Ok(format!("{:#}\n", part(checkpoint, cipher)?))
        })
        .await
    }

    async fn require_stack(&self, stack: &StackName) -> Result<()> {
        let name = stack.to_string();
        let find = self.read(move |records, caller| {
            records.stack(&caller.tenant.name, &name)?.ok_or_else(|| not_found("stack", &name))
        });
        find.await.map(drop)
    }

    pub async fn import_state(self, mut parts: Streaming<proto::ImportStateRequest>) -> Result<proto::Operation> {
        let _stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let _payload_lock = self.throttle.large_payload.clone().lock_owned().await;
        let first = next_part(&mut parts).await?.unwrap_or_default();
        let mut submission = Submission::new(OperationKind::Import, first.stack, first.idempotency_key)?;
        let too_large = format!("the service takes no state larger than {}", show_size(MAX_STATE_BYTES));
        let file = read_file(first.data, &mut parts, |part| part.data, MAX_STATE_BYTES, too_large).await?;
        let caller = self.clone();
        let checked = run_blocking(move || {
            let key = &caller.app().key;
            let grants = caller.settings.permissions().map_err(internal)?.grants;
            let cipher = Vault::open(key, &caller.tenant)?.keys.cipher;
            submission.request.export = prepare_import(&file, &submission.stack, &grants, &cipher)?;
            let file_hash = ring::digest::digest(&ring::digest::SHA256, &file);
            submission.export_fingerprint = key.fingerprint(&file_hash.as_ref());
            Ok(submission)
        });
        self.enqueue(checked.await?).await
    }

    pub async fn recover(self, request: proto::RecoverRequest) -> Result<proto::Operation> {
        let mut submission = Submission::new(OperationKind::Recover, request.stack, request.idempotency_key)?;
        if request.adopt.values().any(String::is_empty) {
            return Err(invalid("a resource that is adopted needs its ID"));
        }
        submission.request.adopt = request.adopt;
        self.enqueue(submission).await
    }
}
