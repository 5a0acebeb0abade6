//! The callbacks that a guest names in its requests, the engine's calls to them, and their answers.

use bytes::Bytes;
use prost::Message;
use wardian_proto::{
    CallbackInvokeRequest, CallbackInvokeResponse, ErrorHookRequest, ErrorHookResponse, ResourceHookRequest,
    ResourceHookResponse, ResourceOptions, StateMigrationRequest, StateMigrationResponse, TransformInvokeRequest,
    TransformInvokeResponse, TransformRequest, TransformResponse,
};
use wardian_value::Urn;

use crate::authorization::Changeable;
use crate::callbacks::{OpenCall, ReadCallError};
use crate::contract::{Activity, CallId, CallbackKind, EntityId, Node, Origin, TaskKind, Value};
use crate::driver::Command;
use crate::entity::{Callback, EntityKind, EntityState, STACK};
use crate::failure::{CallContext, FailureCause, Rejection, SDK_FAULT};
use crate::naming::{child_urn, describe_resource};
use crate::run::Run;

/// What a guest's answer says.
enum Answer {
    /// The encoded response for the engine.
    Response(Vec<u8>),
    /// A hook has failed with this message.
    HookFailed(String),
}

impl Run {
    /// Points a callback in the request of `requester` at this run, wherever the guest pointed it. Returns its entity.
    pub(super) fn adopt_callback(
        &mut self,
        requester: EntityId,
        address: &mut wardian_proto::Callback,
        kind: CallbackKind,
    ) -> Result<EntityId, Rejection> {
        let id = match self.wire.callbacks.get(&address.token) {
            Some(id) => *id,
            None => self.add_callback(requester, &address.token, kind),
        };
        if self.entities[id].callback().is_none_or(|callback| callback.kind != kind) {
            return Err(Rejection::invalid("its callback has the token of another kind of callback", SDK_FAULT));
        }
        *address =
            wardian_proto::Callback { accepts_byte_string: address.accepts_byte_string, ..self.callback_address(id) };
        Ok(id)
    }

    pub(super) fn adopt_hook(
        &mut self,
        requester: EntityId,
        address: Option<&mut wardian_proto::Callback>,
        kind: CallbackKind,
        name: &str,
        ignores_errors: bool,
    ) -> Result<(), Rejection> {
        let address = address.ok_or_else(|| Rejection::invalid("it has no callback", SDK_FAULT))?;
        if let Some(first) = self.entities.hooks.get(name) {
            return Err(Rejection::Duplicate(*first));
        }
        self.secrets.check_raw_name("its name", name, requester)?;
        let id = self.adopt_callback(requester, address, kind)?;
        if let EntityKind::Callback(callback) = &mut self.entities[id].kind {
            callback.name = name.into();
            callback.ignores_errors = ignores_errors;
        }
        self.entities.bytes += 2 * name.len() as u64;
        self.entities.hooks.insert(name.into(), id);
        Ok(())
    }

    fn add_callback(&mut self, requester: EntityId, token: &str, kind: CallbackKind) -> EntityId {
        let callback = Callback { guest_token: token.into(), ..Callback::new(kind, String::new()) };
        let origin = Origin { site: self.entities[requester].site.clone(), owner: STACK, call: None };
        let id = self.entities.add(EntityKind::Callback(callback), origin, EntityState::Done);
        self.entities[id].is_wire = true;
        self.entities.bytes += 2 * token.len() as u64;
        self.wire.callbacks.insert(token.into(), id);
        id
    }

