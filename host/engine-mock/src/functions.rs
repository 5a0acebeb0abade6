//! Invokes, and the methods of remote components.

use std::collections::BTreeSet;

use wardian_proto::call_response::ReturnDependencies;
use wardian_proto::{
    CallError, CallResponse, CheckFailure, Reply, ResourceCallRequest, ResourceInvokeRequest, ResourceInvokeResponse,
    Response, TransformInvokeOptions,
};
use wardian_value::{Node, Value};

use crate::mock::{Lock, refusal};
use crate::properties::{self, Accepts, of};
use crate::transforms::Invocation;
use crate::{Mock, Properties, stand_in, urn};

impl Mock {
    pub(crate) fn serve_invoke(&mut self, ticket: u64, request: ResourceInvokeRequest) {
        let arguments = match self.decode(request.args.as_ref()) {
            Ok(arguments) => arguments,
            Err(error) => return self.reply(ticket, Err(error)),
        };
        let package = urn::package(&request.tok);
        let inherited = self.ledger.entries.get(&request.parent).and_then(|parent| {
            let own = Some(&parent.legacy.provider).filter(|provider| urn::provider_serves(provider, package));
            own.or(parent.legacy.providers.get(package))
        });
        let provider = Some(&request.provider).filter(|provider| !provider.is_empty()).or(inherited);
        let options = TransformInvokeOptions {
            provider: provider.cloned().unwrap_or_default(),
            plugin_download_url: request.plugin_download_url.clone(),
            version: request.version.clone(),
            plugin_checksums: request.plugin_checksums.clone(),
        };
        let invocation = Invocation { token: request.tok.clone(), arguments, options };

        // The engine keeps the lock while its transforms run, so an invoke from inside one waits for ever.
        self.with_lock(Lock::InvokeTransforms, move |mock| {
            mock.hold(Lock::InvokeTransforms);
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
        call: Invocation,
        request: &ResourceInvokeRequest,
    ) -> Result<ResourceInvokeResponse, CallError> {
        self.package(&request.package_ref)?;
        let provider =
            self.instance(&call.options.provider).map_err(|problem| refusal(format!("Invoke: {problem}")))?;
        let inline: BTreeSet<String> =
            call.arguments.values().flat_map(|value| self.inline_dependencies(value)).collect();
        let unresolved = |urn| self.ledger.entries.get(urn).is_some_and(|entry| entry.unresolved);
        if request.depends_on.iter().chain(&inline).any(unresolved) {
            return Ok(unknown());
        }

        let failed = |problem: &str| refusal(format!("invocation of {} returned an error: {problem}", call.token));
        let mut arguments = properties::without_unknowns(properties::without_dependencies(call.arguments));
        let (mut failures, mut resources) = (Vec::new(), request.accept_resources);
        let results = match call.token.as_str() {
            _ if !provider.configured => Properties::new(),
            "pulumi:pulumi:getResource" => {
                resources = true;
                let urn = properties::text(&arguments, "urn").unwrap_or_default();
                let resource = match self.ledger.settled(urn) {
                    Some(resource) => resource,
                    // It is the child of a remote component, which was not built.
                    None if self.setup.stand_in.is_some() => return Ok(unknown()),
                    None => return Err(failed(&format!("unknown resource {urn}"))),
                };
                of([
                    ("urn", urn.into()),
                    ("id", resource.id.as_str().into()),
                    ("provider", resource.provider.as_str().into()),
                    ("state", Value::map(resource.outputs.clone())),
                ])
            }
            token if let Some(stand_in) = &self.setup.stand_in => {
                let Some(results) = stand_in::call(&**stand_in, token, arguments)? else { return Ok(unknown()) };
                results
            }
            "test:index:fail" => return Err(failed("failed on purpose")),
            "test:index:reject" => {
                failures.push(CheckFailure { property: "value".to_owned(), reason: "rejected on purpose".to_owned() });
                Properties::new()
            }
            _ => {
                arguments.insert("found".to_owned(), true.into());
                let results = provider.marked(arguments).into_iter();
                results.map(|(key, value)| (key, self.depending_on(value, &inline))).collect()
            }
        };
        let (bytes, output_values) = (request.accepts_byte_string, request.accept_output_values);
        let results = self.encode(results, Accepts { secrets: true, resources, bytes, output_values })?;
        Ok(ResourceInvokeResponse { r#return: Some(results), failures, unknown: false })
    }

    pub(crate) fn call_method(&mut self, request: ResourceCallRequest) -> Reply {
        self.package(&request.package_ref)?;
        let mut arguments = self.decode(request.args.as_ref())?;
        if let Some(receiver) = arguments.remove("__self__")
            && let Node::Reference(receiver) = receiver.view().unmarked().root()
            && request.provider.is_empty()
            && self.setup.stand_in.is_none()
            && !self.ledger.entries.contains_key(&receiver.urn)
        {
            return Err(refusal(format!("unknown resource {}", receiver.urn)));
        }
        let mut response = CallResponse::default();
        let mut results = Properties::new();
        if let Some(stand_in) = &self.setup.stand_in {
            match stand_in::call(
                &**stand_in,
                &request.tok,
                properties::without_dependencies(std::mem::take(&mut arguments)),
            )? {
                Some(found) => results = found,
                // A method's own response cannot say that all of it is unknown. The run takes either kind.
                None => return Ok(Response::Invoke(unknown())),
            }
        } else if !self.instance(&request.provider).map_err(refusal)?.configured {
            arguments.clear();
        } else if request.tok == "test:index:Remote/shout" {
            arguments.retain(|key, _| key == "text");
            if arguments.is_empty() {
                response
                    .failures
                    .push(CheckFailure { property: "text".to_owned(), reason: "text is required".to_owned() });
            }
        }
        for (mut key, mut value) in arguments {
            let mut urns = self.inline_dependencies(&value);
            urns.extend(request.arg_dependencies.get(&key).into_iter().flat_map(|listed| listed.urns.clone()));
            if request.tok == "test:index:Remote/shout" {
                (key, value) = ("result".to_owned(), shout(&value));
            }
            response.return_dependencies.insert(key.clone(), ReturnDependencies { urns: urns.into_iter().collect() });
            results.insert(key, value);
        }
        let (bytes, output_values) = (request.accepts_byte_string, request.accept_output_values);
        response.r#return =
            Some(self.encode(results, Accepts { secrets: true, resources: true, bytes, output_values })?);
        Ok(Response::Call(response))
    }
}

fn unknown() -> ResourceInvokeResponse {
    ResourceInvokeResponse { unknown: true, ..ResourceInvokeResponse::default() }
}

fn shout(text: &Value) -> Value {
    let loud = match text.view().unmarked().root() {
        Node::Unknown => Value::unknown(),
        Node::Text(text) => text.to_uppercase().into(),
        _ => "".into(),
    };
    if text.view().contains_secret() { loud.secret() } else { loud }
}
