//! Starts an update of someone's own CLI, as an operation that has its stack until it ends or its lease runs out.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;
use tonic::Code;
use wardian_checkpoint::JOURNAL_VERSION;
use wardian_service_operation::protocol::{NewUpdate, PREVIEW_ID, StartUpdate};
use wardian_service_operation::{OperationVerdict, StackName};
use wardian_service_store::{DirectUpdate, Operation, OperationKind, Phase, Records, Stack, now};

use super::Body;
use crate::api::auth::{Caller, Principal};
use crate::api::error::{Result, invalid, not_found, refuse};
use crate::api::operations::needs_recovery;
use crate::api::submit::{MAX_COMMIT_BYTES, MAX_NOTE_BYTES};
use crate::audit::Actor;
use crate::configuration::{Configuration, HIDDEN};
use crate::request::{OperationRequest, RecordedRequest};
use crate::work::Worker;
use crate::{direct, proto, to_proto};

/// The CLI takes its lease to last five minutes, and renews it when half of that has passed.
pub(super) const LEASE_MILLISECONDS: i64 = 5 * 60_000;

/// How long a CLI waits for the stack's other operations.
const TURN_WAIT: Duration = Duration::from_secs(10 * 60);
const TURN_POLL: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(super) struct NewDirectUpdate {
    pub action: OperationKind,
    pub details: proto::Operation,
    pub configuration: Configuration,
}

impl Caller {
    /// A preview writes nothing, so it is no operation.
    pub(super) async fn create_update(&self, name: StackName, kind: &str, body: Body) -> Result<String> {
        let update: NewUpdate = self.read_json(body).await?;
        // An up previews first. It is refused before that, and so before its user is asked to confirm.
        if kind != "preview" {
            self.require_direct(&name)?;
        }
        if update.is_preview(kind) {
            return Ok(json!({"updateID": PREVIEW_ID}).to_string());
        }
        let action = match kind {
            "refresh" => OperationKind::Refresh,
            "destroy" => OperationKind::Destroy,
            _ => OperationKind::Up,
        };
        let new = NewDirectUpdate { action, details: details_of(&update), configuration: configuration_of(&update) };
        let operation = self.take_turn(name, new, |_, _, _| Ok(())).await?;
        Ok(json!({"updateID": operation.id}).to_string())
    }

    pub(super) async fn start_update(&self, name: StackName, id: &str, body: Body) -> Result<String> {
        let journal_version = self.read_json::<StartUpdate>(body).await?.journal_version.min(JOURNAL_VERSION);
        let token = self.api.update_token(id);
        if id == PREVIEW_ID {
            return Ok(json!({"token": token, "journalVersion": journal_version}).to_string());
        }
        let id = id.to_owned();
        let read = self.read(move |records, caller| {
            let is_callers = |it: &Operation| it.token == caller.token.id && it.stack == name.to_string();
            let update = records.operation(&id)?.filter(|it| it.kind == OperationKind::Direct && is_callers(it));
            Ok((update.ok_or_else(|| not_found("update", &id))?, caller.stack(records, &name)?))
        });
        let (update, stack) = read.await?;
        if journal_version < 1 {
            let message = "this Pulumi CLI writes no journal; upgrade it, and do not set PULUMI_DISABLE_JOURNALING";
            direct::end(self.app(), &update, OperationVerdict::EngineError, message).await?;
            return Err(invalid(message));
        }
        Ok(json!({"version": stack.version + 1, "token": token, "journalVersion": journal_version}).to_string())
    }

    pub(super) async fn cancel_update(&self, id: &str) -> Result<String> {
        self.clone().cancel_operation(proto::CancelOperationRequest { id: id.into(), force: true }).await?;
        Ok("{}".into())
    }

