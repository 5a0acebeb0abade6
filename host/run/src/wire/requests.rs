//! Checks a guest's decoded request, and sends it or answers it.

use prost::Message;
use wardian_proto::{
    Alias, DeploymentInfo, ReadResourceRequest, RegisterResourceOutputsRequest, RegisterResourceRequest,
    RegisterResourceResponse, Request, Struct, alias,
};
use wardian_value::Urn;

use crate::contract::{CallbackKind, EntityId, ResourceKind, Value};
use crate::entity::{EntityKind, STACK};
use crate::failure::{Rejection, SDK_FAULT};
use crate::naming::child_urn;
use crate::requests::check_names;
use crate::run::{ReplyPurpose, Run};

/// Replaces the guest's positions in one of the engine's requests, which all give these fields the same names. The
/// guest's own are paths in its sandbox.
macro_rules! set_position {
    ($request:expr, $position:expr) => {
        $request.source_position = $position;
        $request.stack_trace = None;
        $request.parent_stack_trace_handle.clear();
    };
}

impl Run {
    /// Guards and authorizes a request, and then sends or answers it. The stack must be registered already.
    pub(super) fn serve_request(&mut self, id: EntityId, mut request: Request) -> Result<(), Rejection> {
        let has_draft = self.entities[id].resource().is_some();
        match &request {
            Request::DeploymentInfo => {
                self.answer_with_deployment_info(id);
                return Ok(());
            }
            Request::Register(register) if !has_draft => return self.answer_with_stack(id, register),
            Request::Read(_) if !has_draft => return Err(Rejection::invalid("it was not declared", SDK_FAULT)),
            _ => {}
        }
        let inputs = self.guard_request(id, &mut request)?;
        self.authorize(&request, inputs.view())?;
        match request {
            Request::Outputs(outputs) if self.entities[STACK].urn() == Some(&outputs.urn) => {
                return self.keep_stack_outputs(id, outputs.outputs.unwrap_or_default());
            }
            Request::Register(ref register) => {
                self.note_sent_resource(id, &register.parent);
                let urns = register.alias_ur_ns.iter().map(|urn| Alias { alias: Some(alias::Alias::Urn(urn.clone())) });
                self.note_aliases(id, urns.chain(register.aliases.iter().cloned()).collect());
            }
            Request::Read(ref read) => self.note_sent_resource(id, &read.parent),
            _ => {}
        }
        self.note_hold(id, &request);
        self.call_engine(ReplyPurpose::Entity(id), request);
        Ok(())
    }

