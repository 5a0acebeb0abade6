//! Queues an operation of any kind, in one transaction with every check that depends on the records.

use std::collections::BTreeMap;

use serde_json::json;
use tonic::Code;
use wardian_service_operation::{StackName, random_hex};
use wardian_service_store::{Operation, OperationFilter, OperationKind, Phase, Records, Stack, now};

use super::auth::{Caller, Principal};
use super::error::{Result, invalid, not_found, refuse};
use crate::app_state::show_size;
use crate::audit::Actor;
use crate::proto;
use crate::request::{self, OperationRequest};
use crate::role::ComponentRole;

const MAX_KEY_BYTES: usize = 200;

/// A request that has passed every check that does not need the records.
pub(super) struct Submission {
    pub kind: OperationKind,
    pub stack: StackName,
    pub request: OperationRequest,
    /// Digests by role.
    pub components: BTreeMap<String, String>,
    pub idempotency_key: String,
    pub approved_preview: String,
    /// Identifies an import's export for idempotency. The export itself cannot, since its ciphertexts differ each time.
    pub export_fingerprint: Vec<u8>,
}

impl Submission {
    pub fn new(kind: OperationKind, stack: Option<proto::StackName>, idempotency_key: String) -> Result<Self> {
        if idempotency_key.len() > MAX_KEY_BYTES || idempotency_key.contains(char::is_control) {
            return Err(invalid(format!(
                "an idempotency key has at most {MAX_KEY_BYTES} bytes, and no control characters"
            )));
        }
        Ok(Self {
            kind,
            stack: stack_name(stack)?,
            request: OperationRequest::default(),
            components: BTreeMap::new(),
            idempotency_key,
            approved_preview: String::new(),
            export_fingerprint: Vec::new(),
        })
    }
}

pub(super) fn stack_name(stack: Option<proto::StackName>) -> Result<StackName> {
    let proto::StackName { project, name } = stack.ok_or_else(|| invalid("the request names no stack"))?;
    StackName::new(&project, &name).map_err(invalid)
}

impl Caller {
    pub(super) async fn enqueue(self, submission: Submission) -> Result<proto::Operation> {
        let operation = self.write(|records, caller| caller.admit(records, submission)).await?;
        if operation.phase == Phase::Queued {
            self.api.dispatch.queued();
        }
        self.read(move |records, caller| caller.show(records, &operation)).await
    }

    fn admit(&self, records: &mut Records, submission: Submission) -> Result<Operation> {
        let Submission { kind, stack, request, components, idempotency_key, approved_preview, export_fingerprint } =
            submission;
        let key = &self.app().key;
        let tenant = self.tenant.name.clone();
        let binding = [key.fingerprint(&components), key.fingerprint(&(&request.config, &request.secrets))].concat();
        let whole = (kind.as_str(), stack.to_string(), &binding, &approved_preview, &request.adopt, export_fingerprint);
        let fingerprint = key.fingerprint(&whole);
        match records.operation_by_key(&tenant, &idempotency_key)? {
            Some(first) if first.fingerprint == fingerprint => return Ok(first),
            Some(first) => {
                let message =
                    format!("this idempotency key is that of the operation `{}`, whose request differs", first.id);
                return refuse(Code::AlreadyExists, message);
            }
            None => {}
        }

        let operation = Operation {
            id: format!("op-{}", random_hex(10)),
            stack: stack.to_string(),
            component: components.get(&ComponentRole::Program.to_string()).cloned().unwrap_or_default(),
            token: self.token.id.clone(),
            submitted: now(),
            tenant,
            kind,
            idempotency_key,
            fingerprint,
            binding,
            approved_preview,
            ..Operation::default()
        };
        let sealed = request.seal(key, &operation.id);
        self.require_service()?;
        for digest in components.values() {
            self.component(records, digest)?;
        }
        let stack = self.stack_for(records, &operation)?;
        if !operation.approved_preview.is_empty() {
            request::check_approval(records, &operation, &stack)?;
        }
        self.require_quotas(records, &operation, &stack, sealed.len())?;

        let operation = records.add_operation(operation, &sealed)?;
        records.set_holds(&operation.tenant, &operation.id, &components, now())?;
        let detail = json!({
            "stack": operation.stack,
            "kind": kind.as_str(),
            "components": components,
            "config": Vec::from_iter(request.config.keys()),
            "secrets": Vec::from_iter(request.secrets.keys()),
            "withholds-secrets": request.withholds_secrets,
            "approved-preview": operation.approved_preview,
        });
        Actor::of_operation(&operation).record(records, "operation-submitted", detail)?;
        Ok(operation)
    }

    /// The operation's stack. A preview, an up or an import creates it if it is new.
    fn stack_for(
        &self,
        records: &mut Records,
        Operation { tenant, stack: name, kind, .. }: &Operation,
    ) -> Result<Stack> {
        match records.stack(tenant, name)? {
            Some(stack) if stack.interrupted_by.is_empty() || kind.may_run_on_interrupted_stack() => Ok(stack),
            Some(stack) => refuse(Code::FailedPrecondition, super::operations::needs_recovery(&stack)),
            None if matches!(kind, OperationKind::Preview | OperationKind::Up | OperationKind::Import) => {
                let stack = Stack { tenant: tenant.clone(), name: name.clone(), ..Stack::default() };
                records.put_stack(&stack)?;
                Ok(stack)
            }
            None => Err(not_found("stack", name)),
        }
    }

    /// A tenant that is over its quotas can still recover a stack, and destroy one that holds something.
    fn require_quotas(&self, records: &mut Records, operation: &Operation, stack: &Stack, bytes: usize) -> Result<()> {
        if operation.kind == OperationKind::Recover && !stack.interrupted_by.is_empty() {
            let filter = OperationFilter { stack: Some(stack.name.clone()), phase: Some(Phase::Queued) };
            let queued = records.operations(&stack.tenant, &filter, i64::MAX, i64::MAX)?;
            if queued.iter().all(|other| other.kind != OperationKind::Recover) {
                return Ok(());
            }
        }
        let limit = self.settings.quotas.queue;
        if records.queue_length(&stack.tenant)? >= limit.into() {
            let message =
                format!("this tenant has its {limit} operations queued already (`quotas.queue`); try again later");
            return refuse(Code::ResourceExhausted, message);
        }
        let frees_room = operation.kind == OperationKind::Destroy && stack.size > bytes as i64;
        if frees_room { Ok(()) } else { self.require_storage(records, bytes as i64) }
    }

    pub(super) fn require_storage(&self, records: &mut Records, bytes: i64) -> Result<()> {
        let limit = self.settings.quotas.storage;
        if (records.storage(&self.tenant.name)? + bytes) as u64 <= limit {
            return Ok(());
        }
        let message = format!(
            "this tenant would store more than its {} (`quotas.storage`); delete components or destroy stacks, or have \
             the quota raised",
            show_size(limit)
        );
        refuse(Code::ResourceExhausted, message)
    }

    /// Refuses new work while the service drains, or has no room for it.
    pub(super) fn require_service(&self) -> Result<()> {
        if self.app().draining.is_cancelled() {
            return refuse(Code::Unavailable, "the service is stopping, and takes no new work; try again shortly");
        }
        Ok(self.app().require_disk_space()?)
    }
}
