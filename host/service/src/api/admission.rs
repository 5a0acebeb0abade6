//! Queues an operation of any kind, in one transaction with every check that depends on the records.

use std::collections::BTreeMap;

use prost::Message;
use serde_json::json;
use tonic::Code;
use wardian_project_archive::Manifest;
use wardian_service_operation::{Sanitizer, StackName, StepOptions, config_denials, random_hex};
use wardian_service_store::{Operation, OperationKind, Phase, Records, Stack, now};

use super::auth::{Caller, Principal};
use super::error::{Result, internal, invalid, not_found, refuse};
use super::inheritance::Base;
use crate::audit::Actor;
use crate::error::ServiceError;
use crate::proto::Right;
use crate::request::{self, OperationRequest, RecordedRequest};
use crate::role::ComponentRole;
use crate::seal::ServiceKey;
use crate::{approval, project, proto, to_proto};

const MAX_KEY_BYTES: usize = 200;

/// A request that has passed every check that does not need the records.
pub(super) struct Submission {
    pub kind: OperationKind,
    /// The kind whose work it does or previews.
    pub action: OperationKind,
    pub stack: StackName,
    pub request: OperationRequest,
    /// Digests by role.
    pub components: BTreeMap<String, String>,
    pub base: Base,
    /// The fields of the operation that its author decides, such as its note.
    pub details: proto::Operation,
    pub idempotency_key: String,
    pub approved_preview: String,
    /// The ID of the earlier up whose removals this one confirms.
    pub confirmed_up: String,
    /// Identifies an import's export for idempotency. The export itself cannot, since its ciphertexts differ each time.
    pub export_fingerprint: Vec<u8>,
}

impl Submission {
    /// A keyed hash of what the caller has asked for, before anything is added from the records.
    fn fingerprint(&self, key: &ServiceKey) -> Vec<u8> {
        let Self { kind, action, request, base, .. } = self;
        let binding = approval::binding(key, &self.components, request);
        let plain = key.fingerprint(&(
            kind.as_str(),
            self.stack.to_string(),
            approval::deployed_part(&binding),
            self.approved_preview.clone() + &self.confirmed_up,
            &request.adopt,
            &self.export_fingerprint,
        ));
        let previews_another_kind = *kind == OperationKind::Preview && *action != OperationKind::Up;
        if previews_another_kind || *base != Base::Stack || request.options != StepOptions::default() {
            return key.fingerprint(&(plain, action.as_str(), base, &request.options));
        }
        plain
    }
}

impl Caller {
    /// Starts a submission, if the caller has the right for its kind on its stack.
    pub(super) fn submission(
        &self,
        kind: OperationKind,
        action: OperationKind,
        stack: Option<proto::StackName>,
        idempotency_key: String,
    ) -> Result<Submission> {
        let right = match kind {
            OperationKind::Preview | OperationKind::Drift => Right::Preview,
            OperationKind::Destroy => Right::Destroy,
            OperationKind::Direct => Right::Direct,
            OperationKind::Up | OperationKind::Refresh | OperationKind::Import | OperationKind::Recover => {
                Right::Update
            }
        };
        let stack = self.stack_name(stack, right)?;
        if idempotency_key.len() > MAX_KEY_BYTES || idempotency_key.contains(char::is_control) {
            return Err(invalid(format!(
                "an idempotency key has at most {MAX_KEY_BYTES} bytes, and no control characters"
            )));
        }
        Ok(Submission {
            kind,
            action,
            stack,
            request: OperationRequest::default(),
            components: BTreeMap::new(),
            base: Base::Stack,
            details: proto::Operation::default(),
            idempotency_key,
            approved_preview: String::new(),
            confirmed_up: String::new(),
            export_fingerprint: Vec::new(),
        })
    }

    pub(super) async fn enqueue(self, submission: Submission) -> Result<proto::Operation> {
        let operation = self.write(|records, caller| caller.admit(records, submission)).await?;
        if operation.phase == Phase::Queued {
            self.api.dispatch.queued();
        }
        self.read(move |records, caller| caller.show(records, &operation)).await
    }

    /// The record of a new operation of the caller's.
    pub(super) fn new_operation(&self, kind: OperationKind, stack: &StackName, details: proto::Operation) -> Operation {
        Operation {
            id: format!("op-{}", random_hex(10)),
            tenant: self.tenant.name.clone(),
            stack: stack.to_string(),
            token: self.token.id.clone(),
            subject: self.token.subject.clone(),
            submitted: now(),
            details: proto::Operation { author: self.name(), ..details }.encode_to_vec(),
            action: kind,
            kind,
            ..Operation::default()
        }
    }

