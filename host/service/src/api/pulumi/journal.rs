//! The routes that an update's own token opens: its journal, its lease and its end.

use std::sync::Arc;

use axum::http::Method;
use serde::Deserialize;
use serde_json::json;
use tonic::{Code, Status};
use wardian_checkpoint::JournalEntry;
use wardian_service_operation::protocol::{self, JournalRequest, MAX_JOURNAL_BYTES, PREVIEW_ID};
use wardian_service_operation::{OperationVerdict, hex};
use wardian_service_store::{DirectUpdate, Lock, Operation, Phase, Records, StopRequest, now};

use super::update::LEASE_MILLISECONDS;
use super::{Body, unserved};
use crate::api::auth::{Caller, Principal};
use crate::api::error::{ApiError, Result, internal, invalid, refuse, run_blocking};
use crate::api::stacks::MAX_IMPORT_BYTES;
use crate::api::{Api, tenants, tokens};
use crate::direct;
use crate::state::{encode, stack_name_of};

/// No step starts in a larger journal, which leaves room for the steps in flight to end.
const FULL_JOURNAL_BYTES: i64 = MAX_JOURNAL_BYTES as i64 / 2;

#[derive(Deserialize)]
struct Completion {
    status: String,
}

/// A request's entries, ready to be stored.
struct Batch {
    /// `None` if it has no entry that may be stored.
    data: Option<Vec<u8>>,
    bytes: i64,
    /// Why the steps that it would begin must not start.
    refusal: Option<ApiError>,
}

impl Api {
    /// The token is the update's ID and a keyed hash of it, so any API server can check it.
    pub(super) fn update_token(&self, id: &str) -> String {
        format!("{id}.{}", hex(&self.app.key.fingerprint(&("update-token", id))))
    }

    pub(super) async fn route_update(&self, token: &str, method: &Method, path: &[&str], body: Body) -> Result<String> {
        let ["stacks", _, _, _, _, id, rest @ ..] = path else { return unserved() };
        if tokens::hash(token) != tokens::hash(&self.update_token(id)) {
            return refuse(Code::Unauthenticated, "this is not the update's token");
        }
        match (method.as_str(), rest) {
            ("POST", ["events", ..]) => body.discard().await,
            ("POST", ["complete" | "renew_lease"]) if *id == PREVIEW_ID => body.discard().await,
            ("POST", ["renew_lease"]) => {
                let (caller, update) = self.running_update(id).await?;
                caller.extend_lease(update, None, 0).await?;
            }
            ("POST", ["complete"]) => self.complete(id, body).await?,
            ("PATCH", ["journalentries"]) => {
                let (caller, update) = self.running_update(id).await?;
                caller.add_entries(update, body).await?;
            }
            _ => return unserved(),
        }
        Ok(json!({"token": token}).to_string())
    }

    /// An update outlasts the expiry of the token that began it, but not its revocation.
    async fn running_update(&self, id: &str) -> Result<(Caller, Operation)> {
        let api = self.clone();
        let id = id.to_owned();
        let find = move |records: &mut Records| {
            let update = records.operation(&id)?.filter(|update| update.phase == Phase::Running).ok_or_else(fenced)?;
            let token = records.token(&update.token)?.filter(|token| !token.revoked).ok_or_else(fenced)?;
            Ok((api.caller(Arc::new(token), tenants::find(records, &update.tenant)?)?, update))
        };
        self.app.store.read(find).await
    }

    async fn complete(&self, id: &str, body: Body) -> Result<()> {
        let (caller, update) = self.running_update(id).await?;
        let (verdict, message) = match caller.read_json::<Completion>(body).await?.status.as_str() {
            "succeeded" => (OperationVerdict::Succeeded, ""),
            status if status == "cancelled" || update.stop != StopRequest::No => {
                (OperationVerdict::Cancelled, "it was cancelled")
            }
            _ => (OperationVerdict::EngineError, "its CLI has failed, and has told its user why"),
        };
        Ok(direct::end(&self.app, &update, verdict, message).await?)
    }
}

impl Caller {
    /// The CLI starts a step only once its entry is accepted. An entry that ends a step is stored in any case.
    async fn add_entries(&self, update: Operation, body: Body) -> Result<()> {
        let ciphers = self.ciphers(&update.tenant, &stack_name_of(&update)?)?;
        let (text, _permit) = self.read_body(body, MAX_IMPORT_BYTES).await?;
        let id = update.id.clone();
        let lease = self.read(move |records, _| records.direct_update(&id)?.ok_or_else(fenced)).await?;
        let mut refusal = None;
        if update.stop != StopRequest::No {
            refusal = Some(Status::permission_denied("the operation was cancelled, so it starts no more steps").into());
        } else if lease.bytes > FULL_JOURNAL_BYTES {
            refusal = Some(Status::resource_exhausted("the update's journal is too large for another step").into());
        }
        let batch = run_blocking(move || read_batch(&ciphers.to_stored(&text)?, refusal)).await?;
        self.extend_lease(update, batch.data, batch.bytes).await?;
        batch.refusal.map_or(Ok(()), Err)
    }

    /// Also adds a batch to the journal, if there is one.
    async fn extend_lease(&self, update: Operation, data: Option<Vec<u8>>, bytes: i64) -> Result<()> {
        let write = move |records: &mut Records| {
            if !records.lock_claim(&update)? {
                return Err(fenced());
            }
            let mut lease = records.direct_update(&update.id)?.ok_or_else(fenced)?;
            if let Some(data) = data {
                lease.bytes += bytes;
                if lease.bytes as u64 > MAX_JOURNAL_BYTES {
                    return refuse(Code::ResourceExhausted, "the update's journal is too large");
                }
                records.add_to_journal(&update.id, lease.batches, &data)?;
                lease.batches += 1;
            }
            Ok(records.put_direct_update(&DirectUpdate { expires: now() + LEASE_MILLISECONDS, ..lease })?)
        };
        self.app().store.write(Lock::Rows, write).await
    }
}

/// Refuses a CLI that would encrypt a state's secrets in a way that the service cannot read.
pub(super) fn require_own_secrets(provider: Option<&str>) -> Result<()> {
    if provider.is_none_or(|provider| provider == "service") {
        return Ok(());
    }
    Err(invalid("the service keeps a stack's secrets itself; run `pulumi stack change-secrets-provider default`"))
}

fn read_batch(json: &str, mut refusal: Option<ApiError>) -> Result<Batch> {
    let mut entries = Vec::new();
    for text in protocol::parse::<JournalRequest>(json)?.entries {
        let entry: JournalEntry = protocol::parse(text.get())?;
        entry.check().map_err(|error| invalid(format!("the service cannot take an entry, since {error}")))?;
        require_own_secrets(entry.secrets_provider())?;
        if entry.has_snippets() {
            refusal = Some(invalid("a state may not have snippets"));
        } else {
            entries.push((text.get(), entry.begins().is_some()));
        }
    }
    // An error is the answer to every entry of the request, so none of its steps will start.
    if refusal.is_some() {
        entries.retain(|(_, begins_step)| !begins_step);
    }
    let texts = Vec::from_iter(entries.into_iter().map(|(text, _)| text));
    let data = if texts.is_empty() { None } else { Some(encode(&format!("[{}]", texts.join(",")))) };
    Ok(Batch { data, bytes: json.len().try_into().map_err(internal)?, refusal })
}

fn fenced() -> ApiError {
    Status::permission_denied("the update no longer has its stack").into()
}