    /// Waits until the stack has no unfinished operation, and starts one. `first` runs in the same transaction.
    pub(super) async fn take_turn(
        &self,
        name: StackName,
        new: NewDirectUpdate,
        first: impl Fn(&mut Records, &Operation, Stack) -> Result<()> + Clone + Send + 'static,
    ) -> Result<Operation> {
        let _stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let deadline = Instant::now() + TURN_WAIT;
        loop {
            self.require_service()?;
            let stack = name.to_string();
            let ahead =
                self.read(move |records, caller| Ok(records.any_unfinished(&caller.tenant.name, &stack)?)).await?;
            match ahead {
                Some(id) if Instant::now() >= deadline => {
                    return refuse(Code::Aborted, format!("the stack is still busy with the operation `{id}`"));
                }
                Some(_) => tokio::time::sleep(TURN_POLL).await,
                None => {
                    let name = name.clone();
                    let new = new.clone();
                    let first = first.clone();
                    let begun = self.write(move |records, caller| caller.begin(records, &name, new, first)).await?;
                    if let Some(operation) = begun {
                        return Ok(operation);
                    }
                }
            }
        }
    }

    /// `None` if another operation has come first.
    fn begin(
        &self,
        records: &mut Records,
        name: &StackName,
        NewDirectUpdate { action, details, configuration }: NewDirectUpdate,
        first: impl Fn(&mut Records, &Operation, Stack) -> Result<()>,
    ) -> Result<Option<Operation>> {
        let stack = self.stack(records, name)?;
        if records.any_unfinished(&stack.tenant, &stack.name)?.is_some() {
            return Ok(None);
        }
        // The stack may have been protected while this waited.
        let tenant = crate::api::tenants::find(records, &stack.tenant)?;
        self.api.caller(self.token.clone(), tenant)?.require_direct(name)?;
        if !stack.interrupted_by.is_empty() && action != OperationKind::Import {
            return refuse(Code::FailedPrecondition, needs_recovery(&stack));
        }
        if action != OperationKind::Destroy || stack.resources == 0 {
            self.require_storage(records, 0)?;
        }
        let operation = Operation {
            phase: Phase::Running,
            worker: Worker::new_claim(),
            revision: stack.revision,
            started: now(),
            offered: now(),
            attempts: 1,
            action,
            ..self.new_operation(OperationKind::Direct, name, details)
        };
        let key = &self.app().key;
        let id = operation.id.clone();
        let operation = records.add_operation(operation, &OperationRequest::default().seal(key, &id))?;
        records.add_request(&id, &RecordedRequest { configuration, ..Default::default() }.seal(key, &id))?;
        records.add_events(&id, &[to_proto::stored_event(proto::event::Detail::Started(proto::Started {}))])?;
        let detail = json!({"stack": stack.name, "kind": operation.kind.as_str(), "action": action.as_str()});
        Actor::of_operation(&operation).record(records, "operation-submitted", detail)?;
        records.put_direct_update(&DirectUpdate {
            operation: id,
            expires: now() + LEASE_MILLISECONDS,
            ..Default::default()
        })?;
        first(records, &operation, stack)?;
        Ok(Some(operation))
    }
}

fn details_of(NewUpdate { metadata, .. }: &NewUpdate) -> proto::Operation {
    let clip = |text: &str, max_bytes| text[..text.floor_char_boundary(max_bytes)].to_owned();
    let mut commit = clip(metadata.environment["git.head"].as_str().unwrap_or_default(), MAX_COMMIT_BYTES);
    if !commit.is_empty() && metadata.environment["git.dirty"] == "true" {
        commit += "-dirty";
    }
    proto::Operation { note: clip(&metadata.message, MAX_NOTE_BYTES), commit, ..Default::default() }
}

/// Nothing can repeat such an update, so its secrets are not kept.
fn configuration_of(update: &NewUpdate) -> Configuration {
    let mut values = Configuration::default();
    for (key, value) in update.config.as_object().into_iter().flatten() {
        match value["string"].as_str() {
            Some(text) if value["secret"] != true => values.config.insert(key.clone(), text.into()),
            _ => values.secrets.insert(key.clone(), HIDDEN.into()),
        };
    }
    values
}