    fn admit(&self, records: &mut Records, mut submission: Submission) -> Result<Operation> {
        let key = &self.app().key;
        let fingerprint = submission.fingerprint(key);
        if let Some(first) = self.repeated(records, &submission.idempotency_key, &fingerprint)? {
            return Ok(first);
        }
        self.require_service()?;
        let remembered = self.inherit(records, &mut submission)?;

        let Submission { kind, action, stack: name, mut request, components, mut details, confirmed_up, .. } =
            submission;
        let mut has_project = false;
        for (role, digest) in &components {
            if let Some(manifest) = self.require_component(records, role, digest, &name)? {
                // The history shows a plain value to every reader, so this cannot wait for the worker.
                project::mark_declared_secrets(&manifest.name, &manifest.config, &mut request.configuration);
                has_project = true;
            }
        }
        details.note = Sanitizer::new(request.configuration.secrets.values()).text(&details.note);
        if request.options != StepOptions::default() {
            details.options = Some(to_proto::step_options(request.options.clone()));
        }
        let rollback_to = details.rollback_to;
        let operation = Operation {
            component: components.get(&ComponentRole::Program.to_string()).cloned().unwrap_or_default(),
            binding: approval::binding(key, &components, &request),
            idempotency_key: submission.idempotency_key,
            approved_preview: submission.approved_preview,
            action,
            fingerprint,
            ..self.new_operation(kind, &name, details)
        };
        if !confirmed_up.is_empty() {
            request.removable = Some(request::read_removals(records, key, &operation, &confirmed_up)?);
        }
        // A project's worker checks this too, and can then also name what its plugins lack.
        if !has_project {
            self.require_config(&name, &request)?;
        }
        let stack = self.stack_for(records, &operation)?;
        let sealed = request.seal(key, &operation.id);
        // Old previews may make way here, so the approved one is looked for afterwards.
        self.require_quotas(records, &operation, &stack, sealed.len())?;
        approval::check(records, &operation, &stack, &self.settings)?;

        let operation = records.add_operation(operation, &sealed)?;
        records.set_holds(&operation.tenant, &operation.id, &components, now())?;
        let detail = json!({
            "stack": operation.stack,
            "kind": kind.as_str(),
            "action": action.as_str(),
            "components": components,
            "config": Vec::from_iter(request.configuration.config.keys()),
            "secrets": Vec::from_iter(request.configuration.secrets.keys()),
            "options": request.options,
            "withholds-secrets": request.withholds_secrets,
            "approved-preview": operation.approved_preview,
            "confirmed-up": confirmed_up,
            "rollback-to": rollback_to,
        });
        Actor::of_operation(&operation).record(records, "operation-submitted", detail)?;
        let OperationRequest { configuration, options, .. } = request;
        let recorded = RecordedRequest { components, configuration, remembered, options };
        records.add_request(&operation.id, &recorded.seal(key, &operation.id))?;
        Ok(operation)
    }

    /// The operation that an earlier request with this idempotency key has queued.
    fn repeated(&self, records: &mut Records, key: &str, fingerprint: &[u8]) -> Result<Option<Operation>> {
        match records.operation_by_key(&self.tenant.name, key)? {
            Some(first) if first.fingerprint != fingerprint => {
                let other = if self.reaches(&first.stack) {
                    format!("the operation `{}`", first.id)
                } else {
                    "an operation".into()
                };
                refuse(Code::AlreadyExists, format!("this idempotency key is that of {other}, whose request differs"))
            }
            first => Ok(first),
        }
    }

    /// Returns the component's manifest if it is a project.
    fn require_component(
        &self,
        records: &mut Records,
        role: &str,
        digest: &str,
        stack: &StackName,
    ) -> Result<Option<Manifest>> {
        let component = self.component(records, digest)?;
        if !component.is_project {
            return Ok(None);
        }
        if ComponentRole::parse(role) != Some(ComponentRole::Program) {
            return Err(invalid(format!(
                "`{digest}` is a project, and a provider or a policy pack must be a built component"
            )));
        }
        let manifest = project::manifest_of(records, &component)?;
        if manifest.name != stack.project() {
            let name = wardian_report::clip(&manifest.name, 100);
            return Err(invalid(format!("`{digest}` is the project {name:?}, and `{stack}` is not one of its stacks")));
        }
        // Otherwise the storage quota might remove the project to make room for this very operation.
        records.touch_component(&component.tenant, digest, now())?;
        Ok(Some(manifest))
    }

    fn require_config(&self, stack: &StackName, request: &OperationRequest) -> Result<()> {
        let grants = self.settings.permissions().map_err(internal)?.grants;
        let denials = config_denials(&grants, stack.project(), request.configuration.keys());
        if denials.is_empty() { Ok(()) } else { Err(ServiceError::Denied(denials).into()) }
    }

    /// The operation's stack. An up or an import creates it if it is new. The preview of an up needs none, and creates
    /// none that is listed.
    fn stack_for(
        &self,
        records: &mut Records,
        Operation { tenant, stack: name, kind, action, .. }: &Operation,
    ) -> Result<Stack> {
        let stack = records.stack_or_new(tenant, name)?;
        if !stack.interrupted_by.is_empty() && !kind.may_run_on_interrupted_stack() {
            return refuse(Code::FailedPrecondition, super::operations::needs_recovery(&stack));
        }
        if stack.is_listed {
            return Ok(stack);
        }
        let is_listed = match kind {
            OperationKind::Preview if *action == OperationKind::Up => false,
            OperationKind::Up | OperationKind::Import => true,
            _ => return Err(not_found("stack", name)),
        };
        let stack = Stack { is_listed, ..stack };
        records.put_stack(&stack)?;
        Ok(stack)
    }
}
