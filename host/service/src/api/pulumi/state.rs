//! A state and its secrets, as the CLI reads and replaces them. Its secrets are under a key of that one stack.

use axum::http::header::USER_AGENT;
use axum::http::request::Parts;
use serde_json::json;
use tonic::Code;
use wardian_checkpoint::{Cipher, State, from_engine_secrets, reencrypt_secrets};
use wardian_service_operation::{OperationVerdict, StackName, protocol};
use wardian_service_store::{Lock, Operation, OperationKind, Records, Stack};

use super::update::NewDirectUpdate;
use super::{Body, unserved};
use crate::api::auth::{Caller, Principal};
use crate::api::error::{ApiError, Result, invalid, refuse, run_blocking};
use crate::api::import::prepare_import;
use crate::api::stacks::MAX_IMPORT_BYTES;
use crate::direct;
use crate::proto::{self, Right};
use crate::state::{NewState, StoredState};
use crate::vault::Vault;

/// The keys between which a state's secrets pass.
pub(super) struct Ciphers {
    stored: Cipher,
    of_cli: Cipher,
}

impl Ciphers {
    /// What the CLI has sent, with its secrets as they are stored. This blocks.
    pub fn to_stored(&self, json: &str) -> Result<String> {
        let stored = from_engine_secrets(json).and_then(|json| reencrypt_secrets(&json, &self.of_cli, &self.stored));
        stored.ok_or_else(|| {
            invalid("a secret is not under this stack's key; export the state with `--show-secrets`, and use `wardian stack import`")
        })
    }
}

impl Caller {
    pub(super) fn ciphers(&self, owner: &str, stack: &StackName) -> Result<Ciphers> {
        let vault = Vault::open(&self.app().key, &self.tenant)?;
        Ok(Ciphers { of_cli: vault.cipher_for(owner, stack), stored: vault.keys.cipher })
    }

    pub(super) async fn export_for_cli(&self, head: &Parts, name: StackName, version: Option<&str>) -> Result<String> {
        let version = version.map(str::parse::<i64>).transpose().map_err(|_| invalid("a version is a number"))?;
        let _turn = self.throttle.heavy_work.lock().await;
        let owned_name = name.clone();
        let read = self.read(move |records, caller| {
            let stack = caller.stack(records, &owned_name)?;
            let stored = match version {
                Some(version) => StoredState::of_version(records, &stack, version)?,
                None => StoredState::current(records, &stack)?,
            };
            Ok((stack, stored))
        });
        let (stack, stored) = read.await?;
        if version.is_none() && self.has_on(&stack.name, Right::Direct) {
            let token = self.token.id.clone();
            self.app().store.write(Lock::Rows, move |records| records.note_direct_read(&token, &stack)).await?;
        }
        self.export(head, self.tenant.name.clone(), name, move || stored.load()).await
    }

    /// Serves another tenant's stack, which has nothing here but the outputs that it has shared.
    pub(super) async fn route_shared(
        &self,
        head: &Parts,
        owner: &str,
        name: StackName,
        route: (&str, &[&str]),
        body: Body,
    ) -> Result<String> {
        let turn = self.throttle.heavy_work.lock().await;
        let outputs = self.find_shared(owner, &name).await?;
        match route {
            ("GET", []) => Ok(protocol::describe(owner, &name).to_string()),
            ("GET", ["export"]) => self.export(head, owner.into(), name, move || outputs.load()).await,
            ("POST", [route @ ("decrypt" | "batch-decrypt")]) => {
                drop((turn, outputs));
                self.allow_shared_secrets(owner, &name).await?;
                self.crypt(owner, &name, route, body).await
            }
            _ => unserved(),
        }
    }

    async fn export(
        &self,
        head: &Parts,
        owner: String,
        name: StackName,
        load: impl FnOnce() -> crate::error::Result<State> + Send + 'static,
    ) -> Result<String> {
        let Ciphers { stored, of_cli } = self.ciphers(&owner, &name)?;
        let url = self.url_of(head);
        run_blocking(move || Ok(protocol::export(&load()?.reencrypted(&stored, &of_cli)?, &url, &owner, &name))).await
    }

    pub(super) async fn crypt_own(&self, name: StackName, route: &str, body: Body) -> Result<String> {
        if route.ends_with("decrypt") {
            self.require_secrets(&name.to_string())?;
            let detail = json!({"stack": name.to_string(), "of": "pulumi"});
            self.write(|records, caller| caller.record_secrets_shown(records, detail)).await?;
        }
        self.crypt(&self.tenant.name, &name, route, body).await
    }

    async fn crypt(&self, owner: &str, name: &StackName, route: &str, body: Body) -> Result<String> {
        let cipher = self.ciphers(owner, name)?.of_cli;
        let route = route.to_owned();
        let (text, _permit) = self.read_body(body, MAX_IMPORT_BYTES).await?;
        run_blocking(move || Ok(protocol::answer_secrets(&route, &text, &cipher)?)).await
    }

    /// `pulumi state` reads a state, edits it and imports it. That must not undo what was deployed in between.
    pub(super) async fn import_from_cli(&self, head: &Parts, name: StackName, body: Body) -> Result<String> {
        self.require_direct(&name)?;
        let ciphers = self.ciphers(&self.tenant.name, &name)?;
        let (text, permit) = self.read_body(body, MAX_IMPORT_BYTES).await?;
        let owned_name = name.clone();
        let prepare = move || {
            let json = prepare_import(ciphers.to_stored(&text)?.as_bytes(), &owned_name, None, &ciphers.stored)?;
            Ok(NewState::of(&State::parse(&json)?))
        };
        let state = run_blocking(prepare).await?;
        drop(permit);
        let mut payload = Default::default();
        self.throttle.hold(&mut payload, state.stored_bytes())?;

        let command = command_of(head).unwrap_or_default();
        let is_edit = command != "stack import";
        let details = proto::Operation { note: format!("pulumi {command}").trim_end().into(), ..Default::default() };
        let token = self.token.id.clone();
        let store = move |records: &mut Records, operation: &Operation, stack: Stack| {
            if is_edit && records.direct_read(&token, &stack.name)?.is_some_and(|read| read != stack.revision) {
                return refuse(
                    Code::Aborted,
                    "the stack has changed since this CLI read it, so nothing was written; start again",
                );
            }
            state.clone().store(records, stack, &operation.id).map(drop).map_err(ApiError::from)
        };
        let new = NewDirectUpdate { action: OperationKind::Import, details, configuration: Default::default() };
        let operation = self.take_turn(name, new, store).await?;
        direct::end(self.app(), &operation, OperationVerdict::Succeeded, "").await?;
        Ok(json!({"updateId": operation.id}).to_string())
    }
}

/// The CLI's command, such as `state delete`. Its user agent ends in `; cmd=state-delete)`.
fn command_of(head: &Parts) -> Option<String> {
    let (_, rest) = head.headers.get(USER_AGENT)?.to_str().ok()?.split_once("cmd=")?;
    let command: String = rest.chars().take_while(|c| c.is_ascii_lowercase() || *c == '-').take(50).collect();
    Some(command.replace('-', " "))
}
