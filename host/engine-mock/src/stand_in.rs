//! Providers that the mock's caller supplies, for a user's program.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Arc;

use wardian_proto::{
    CallError, CallResponse, Callback, ExistsResourceRequest, ExistsResourceResponse, Reply, ResourceCallRequest,
    Response,
};
use wardian_value::{Node, Value};

use crate::behavior::{Behavior, InvokeResult};
use crate::functions::{self, GET_RESOURCE};
use crate::mock::refusal;
use crate::providers::{self, STASH};
use crate::registration::{PendingResource, Respond};
use crate::steps::ActiveStep;
use crate::transforms::Invocation;
use crate::{Mock, Op, Properties, Resource, properties};

/// Answers in place of every provider. The engine's own Stash, and providers as resources, stay with the mock.
///
/// `Ok(None)` says that the answer is unknown, and an error is the provider's own.
pub trait StandIn: Debug + Send + Sync {
    /// The outputs of a create or an update. A remote component counts too, and gets no children.
    ///
    /// An output `id` becomes the resource's ID. In a preview the ID is unknown, since an update may be a replacement.
    fn write(&self, new: &Resource, preview: bool) -> Result<Properties, String>;

    /// The state of a resource that is read or imported. `old` is its stored record.
    fn read(&self, resource: &Resource, old: Option<&Resource>) -> Result<Option<Properties>, String>;

    /// The result of a function or a method, which is a map. If `token` is a resource type, the arguments include an
    /// `id`, and the result is whether that resource exists.
    fn call(&self, token: &str, arguments: Properties) -> Result<Option<Value>, String>;

    /// Whether an input has changed since it was stored.
    fn differs(&self, key: &str, new: &Resource, old: &Resource) -> bool {
        new.inputs.get(key) != old.inputs.get(key)
    }
}

/// The mode for a user's program, in which a [`StandIn`] answers for every provider.
#[derive(Debug)]
pub(crate) struct StandInBehavior(pub Arc<dyn StandIn>);

impl Behavior for StandInBehavior {
    fn write(&self, mock: &Mock, step: &mut ActiveStep) -> Result<(), String> {
        let preview = mock.setup.is_preview();
        let imported = step.op == Op::Import;
        let old = step.updated().map(|old| mock.resources.at(old));
        let resource = &mut step.resource;
        let needs_provider = resource.remote || resource.custom && !resource.is_provider() && resource.kind != STASH;
        if needs_provider {
            return write(&*self.0, resource, imported, preview);
        }
        if imported {
            resource.outputs = step.provider.builtin_state(&resource.kind, &resource.inputs).unwrap_or_default();
            resource.id = resource.import_id.clone();
        } else {
            resource.outputs = step.provider.builtin_outputs(resource, old).unwrap_or_default();
            if resource.custom && old.is_none() {
                resource.id = providers::created_id(resource, preview);
            }
        }
        Ok(())
    }

    fn read(&self, _: &Mock, resource: &Resource, old: Option<&Resource>) -> Result<Option<Properties>, String> {
        self.0.read(resource, old)
    }

    fn exists(&self, _: &Mock, request: &ExistsResourceRequest, mut properties: Properties) -> Reply {
        properties.insert("id".to_owned(), request.id.as_str().into());
        let found = self.0.call(&request.r#type, properties).map_err(refusal)?;
        let response = match found.as_ref().map(|found| found.view().unmarked().root()) {
            None => ExistsResourceResponse { exists: false, unknown: true },
            Some(Node::Bool(exists)) => ExistsResourceResponse { exists: *exists, unknown: false },
            Some(other) => return Err(refusal(format!("the answer is {}, and not a boolean", other.kind()))),
        };
        Ok(Response::Exists(response))
    }

    fn invoke(
        &self,
        _: &mut Mock,
        invocation: Invocation,
        _: &BTreeSet<String>,
    ) -> Result<Option<InvokeResult>, CallError> {
        // The missing resource is the child of a remote component, which was not built.
        if invocation.token == GET_RESOURCE {
            return Ok(None);
        }
        Ok(call(&*self.0, &invocation.token, invocation.arguments)?.map(InvokeResult::from))
    }

    fn call_method(
        &self,
        mock: &Mock,
        request: &ResourceCallRequest,
        _: Option<Value>,
        arguments: Properties,
    ) -> Reply {
        let Some(results) = call(&*self.0, &request.tok, properties::without_dependencies(arguments))? else {
            // A method's own response cannot say that all of it is unknown. The run takes either kind of response.
            return Ok(Response::Invoke(functions::unknown()));
        };
        let results = mock.encode_method_result(request, results)?;
        Ok(Response::Call(CallResponse { r#return: Some(results), ..CallResponse::default() }))
    }

    /// No provider builds the component, so it is planned like any resource and gets no children.
    fn register_remote(
        &self,
        mock: &mut Mock,
        pending: PendingResource,
        transforms: Arc<[Callback]>,
        respond: Respond,
    ) {
        mock.plan_pending(pending, transforms, respond);
    }

    fn input_differs(&self, key: &str, new: &Resource, old: &Resource) -> bool {
        self.0.differs(key, new, old)
    }

    /// A stand-in does not count an unknown input as a difference, yet that input may change the stored outputs.
    fn forces_update(&self, new: &Resource) -> bool {
        new.inputs.values().any(|input| input.view().contains_unknown())
    }
}

/// Fills in the ID and the outputs of a resource that is created, updated or imported.
fn write(stand_in: &dyn StandIn, resource: &mut Resource, imported: bool, preview: bool) -> Result<(), String> {
    let found = if imported { stand_in.read(resource, None)? } else { None };
    // Without an ID, whatever output is missing counts as unknown.
    let exists = found.is_some() || !preview;
    resource.outputs = match found {
        Some(state) => state,
        None => stand_in.write(resource, preview)?,
    };
    resource.id.clear();
    if resource.custom && exists {
        let given = resource.outputs.get("id").filter(|id| resource.inputs.get("id") != Some(id));
        resource.id = match given.and_then(|id| id.view().as_str()) {
            _ if imported => resource.import_id.clone(),
            Some(id) => id.to_owned(),
            None => providers::new_id(resource),
        };
    }
    Ok(())
}

fn call(stand_in: &dyn StandIn, token: &str, arguments: Properties) -> Result<Option<Properties>, CallError> {
    if arguments.values().any(|value| value.view().contains_unknown()) {
        return Ok(None);
    }
    let Some(result) = stand_in.call(token, arguments).map_err(refusal)? else { return Ok(None) };
    let map = result.view().unmarked();
    let secret = *result.view().root() == Node::Secret;
    if !matches!(map.root(), Node::Map(_) | Node::Null) {
        return Err(refusal(format!("the result is {}, and a function returns a map", map.root().kind())));
    }
    let marked = |value: Value| if secret { value.secret() } else { value };
    Ok(Some(map.entries().map(|(key, value)| (key.to_owned(), marked(value.to_value()))).collect()))
}
