//! Queues an operation of any kind, in one transaction with every check that depends on the records.

use std::collections::BTreeMap;

use serde_json::json;
use tonic::Code;
use wardian_service_operation::{StackName, config_denials, random_hex};
use wardian_service_store::{Component, Operation, OperationKind, Phase, Records, Stack, now};

use super::auth::{Caller, Principal};
use super::error::{Result, internal, invalid, not_found, refuse};
use crate::audit::Actor;
use crate::error::ServiceError;
use crate::request::{self, OperationRequest};
use crate::role::ComponentRole;
use crate::{project, proto};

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
    /// The ID of the earlier up whose removals this one confirms.
    pub confirmed_up: String,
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
            confirmed_up: String::new(),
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
        let Submission {
            kind,
            stack: name,
            mut request,
            components,
            idempotency_key,
            approved_preview,
            confirmed_up,
            export_fingerprint,
        } = submission;
        let key = &self.app().key;
        let tenant = self.tenant.name.clone();
        let binding = [key.fingerprint(&components), key.fingerprint(&(&request.config, &request.secrets))].concat();
        let whole = (
            kind.as_str(),
            name.to_string(),
            &binding,
            approved_preview.clone() + &confirmed_up,
            &request.adopt,
            export_fingerprint,
        );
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
            stack: name.to_string(),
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
        self.require_service()?;
        if !confirmed_up.is_empty() {
            request.removable = Some(request::read_removals(records, key, &operation, &confirmed_up)?);
        }
        let sealed = request.seal(key, &operation.id);
        let mut has_project = false;
        for (role, digest) in &components {
            has_project |= self.require_component(records, role, digest, &name)?.is_project;
        }
        // A project's worker checks this too, and can then also name what its plugins lack.
        if !has_project {
            self.require_config(&name, &request)?;
        }
        let stack = self.stack_for(records, &operation)?;
        // Old previews may make way here, so the approved one is looked for afterwards.
        self.require_quotas(records, &operation, &stack, sealed.len())?;
        if !operation.approved_preview.is_empty() {
            request::check_approval(records, &operation, &stack)?;
        }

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
            "confirmed-up": confirmed_up,
        });
        Actor::of_operation(&operation).record(records, "operation-submitted", detail)?;
        Ok(operation)
    }

    fn require_component(
        &self,
        records: &mut Records,
        role: &str,
        digest: &str,
        stack: &StackName,
    ) -> Result<Component> {
        let component = self.component(records, digest)?;
        if !component.is_project {
            return Ok(component);
        }
        if ComponentRole::parse(role) != Some(ComponentRole::Program) {
            return Err(invalid(format!(
                "`{digest}` is a project, and a provider or a policy pack must be a built component"
            )));
        }
        let name = project::manifest_of(records, &component)?.name;
        if name != stack.project() {
            let name = wardian_report::clip(&name, 100);
            return Err(invalid(format!("`{digest}` is the project {name:?}, and `{stack}` is not one of its stacks")));
        }
        // Otherwise it might make way for its own operation.
        records.touch_component(&component.tenant, digest, now())?;
        Ok(component)
    }

    fn require_config(&self, stack: &StackName, request: &OperationRequest) -> Result<()> {
        let grants = self.settings.permissions().map_err(internal)?.grants;
        let denials = config_denials(&grants, stack.project(), request.keys());
        if denials.is_empty() { Ok(()) } else { Err(ServiceError::Denied(denials).into()) }
    }

    /// The operation's stack. An up or an import creates it if it is new. A preview needs none, and creates none that is
    /// listed.
    fn stack_for(
        &self,
        records: &mut Records,
        Operation { tenant, stack: name, kind, .. }: &Operation,
    ) -> Result<Stack> {
        let stack = match records.stack(tenant, name)? {
            Some(stack) if !stack.interrupted_by.is_empty() && !kind.may_run_on_interrupted_stack() => {
                return refuse(Code::FailedPrecondition, super::operations::needs_recovery(&stack));
            }
            Some(stack) if stack.is_listed => return Ok(stack),
            Some(stack) => stack,
            None => Stack { tenant: tenant.clone(), name: name.clone(), ..Stack::default() },
        };
        let is_listed = match kind {
            OperationKind::Preview => false,
            OperationKind::Up | OperationKind::Import => true,
            _ => return Err(not_found("stack", name)),
        };
        let stack = Stack { is_listed, ..stack };
        records.put_stack(&stack)?;
        Ok(stack)
    }
}
