//! Stacks and their states.

use std::ops::RangeInclusive;

use futures::StreamExt;
use serde_json::json;
use tonic::{Code, Streaming};
use wardian_checkpoint::{Cipher, State, StateError};
use wardian_service_operation::{MAX_STATE_BYTES, StackName};
use wardian_service_store::{OperationKind, Records, Stack, now};

use super::auth::{Caller, Principal};
use super::error::{Result, internal, invalid, not_found, refuse, run_blocking};
use super::import::prepare_import;
use super::paging::Page;
use super::streams::{ResponseStream, chunks, next_part, read_file};
use super::throttle::Payload;
use crate::app_state::show_size;
use crate::error::ServiceError;
use crate::proto::{self, Right};
use crate::state::StoredState;
use crate::vault::Vault;
use crate::{approval, to_proto};

/// An export is indented, and so is larger than its state.
pub(super) const MAX_IMPORT_BYTES: u64 = MAX_STATE_BYTES / 2 * 3;

const DRIFT_INTERVAL_SECONDS: RangeInclusive<u64> = 5 * 60..=366 * 24 * 3_600;

/// Which state a caller wants to read.
pub(super) struct StateRequest {
    pub stack: StackName,
    /// 0 for the state as it is now.
    pub version: u64,
    pub show_secrets: bool,
    /// The part of the state, for the audit log.
    pub what: &'static str,
}

pub(super) fn parse_stack_name(stack: Option<proto::StackName>) -> Result<StackName> {
    let proto::StackName { project, name } = stack.ok_or_else(|| invalid("the request names no stack"))?;
    StackName::new(&project, &name).map_err(invalid)
}

/// Refuses a stack that may still have something in a cloud.
pub(super) fn require_removable(records: &mut Records, stack: &Stack) -> Result<()> {
    let Stack { name, resources, version, .. } = stack;
    if *version > 0 && !records.has_state(stack)? {
        return Err(ServiceError::StateMissing { stack: name.clone() }.into());
    }
    if *resources > 0 {
        let message =
            format!("the stack `{name}` is not empty; delete its resources with `wardian destroy {name}` first");
        return refuse(Code::FailedPrecondition, message);
    }
    Ok(())
}

impl Caller {
    /// The stack that a request names, if the caller has this right on it.
    pub(super) fn stack_name(&self, stack: Option<proto::StackName>, right: Right) -> Result<StackName> {
        let name = parse_stack_name(stack)?;
        self.require_on(&name.to_string(), &[right])?;
        Ok(name)
    }

    pub(super) fn show_stack(&self, records: &mut Records, stack: Stack) -> Result<proto::Stack> {
        let is_protected = self.settings.protected.matches(&stack.name);
        let readers = records.readers(&stack)?;
        Ok(to_proto::stack(stack, is_protected, readers))
    }

    pub async fn list_stacks(self, request: proto::ListStacksRequest) -> Result<proto::ListStacksResponse> {
        let page = Page::new(request.page)?;
        let only = request.stack.map(|stack| self.stack_name(Some(stack), Right::Read)).transpose()?;
        let search = request.search.to_ascii_lowercase();
        self.read(move |records, caller| {
            let (found, next_page) = if let Some(name) = only {
                (vec![caller.stack(records, &name)?], String::new())
            } else {
                let fetch = |after: &str| Ok(records.stacks(&caller.tenant.name, after, page.limit())?);
                let is_listed = |Stack { name, .. }: &Stack| {
                    caller.has_on(name, Right::Read) && name.to_ascii_lowercase().contains(&search)
                };
                page.fill(fetch, |stack| stack.name.clone(), is_listed)?
            };
            let mut stacks = Vec::new();
            for stack in found {
                let last = records.last_change(&stack.tenant, &stack.name)?;
                let last = last.map(|operation| caller.show_in_list(records, &operation)).transpose()?;
                // A thousand stacks with their pending steps would not fit in a message.
                let last_change = last.map(|last| proto::Operation { pending_steps: Vec::new(), ..last });
                stacks.push(proto::Stack { last_change, ..caller.show_stack(records, stack)? });
            }
            Ok(proto::ListStacksResponse { stacks, next_page })
        })
        .await
    }

    pub async fn schedule_drift(self, request: proto::ScheduleDriftRequest) -> Result<proto::Stack> {
        let name = self.stack_name(request.stack, Right::Manage)?;
        let seconds = request.interval_seconds;
        if seconds != 0 && !DRIFT_INTERVAL_SECONDS.contains(&seconds) {
            return Err(invalid("the time between two checks for drift is from five minutes to a year"));
        }
        self.write(move |records, caller| {
            let drift_due = if seconds == 0 { 0 } else { now() };
            let stack = Stack { drift_interval: seconds as i64 * 1000, drift_due, ..caller.stack(records, &name)? };
            caller.require_storage(records, 0)?;
            records.put_stack(&stack)?;
            caller.actor().record(records, "drift-scheduled", json!({"stack": stack.name, "seconds": seconds}))?;
            caller.show_stack(records, stack)
        })
        .await
    }

    pub async fn get_outputs(self, request: proto::GetOutputsRequest) -> Result<proto::GetOutputsResponse> {
        if !request.owner.is_empty() && request.owner != self.tenant.name {
            return self.shared_outputs(request).await;
        }
        let show_secrets = request.show_secrets;
        let stack = self.stack_name(request.stack, Right::Read)?;
        let wanted = StateRequest { stack, version: 0, show_secrets, what: "outputs" };
        let outputs = move |state: State, cipher: &Cipher| {
            Ok(state.outputs(if show_secrets { Some(cipher) } else { None })?.to_string())
        };
        Ok(proto::GetOutputsResponse { outputs_json: self.read_state(wanted, outputs).await? })
    }