    /// Reads the engine's call, and returns its arguments as the guest may see them.
    pub(crate) fn read_wire_call(
        &mut self,
        callback: EntityId,
        kind: CallbackKind,
        request: Bytes,
    ) -> Result<(Value, OpenCall), ReadCallError> {
        let open = |target, urn| OpenCall::new(kind, CallContext { callback, target, urn });
        let (request, call) = match kind {
            CallbackKind::Transform | CallbackKind::StackTransform => {
                let mut request = TransformRequest::decode(request)?;
                let urn = child_urn(&self.settings, &request.parent, &request.r#type, &request.name);
                let mut call = open(describe_resource(&request.name, &request.r#type), Some(urn));
                let inputs = self.show_properties(&mut request.properties, false)?;
                let mut trigger = Value::null();
                if let Some(options) = &mut request.options {
                    trigger = self.show_trigger(options.replacement_trigger.as_mut())?;
                    self.show_id(&mut options.import);
                }
                call.arguments = Some(Value::list([inputs, trigger]));
                let encoded = request.encode_to_vec();
                call.changeable = Changeable::Resource(Box::new(request));
                (encoded, call)
            }
            CallbackKind::InvokeTransform => {
                let mut request = TransformInvokeRequest::decode(request)?;
                let mut call = open(format!("invoke `{}`", request.token), None);
                self.show_properties(&mut request.args, false)?;
                let encoded = request.encode_to_vec();
                call.changeable = Changeable::Invoke(Box::new(request));
                (encoded, call)
            }
            CallbackKind::Hook => {
                let mut request = ResourceHookRequest::decode(request)?;
                let ResourceHookRequest { new_inputs, old_inputs, new_outputs, old_outputs, .. } = &mut request;
                for properties in [new_inputs, old_inputs, new_outputs, old_outputs] {
                    self.show_properties(properties, false)?;
                }
                self.show_hook_options([&mut request.old_options, &mut request.new_options])?;
                self.show_id(&mut request.id);
                (request.encode_to_vec(), open(describe_resource(&request.name, &request.r#type), Some(request.urn)))
            }
            CallbackKind::ErrorHook => {
                let mut request = ErrorHookRequest::decode(request)?;
                for properties in [&mut request.new_inputs, &mut request.old_inputs, &mut request.old_outputs] {
                    self.show_properties(properties, false)?;
                }
                self.show_hook_options([&mut request.old_options, &mut request.new_options])?;
                self.show_id(&mut request.id);
                for error in &mut request.errors {
                    *error = self.mask(error);
                }
                (request.encode_to_vec(), open(describe_resource(&request.name, &request.r#type), Some(request.urn)))
            }
            CallbackKind::StateMigration => {
                let request = StateMigrationRequest::decode(request)?;
                let state = Value::from(serde_json::from_slice::<serde_json::Value>(&request.old_state)?);
                self.learn_stored_secrets(state.view());
                let mut call = open(format!("resource `{}`", request.urn), Some(request.urn.clone()));
                call.changeable = Changeable::State;
                (request.encode_to_vec(), call)
            }
        };
        let token = self.entities[callback].callback().map(|callback| callback.guest_token.clone()).unwrap_or_default();
        Ok((Value::bytes(CallbackInvokeRequest { token, request }.encode_to_vec()), call))
    }

    fn show_hook_options(&mut self, options: [&mut Option<ResourceOptions>; 2]) -> Result<(), ReadCallError> {
        for options in options.into_iter().flatten() {
            self.show_trigger(options.replacement_trigger.as_mut())?;
            self.show_id(&mut options.import);
        }
        Ok(())
    }

    /// Whether this is an open call to a callback that came through `wire`.
    pub(crate) fn is_wire_call(&self, id: CallId) -> bool {
        self.calls.get(&id).is_some_and(|call| self.entities[call.context.callback].is_wire)
    }

    pub(crate) fn wire_call_returned(&mut self, id: CallId, nodes: &[Node]) {
        let Some(call) = self.calls.remove(&id) else { return };
        let callback = call.context.callback;
        let failure = match self.read_answer(&call, nodes) {
            Ok(Answer::Response(response)) => {
                self.note_answered(&call);
                return self.command(Command::Answer(id, Ok(response.into())));
            }
            Ok(Answer::HookFailed(message)) => {
                let site = self.entities[callback].site.clone();
                let during = Activity { kind: TaskKind::Callback, site: site.clone() };
                let cause = FailureCause::Program { site, during, notes: Vec::new(), help: None };
                self.judge.add_failure(cause, None, message)
            }
            Err(rejection) => {
                let message = rejection.message();
                self.judge.add_failure(FailureCause::Rejected(rejection), Some(callback), message)
            }
        };
        self.calls.insert(id, call);
        self.call_failed(id, failure);
    }

    /// Decodes an answer, keeps its secrets secret, authorizes it, and encodes it again.
    fn read_answer(&mut self, call: &OpenCall, nodes: &[Node]) -> Result<Answer, Rejection> {
        let [Node::Bytes(bytes)] = nodes else {
            return Err(Rejection::invalid("its answer is not an encoded message", SDK_FAULT));
        };
        let CallbackInvokeResponse { response } = self.decode_message(bytes)?;
        let response = match call.kind {
            CallbackKind::Transform | CallbackKind::StackTransform => self.guard_transform(call, &response)?,
            CallbackKind::InvokeTransform => {
                let response: TransformInvokeResponse = self.decode_message(&response)?;
                self.accept_properties(response.args.as_ref())?;
                response.encode_to_vec()
            }
            CallbackKind::Hook => match self.decode_message(&response)? {
                ResourceHookResponse { error } if !error.is_empty() => return Ok(Answer::HookFailed(error)),
                response => response.encode_to_vec(),
            },
            CallbackKind::ErrorHook => match self.decode_message(&response)? {
                ErrorHookResponse { error, .. } if !error.is_empty() => return Ok(Answer::HookFailed(error)),
                response => response.encode_to_vec(),
            },
            CallbackKind::StateMigration => self.decode_message::<StateMigrationResponse>(&response)?.encode_to_vec(),
        };
        self.authorize_answer(&call.changeable, &response)?;
        Ok(Answer::Response(response))
    }

    fn guard_transform(&mut self, call: &OpenCall, response: &[u8]) -> Result<Vec<u8>, Rejection> {
        let mut response: TransformResponse = self.decode_message(response)?;
        let given = call.arguments.as_ref().map(Value::view);
        let urn = call.context.urn.as_deref().and_then(Urn::parse).unwrap_or_default();
        if urn.type_token().starts_with(Urn::BUILT_IN_PREFIX) {
            self.accept_properties(response.properties.as_ref())?;
        } else {
            self.guard_properties(&mut response.properties, given)?;
        }
        if let Some(options) = &mut response.options {
            self.guard_trigger(&mut options.replacement_trigger, given)?;
            // An import ID that the transform was given has been checked, or comes from a remote component.
            let is_given = matches!(&call.changeable, Changeable::Resource(given)
                if given.options.as_ref().is_some_and(|given| given.import == options.import));
            if !is_given {
                self.secrets.check_raw_name("option `import`", &options.import, self.entities.next_id())?;
            }
            if let Some(&resource) = call.context.urn.as_ref().and_then(|urn| self.entities.by_urn.get(urn)) {
                self.note_aliases(resource, options.aliases.clone());
            }
        }
        Ok(response.encode_to_vec())
    }
}
