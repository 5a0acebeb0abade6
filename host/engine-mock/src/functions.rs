//! Invokes, and the methods of remote components.

use std::collections::BTreeSet;

use wardian_proto::{
    CallError, Reply, ResourceCallRequest, ResourceInvokeRequest, ResourceInvokeResponse, Response, Struct,
    TransformInvokeOptions,
};
use wardian_value::Value;

use crate::behavior::InvokeResult;
use crate::mock::{Lock, refusal};
use crate::properties::{self, Accepts, from_pairs};
use crate::resource_table::SlotStatus;
use crate::transforms::Invocation;
use crate::{Mock, Properties, Resource, urn};

pub(crate) const GET_RESOURCE: &str = "pulumi:pulumi:getResource";
const READ_STORED: &str = "pulumi:pulumi:readStackResourceOutputs";

impl Mock {
    pub(crate) fn serve_invoke(&mut self, ticket: u64, request: ResourceInvokeRequest) {
        let arguments = match self.decode(request.args.as_ref()) {
            Ok(arguments) => arguments,
            Err(error) => return self.reply(ticket, Err(error)),
        };
        let package = urn::package(&request.tok);
        let inherited = self.resources.registrations.get(&request.parent).and_then(|parent| {
            let own = Some(&parent.inherited.provider).filter(|provider| urn::provider_serves(provider, package));
            own.or(parent.inherited.providers.get(package))
        });
        let provider = if request.provider.is_empty() { inherited } else { Some(&request.provider) };
        let options = TransformInvokeOptions {
            provider: provider.cloned().unwrap_or_default(),
            plugin_download_url: request.plugin_download_url.clone(),
            version: request.version.clone(),
            plugin_checksums: request.plugin_checksums.clone(),
        };
        let invocation = Invocation { token: request.tok.clone(), arguments, options };

        // The engine keeps the lock while its transforms run, so an invoke from inside a transform waits for ever.
        self.with_lock(Lock::InvokeTransforms, move |mock| {
            mock.acquire(Lock::InvokeTransforms);
            let then = move |mock: &mut Mock, result: Result<Invocation, CallError>| {
                let reply = result.and_then(|invocation| mock.invoke(invocation, &request));
                mock.reply(ticket, reply.map(Response::Invoke));
                mock.later(|mock| mock.release(Lock::InvokeTransforms));
            };
            mock.transform_invoke(invocation, mock.invoke_transforms.iter().cloned().collect(), Box::new(then));
        });
    }

    fn invoke(
        &mut self,
        mut invocation: Invocation,
        request: &ResourceInvokeRequest,
    ) -> Result<ResourceInvokeResponse, CallError> {
        self.package(&request.package_ref)?;
        let provider = self
            .provider_instance(&invocation.options.provider)
            .map_err(|problem| refusal(format!("Invoke: {problem}")))?;
        let argument_dependencies: BTreeSet<String> =
            invocation.arguments.values().flat_map(|value| self.inline_dependencies(value)).collect();
        let is_unresolved =
            |urn| self.resources.registrations.get(urn).is_some_and(|registration| registration.unresolved);
        if request.depends_on.iter().chain(&argument_dependencies).any(is_unresolved) {
            return Ok(unknown());
        }

        invocation.arguments = properties::without_unknowns(properties::without_dependencies(invocation.arguments));
        let gets_resource = provider.configured && invocation.token == GET_RESOURCE;
        let result = if !provider.configured {
            InvokeResult::default()
        } else if gets_resource && let Some(resource) = self.get_resource(&invocation.arguments) {
            resource.into()
        } else if invocation.token == READ_STORED
            && let Some(stored) = self.read_own_stack(&invocation.arguments)
        {
            stored.into()
        } else {
            let Some(result) = self.behavior().invoke(self, invocation, &argument_dependencies)? else {
                return Ok(unknown());
            };
            result
        };
        let accepts = Accepts {
            secrets: true,
            resources: request.accept_resources || gets_resource,
            bytes: request.accepts_byte_string,
            output_values: request.accept_output_values,
        };
        let properties = self.encode(result.properties, accepts)?;
        Ok(ResourceInvokeResponse { r#return: Some(properties), failures: result.failures, unknown: false })
    }

    /// The result of `getResource`, if this deployment has the resource.
    fn get_resource(&self, arguments: &Properties) -> Option<Properties> {
        let urn = properties::text(arguments, "urn").unwrap_or_default();
        let resource = self.resources.new_record(urn)?;
        Some(from_pairs([
            ("urn", urn.into()),
            ("id", resource.id.as_str().into()),
            ("provider", resource.provider.as_str().into()),
            ("state", Value::map(resource.outputs.clone())),
        ]))
    }

    /// The result of `readStackResourceOutputs`, if it asks for the stack that is being deployed. An update stores each
    /// step as it ends, and a preview stores none.
    fn read_own_stack(&self, arguments: &Properties) -> Option<Properties> {
        let name = format!("{}/{}/{}", self.setup.organization, self.setup.project, self.setup.stack);
        if properties::text(arguments, "stackName") != Some(&name) {
            return None;
        }
        let stored: Vec<&Resource> = if self.setup.is_preview() {
            self.deployment.state.resources.iter().collect()
        } else {
            let slots = self.resources.slots.iter().filter(|slot| slot.status != SlotStatus::Removed);
            slots.map(|slot| &slot.resource).collect()
        };
        let mut outputs = Properties::new();
        // A stand-in builds no remote component, so what the real provider would register below one is left out.
        let mut unbuilt = self.resources.stored_urns_of_remotes();
        for resource in stored.into_iter().filter(|resource| !resource.replaced) {
            if unbuilt.contains(resource.parent.as_str()) && !self.resources.registrations.contains_key(&resource.urn) {
                unbuilt.insert(&resource.urn);
                continue;
            }
            let entry = [("type", resource.kind.as_str().into()), ("outputs", Value::map(resource.outputs.clone()))];
            outputs.insert(resource.urn.clone(), Value::map(entry));
        }
        Some(from_pairs([("name", name.into()), ("outputs", Value::map(outputs))]))
    }

    pub(crate) fn call_method(&mut self, request: ResourceCallRequest) -> Reply {
        self.package(&request.package_ref)?;
        let mut arguments = self.decode(request.args.as_ref())?;
        let receiver = arguments.remove("__self__");
        self.behavior().call_method(self, &request, receiver, arguments)
    }

    pub(crate) fn encode_method_result(
        &self,
        request: &ResourceCallRequest,
        results: Properties,
    ) -> Result<Struct, CallError> {
        let accepts = Accepts {
            secrets: true,
            resources: true,
            bytes: request.accepts_byte_string,
            output_values: request.accept_output_values,
        };
        self.encode(results, accepts)
    }
}

pub(crate) fn unknown() -> ResourceInvokeResponse {
    ResourceInvokeResponse { unknown: true, ..ResourceInvokeResponse::default() }
}