    pub async fn export_state(self, request: proto::ExportStateRequest) -> Result<ResponseStream<proto::Chunk>> {
        let proto::ExportStateRequest { stack, show_secrets, version, salt } = request;
        let wanted = StateRequest { stack: self.stack_name(stack, Right::Read)?, version, show_secrets, what: "state" };
        let stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let export = move |state: State, cipher: &Cipher| {
            let salt = if salt.is_empty() { cipher.salt() } else { &salt };
            if show_secrets { state.export_with_secrets(cipher, salt) } else { Ok(state.export(cipher)) }
        };
        let export = self.read_state(wanted, export).await?;
        let mut payload = Payload::default();
        self.throttle.hold(&mut payload, export.len())?;
        // The closure keeps the stream's slot and its bytes counted until the response has been sent.
        Ok(chunks(export.into_bytes()).inspect(move |_| _ = (&stream, &payload)).boxed())
    }

    /// Reads a part of a stack's state. Secrets are shown only to those who could deploy a program that
    /// prints them, and only once the audit log says so.
    pub(super) async fn read_state<T: Send + 'static>(
        &self,
        StateRequest { stack, version, show_secrets, what }: StateRequest,
        part: impl FnOnce(State, &Cipher) -> Result<T, StateError> + Send + 'static,
    ) -> Result<T> {
        if show_secrets {
            self.require_secrets(&stack.to_string())?;
        }
        let _turn = self.throttle.heavy_work.lock().await;
        let detail = json!({"stack": stack.to_string(), "of": what});
        let read = self.read(move |records, caller| {
            let stack = caller.stack(records, &stack)?;
            match version.try_into().unwrap_or(i64::MAX) {
                0 => Ok(StoredState::current(records, &stack)?),
                version => Ok(StoredState::of_version(records, &stack, version)?),
            }
        });
        let stored = read.await?;
        if show_secrets {
            self.write(|records, caller| caller.record_secrets_shown(records, detail)).await?;
        }
        let caller = self.clone();
        run_blocking(move || Ok(part(stored.load()?, &Vault::open(&caller.app().key, &caller.tenant)?.keys.cipher)?))
            .await
    }

    /// A tenant that is over its quota can still export its stacks, but cannot fill the audit log by doing so.
    pub(super) fn record_secrets_shown(&self, records: &mut Records, detail: serde_json::Value) -> Result<()> {
        if self.excess_storage(records, 0)? > 0 && !self.throttle.may_log_refusal() {
            self.require_storage(records, 0)?;
        }
        Ok(self.actor().record(records, "secrets-shown", detail)?)
    }

    pub(super) fn stack(&self, records: &mut Records, name: &StackName) -> Result<Stack> {
        let name = name.to_string();
        records
            .stack(&self.tenant.name, &name)?
            .filter(|stack| stack.is_listed)
            .ok_or_else(|| not_found("stack", &name))
    }

    pub async fn remove_stack(self, request: proto::RemoveStackRequest) -> Result<proto::RemoveStackResponse> {
        let name = self.stack_name(request.stack, Right::Destroy)?;
        self.remove_empty_stack(name).await.map(|()| proto::RemoveStackResponse {})
    }

    pub(super) async fn remove_empty_stack(&self, name: StackName) -> Result<()> {
        self.require_unprotected(&name)?;
        self.write(move |records, caller| {
            let stack = caller.stack(records, &name)?;
            if let Some(id) = records.any_unfinished(&stack.tenant, &stack.name)? {
                return refuse(Code::FailedPrecondition, format!("the stack's operation `{id}` has not finished"));
            }
            require_removable(records, &stack)?;
            caller.actor().record(records, "stack-removed", json!({"stack": stack.name}))?;
            Ok(records.remove_stack(stack)?)
        })
        .await
    }

    /// For a change that has no preview.
    pub(super) fn require_unprotected(&self, name: &StackName) -> Result<()> {
        let stack = name.to_string();
        if self.settings.protected.matches(&stack) { Err(approval::without_preview(stack).into()) } else { Ok(()) }
    }

    pub async fn import_state(self, mut parts: Streaming<proto::ImportStateRequest>) -> Result<proto::Operation> {
        let _stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let first = next_part(&mut parts).await?.unwrap_or_default();
        let mut submission =
            self.submission(OperationKind::Import, OperationKind::Import, first.stack, first.idempotency_key)?;
        let too_large = format!("the service takes no export larger than {}", show_size(MAX_IMPORT_BYTES));
        let (file, _payload) =
            read_file(first.data, &mut parts, |part| part.data, &self.throttle, MAX_IMPORT_BYTES, too_large).await?;
        let _turn = self.throttle.heavy_work.lock().await;
        let caller = self.clone();
        let checked = run_blocking(move || {
            let key = &caller.app().key;
            let grants = caller.settings.permissions().map_err(internal)?.grants;
            let cipher = Vault::open(key, &caller.tenant)?.keys.cipher;
            submission.request.export = prepare_import(&file, &submission.stack, Some(&grants), &cipher)?;
            let file_hash = ring::digest::digest(&ring::digest::SHA256, &file);
            submission.export_fingerprint = key.fingerprint(&file_hash.as_ref());
            Ok(submission)
        });
        self.clone().enqueue(checked.await?).await
    }
}
