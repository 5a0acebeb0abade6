//! Stacks and their states.

use futures::StreamExt;
use serde_json::{Value as Json, json};
use tonic::Streaming;
use wardian_checkpoint::{CheckpointError, Cipher, ParsedCheckpoint};
use wardian_service_operation::StackName;
use wardian_service_store::Kind;

use super::admission::{Application, stack_name};
use super::door::{Bearer, Caller, missing_right};
use super::error::{Result, internal, invalid, not_found, run_blocking};
use super::import::prepare_import;
use super::paging::Page;
use super::streams::{Outflow, chunks, gather, next_part};
use crate::hub::show_size;
use crate::proto::{self, Right};
use crate::shown;
use crate::state::MAX_STATE_BYTES;
use crate::vault::Vault;

impl Caller {
    pub async fn list_stacks(self, request: proto::ListStacksRequest) -> Result<proto::ListStacksResponse> {
        let page = Page::new(request.page)?;
        self.read(move |records, caller| {
            let found = records.stacks(&caller.tenant.name, &page.after, page.most())?;
            let (stacks, next_page) = page.cut(found, |stack| stack.name.clone());
            Ok(proto::ListStacksResponse { stacks: stacks.map(shown::stack).collect(), next_page })
        })
        .await
    }

    pub async fn get_outputs(self, request: proto::GetOutputsRequest) -> Result<proto::GetOutputsResponse> {
        let stack = stack_name(request.stack)?;
        let _turn = self.throttle.heavy.lock().await;
        let outputs = self.look(stack, request.show_secrets, "outputs", ParsedCheckpoint::into_outputs).await?;
        Ok(proto::GetOutputsResponse { outputs_json: outputs })
    }

    pub async fn export_state(self, request: proto::ExportStateRequest) -> Result<Outflow<proto::Chunk>> {
        let (stack, stream) = (stack_name(request.stack)?, self.throttle.open_stream(&self.settings.quotas).await?);
        let turn = self.throttle.heavy.clone().lock_owned().await;
        let export = self.look(stack, request.show_secrets, "state", ParsedCheckpoint::into_export).await?;
        Ok(chunks(export.into_bytes()).inspect(move |_| _ = (&stream, &turn)).boxed())
    }

    /// Reads a part of a stack's state, as JSON text. Secrets are shown only to those who could deploy a program that
    /// prints them, and only once the audit log says so.
    async fn look(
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
            self.write(|records, caller| Ok(caller.actor().did(records, "secrets-shown", detail)?)).await?;
        }
        let (hub, tenant) = (self.hub().clone(), self.tenant.clone());
        run_blocking(move || {
            let vault = Vault::open(&hub.key, &tenant)?;
            let cipher = if show_secrets { Some(&vault.keys.cipher) } else { None };
            let checkpoint = hub.backend.checkpoint(&tenant.name, &stack)?.parse()?;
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
        let _turn = self.throttle.heavy.clone().lock_owned().await;
        let first = next_part(&mut parts).await?.unwrap_or_default();
        let mut application = Application::new(Kind::Import, first.stack, first.idempotency_key)?;
        let most = (MAX_STATE_BYTES, format!("the service takes no state larger than {}", show_size(MAX_STATE_BYTES)));
        let file = gather(first.data, &mut parts, |part| part.data, most).await?;
        let caller = self.clone();
        let checked = run_blocking(move || {
            let (key, grants) = (&caller.hub().key, caller.settings.terms().map_err(internal)?.grants);
            let cipher = Vault::open(key, &caller.tenant)?.keys.cipher;
            application.request.export = prepare_import(&file, &application.stack, &grants, &cipher)?;
            application.export_fingerprint =
                key.fingerprint(&ring::digest::digest(&ring::digest::SHA256, &file).as_ref());
            Ok(application)
        });
        self.enqueue(checked.await?).await
    }

    pub async fn recover(self, request: proto::RecoverRequest) -> Result<proto::Operation> {
        let mut application = Application::new(Kind::Recover, request.stack, request.idempotency_key)?;
        if request.adopt.values().any(String::is_empty) {
            return Err(invalid("a resource that is adopted needs its ID"));
        }
        application.request.adopt = request.adopt;
        self.enqueue(application).await
    }
}