    /// Checks a request, marks its secrets and redirects its callbacks. Returns its properties or arguments.
    fn guard_request(&mut self, id: EntityId, request: &mut Request) -> Result<Value, Rejection> {
        match request {
            Request::Register(register) => return self.guard_register(id, register),
            Request::Read(read) => return self.guard_read(id, read),
            Request::Outputs(outputs) => return self.guard_outputs(outputs),
            Request::Exists(exists) => {
                self.check_package_ref(&exists.package_ref)?;
                return self.guard_inputs(&exists.r#type, &mut exists.properties);
            }
            Request::Call(call) => {
                self.check_package_ref(&call.package_ref)?;
                set_position!(call, self.source_position(id));
                return self.guard_inputs(&call.tok, &mut call.args);
            }
            Request::Invoke(invoke) => {
                self.check_package_ref(&invoke.package_ref)?;
                set_position!(invoke, self.source_position(id));
                // An SDK takes the marks off a function's arguments, since many providers cannot read them there. The
                // engine stores no arguments, so they go as they are, and the result is watched instead.
                let arguments = self.accept_properties(invoke.args.as_ref())?;
                let is_derived =
                    !invoke.tok.starts_with(Urn::BUILT_IN_PREFIX) && self.secrets.holds_given(arguments.view());
                if let EntityKind::Query(query) = &mut self.entities[id].kind {
                    query.marks.secret = is_derived;
                }
                return Ok(arguments);
            }
            Request::StackTransform(callback) => {
                let transform = self.adopt_callback(id, callback, CallbackKind::StackTransform)?;
                self.barriers.stack_transforms.push(transform);
            }
            Request::InvokeTransform(callback) => {
                let transform = self.adopt_callback(id, callback, CallbackKind::InvokeTransform)?;
                self.barriers.invoke_transforms.push(transform);
            }
            Request::Hook(hook) => {
                self.adopt_hook(id, hook.callback.as_mut(), CallbackKind::Hook, &hook.name, hook.ignore_errors)?
            }
            Request::ErrorHook(hook) => {
                self.adopt_hook(id, hook.callback.as_mut(), CallbackKind::ErrorHook, &hook.name, false)?
            }
            Request::DeploymentInfo
            | Request::SupportsFeature(_)
            | Request::Package(_)
            | Request::RequireVersion(_)
            | Request::Shutdown
            | Request::Log(_) => {}
        }
        Ok(Value::empty_map())
    }

    fn guard_register(&mut self, id: EntityId, register: &mut RegisterResourceRequest) -> Result<Value, Rejection> {
        let kind = match (register.remote, register.custom) {
            (true, _) => ResourceKind::Remote,
            (false, true) => ResourceKind::Custom,
            (false, false) => ResourceKind::Component,
        };
        self.identify(id, kind, &register.parent, &register.r#type, &register.name)?;
        self.secrets.check_raw_name("option `import`", &register.import_id, id)?;
        self.check_package_ref(&register.package_ref)?;
        set_position!(register, self.source_position(id));
        for transform in &mut register.transforms {
            self.adopt_callback(id, transform, CallbackKind::Transform)?;
        }
        for migration in &mut register.state_migrations {
            self.adopt_callback(id, migration, CallbackKind::StateMigration)?;
        }
        if let Some(resource) = self.entities[id].resource_mut() {
            resource.inheritance.has_transforms = !register.transforms.is_empty();
        }
        self.guard_trigger(&mut register.replacement_trigger, None)?;
        self.guard_inputs(&register.r#type, &mut register.object)
    }

    fn guard_read(&mut self, id: EntityId, read: &mut ReadResourceRequest) -> Result<Value, Rejection> {
        self.identify(id, ResourceKind::Read, &read.parent, &read.r#type, &read.name)?;
        // The ID may be an output, which settles after the declaration.
        self.secrets.check_raw_name("its ID", &read.id, self.entities.next_id())?;
        self.check_package_ref(&read.package_ref)?;
        set_position!(read, self.source_position(id));
        self.guard_inputs(&read.r#type, &mut read.properties)
    }

    /// The engine would take new outputs for any resource, and so let a guest rewrite what a provider has stored.
    fn guard_outputs(&mut self, outputs: &mut RegisterResourceOutputsRequest) -> Result<Value, Rejection> {
        let owner = self.entities.by_urn.get(&outputs.urn).and_then(|id| self.entities[*id].resource());
        if !owner.is_some_and(|owner| owner.kind == ResourceKind::Component) {
            let help = "register outputs only in a component's own constructor";
            return Err(Rejection::invalid("they are not those of a component that this program registered", help));
        }
        self.guard_properties(&mut outputs.outputs, None)
    }

    /// The engine's own types and functions read their inputs as names and URNs, so those get no marks.
    fn guard_inputs(&mut self, token: &str, inputs: &mut Option<Struct>) -> Result<Value, Rejection> {
        if token.starts_with(Urn::BUILT_IN_PREFIX) {
            return self.accept_properties(inputs.as_ref());
        }
        self.guard_properties(inputs, None)
    }

    /// Gives a draft the identity that its request has, and checks it.
    fn identify(
        &mut self,
        id: EntityId,
        kind: ResourceKind,
        parent: &str,
        type_token: &str,
        name: &str,
    ) -> Result<(), Rejection> {
        let parent_id = self.entities.by_urn.get(parent).copied().unwrap_or(STACK);
        if let Some(resource) = self.entities[id].resource_mut() {
            let declared_bytes = resource.type_token.len() + resource.name.len();
            resource.kind = kind;
            resource.parent = parent_id;
            type_token.clone_into(&mut resource.type_token);
            name.clone_into(&mut resource.name);
            self.entities.bytes += (type_token.len() + name.len()).saturating_sub(declared_bytes) as u64;
        }
        check_names(kind, type_token, name)?;
        if type_token.rsplit('$').next() == Some(Urn::STACK_TYPE) {
            return Err(Rejection::invalid("its type is that of the stack itself", "give it a type of its own"));
        }
        self.secrets.check_raw_name("its name", name, id)?;
        match self.entities.by_urn.get(&child_urn(&self.settings, parent, type_token, name)) {
            Some(first) => Err(Rejection::Duplicate(*first)),
            None => Ok(()),
        }
    }

    fn note_sent_resource(&mut self, id: EntityId, parent: &str) {
        let Some(resource) = self.entities[id].resource_mut() else { return };
        let urn = child_urn(&self.settings, parent, &resource.type_token, &resource.name);
        resource.urn = Some(urn.clone());
        self.entities.bytes += 2 * urn.len() as u64;
        self.entities.by_urn.insert(urn, id);
    }

    /// A package is authorized when it is registered, so a reference to any other must not be used.
    fn check_package_ref(&self, reference: &str) -> Result<(), Rejection> {
        if reference.is_empty() || self.wire.package_refs.contains(reference) {
            return Ok(());
        }
        Err(Rejection::invalid("it names a package that this program has not registered", SDK_FAULT))
    }

    /// The configuration is left out, since the guest gets it key by key.
    fn answer_with_deployment_info(&mut self, id: EntityId) {
        let settings = &self.settings;
        let info = DeploymentInfo {
            project: settings.project.clone(),
            stack: settings.stack.clone(),
            organization: settings.organization.clone(),
            dry_run: settings.preview,
            parallel: self.features.parallel,
            supported_features: self.features.listed.clone(),
            ..Default::default()
        };
        self.complete_with_bytes(id, info.encode_to_vec());
    }

    fn answer_with_stack(&mut self, id: EntityId, register: &RegisterResourceRequest) -> Result<(), Rejection> {
        if register.r#type != Urn::STACK_TYPE {
            return Err(Rejection::invalid("it was not declared", SDK_FAULT));
        }
        if std::mem::replace(&mut self.wire.has_stack, true) {
            return Err(Rejection::invalid(
                "it is registered twice",
                "load only one copy of Pulumi's SDK as the program",
            ));
        }
        // The host has registered the stack already, so none of these could take effect.
        let has_callbacks = !register.transforms.is_empty() || !register.state_migrations.is_empty();
        if register.custom || register.remote || !register.parent.is_empty() || has_callbacks {
            return Err(Rejection::invalid("it has options that a stack cannot have", SDK_FAULT));
        }
        let urn = self.entities[STACK].urn().unwrap_or_default().to_owned();
        let response = RegisterResourceResponse { urn, object: Some(Struct::default()), ..Default::default() };
        self.complete_with_bytes(id, response.encode_to_vec());
        Ok(())
    }

    fn keep_stack_outputs(&mut self, id: EntityId, outputs: Struct) -> Result<(), Rejection> {
        if self.wire.stack_outputs.is_some() {
            return Err(Rejection::invalid("they are registered twice", "export them once"));
        }
        self.entities.bytes += outputs.encoded_len() as u64;
        self.wire.stack_outputs = Some(outputs);
        self.complete_with_bytes(id, Vec::new());
        Ok(())
    }
}
