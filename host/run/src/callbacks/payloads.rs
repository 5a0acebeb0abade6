//! The engine's callback messages, to and from the maps that the guest sees. `docs/wit.md` lists their keys.

use bytes::Bytes;
use prost::Message;
use wardian_proto::{
    Dependencies, ErrorHookRequest, ErrorHookResponse, Names, ResourceHookRequest, ResourceOptions,
    StateMigrationRequest, StateMigrationResponse, Struct, TransformInvokeOptions, TransformInvokeRequest,
    TransformInvokeResponse, TransformRequest, TransformResourceOptions, TransformResponse, signature,
};
use wardian_value::View;

use super::OpenCall;
use crate::authorization::Changeable;
use crate::contract::{CallbackKind, EntityId, Value};
use crate::entity::STACK;
use crate::failure::{CallContext, Rejection};
use crate::inheritance::Providers;
use crate::naming::{child_urn, describe_resource, parse_provider_reference, provider_reference};
use crate::options::{self, Options, describe_options};
use crate::run::Run;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadCallError {
    #[error(transparent)]
    Message(#[from] prost::DecodeError),
    #[error(transparent)]
    Value(#[from] wardian_proto::DecodeError),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

pub(super) struct EncodedAnswer {
    pub bytes: Vec<u8>,
    /// The providers and the protection that a transform has left its resource with.
    pub inheritable: Option<(Providers, Option<bool>)>,
}

impl Run {
    pub(super) fn read_call(
        &mut self,
        callback: EntityId,
        kind: CallbackKind,
        request: Bytes,
    ) -> Result<(Value, OpenCall), ReadCallError> {
        let mut custom = false;
        let mut provider = String::new();
        let mut changeable = Changeable::Nothing;
        let (target, urn, arguments) = match kind {
            CallbackKind::Transform | CallbackKind::StackTransform => {
                let request = TransformRequest::decode(request)?;
                changeable = Changeable::Resource(Box::new(request.clone()));
                custom = request.custom;
                provider = request.options.as_ref().map(|options| options.provider.clone()).unwrap_or_default();
                let target = describe_resource(&request.name, &request.r#type);
                let urn = child_urn(&self.settings, &request.parent, &request.r#type, &request.name);
                let arguments = Value::map([
                    ("type", request.r#type.into()),
                    ("name", request.name.into()),
                    ("custom", request.custom.into()),
                    ("parent", request.parent.into()),
                    ("inputs", self.properties(request.properties)?),
                    ("options", describe_options(request.options.unwrap_or_default(), &mut self.entities)?),
                ]);
                (target, Some(urn), arguments)
            }
            CallbackKind::InvokeTransform => {
                let request = TransformInvokeRequest::decode(request)?;
                changeable = Changeable::Invoke(Box::new(request.clone()));
                let TransformInvokeOptions { provider, plugin_download_url, version, plugin_checksums } =
                    request.options.unwrap_or_default();
                let options = TransformResourceOptions {
                    provider,
                    plugin_download_url,
                    version,
                    plugin_checksums,
                    ..Default::default()
                };
                let target = format!("invoke `{}`", request.token);
                let inputs = self.properties(request.args)?;
                let options = describe_options(options, &mut self.entities)?;
                (target, None, Value::map([("token", request.token.into()), ("inputs", inputs), ("options", options)]))
            }
            CallbackKind::Hook => {
                let request = ResourceHookRequest::decode(request)?;
                let more = Value::map([("newOutputs", self.properties(request.new_outputs.clone())?)]);
                let target = describe_resource(&request.name, &request.r#type);
                let urn = request.urn.clone();
                (target, Some(urn), self.hook_arguments(request)?.merged(more))
            }
            CallbackKind::ErrorHook => {
                let request = ErrorHookRequest::decode(request)?;
                let more = Value::map([
                    ("operation", request.failed_operation.into()),
                    ("errors", Value::list(request.errors)),
                ]);
                // An error hook gets the same arguments as any other hook, but no new outputs.
                let request = ResourceHookRequest {
                    urn: request.urn,
                    id: request.id,
                    name: request.name,
                    r#type: request.r#type,
                    new_inputs: request.new_inputs,
                    old_inputs: request.old_inputs,
                    new_outputs: None,
                    old_outputs: request.old_outputs,
                    old_options: request.old_options,
                    new_options: request.new_options,
                };
                let target = describe_resource(&request.name, &request.r#type);
                let urn = request.urn.clone();
                (target, Some(urn), self.hook_arguments(request)?.merged(more))
            }
            CallbackKind::StateMigration => {
                let request = StateMigrationRequest::decode(request)?;
                let state = Value::from(serde_json::from_slice::<serde_json::Value>(&request.old_state)?);
                self.learn_stored_secrets(state.view());
                changeable = Changeable::State;
                let arguments = Value::map([("urn", request.urn.as_str().into()), ("resources", state)]);
                (format!("resource `{}`", request.urn), Some(request.urn), arguments)
            }
        };
        let arguments = self.secrets.receive(arguments);
        let context = CallContext { callback, target, urn };
        let is_transform =
            matches!(kind, CallbackKind::Transform | CallbackKind::StackTransform | CallbackKind::InvokeTransform);
        let given = if is_transform { Some(arguments.clone()) } else { None };
        let call = OpenCall { changeable, custom, provider, arguments: given, ..OpenCall::new(kind, context) };
        Ok((arguments, call))
    }

    fn properties(&mut self, properties: Option<Struct>) -> Result<Value, ReadCallError> {
        Ok(properties.unwrap_or_default().decode(&mut self.entities)?)
    }

    fn hook_arguments(&mut self, request: ResourceHookRequest) -> Result<Value, ReadCallError> {
        Ok(Value::map([
            ("urn", request.urn.into()),
            ("id", request.id.into()),
            ("name", request.name.into()),
            ("type", request.r#type.into()),
            ("newInputs", self.properties(request.new_inputs)?),
            ("oldInputs", self.properties(request.old_inputs)?),
            ("oldOutputs", self.properties(request.old_outputs)?),
            ("newOptions", self.hook_options(request.new_options)?),
            ("oldOptions", self.hook_options(request.old_options)?),
        ]))
    }

    fn hook_options(&mut self, options: Option<ResourceOptions>) -> Result<Value, ReadCallError> {
        let Some(options) = options else { return Ok(Value::empty_map()) };
        // The two messages have the same fields under the same numbers, and `ResourceOptions` also has the parent.
        let shared = TransformResourceOptions::decode(options.encode_to_vec().as_slice())?;
        Ok(describe_options(shared, &mut self.entities)?.merged(Value::map([("parent", options.parent.into())])))
    }

    pub(crate) fn learn_stored_secrets(&mut self, state: View) {
        let mut pending = vec![state];
        while let Some(part) = pending.pop() {
            if part.get(signature::KEY).and_then(View::as_str) != Some(signature::SECRET) {
                pending.extend(part.children());
            } else if let Some(json) = part.get("plaintext").and_then(View::as_str) {
                self.secrets.learn_json(json);
            }
        }
    }

    pub(super) fn encode_answer(&self, call: &OpenCall, result: View) -> Result<EncodedAnswer, Rejection> {
        let naming = self.naming(call.context.callback, STACK);
        let inputs = result.get("inputs");
        let mut result = Options::new(result, naming)?;
        let mut inheritable = None;
        let bytes = match call.kind {
            CallbackKind::Transform | CallbackKind::StackTransform => {
                let (properties, reader) = self.transformed(&mut result, Dependencies::Keep)?;
                let read = |mut reader: Options| -> Result<_, Rejection> {
                    let mut options = reader.for_resource(call.custom, &call.provider, &self.features)?;
                    // The engine takes the resource's dependencies from this list alone.
                    let input_dependencies = Vec::from_iter(inputs.into_iter().flat_map(View::entities));
                    options.depends_on.extend(naming.urns(&input_dependencies));
                    options.depends_on.sort_unstable();
                    options.depends_on.dedup();
                    if call.custom {
                        self.bind_update_hook(&mut options.hooks);
                    }
                    reader.finish()?;
                    Ok(options)
                };
                let options = reader.map(read).transpose()?;
                if let Some(options) = &options {
                    let mut providers = options.providers.clone();
                    if call.custom
                        && let Some((package, provider)) =
                            provider_reference(&parse_provider_reference(&options.provider))
                    {
                        providers.insert(package, provider);
                    }
                    inheritable = Some((providers, options.protect));
                }
                TransformResponse { properties, options }.encode_to_vec()
            }
            CallbackKind::InvokeTransform => {
                let (args, reader) = self.transformed(&mut result, self.features.invoke_marks())?;
                let read = |mut reader: Options| -> Result<_, Rejection> {
                    let (_, provider) = reader.provider()?.unwrap_or_default();
                    let plugin = reader.plugin()?;
                    reader.finish()?;
                    Ok(TransformInvokeOptions {
                        provider,
                        plugin_download_url: plugin.download_url,
                        version: plugin.version,
                        plugin_checksums: plugin.checksums,
                    })
                };
                TransformInvokeResponse { args, options: reader.map(read).transpose()? }.encode_to_vec()
            }
            CallbackKind::Hook => Vec::new(),
            CallbackKind::ErrorHook => {
                let retry = result.flag("retry")?.unwrap_or(false);
                ErrorHookResponse { error: String::new(), retry }.encode_to_vec()
            }
            CallbackKind::StateMigration => {
                let unstorable =
                    |kind| Rejection::invalid(format!("the new state holds {kind}"), "return plain data only");
                let state = result.take("resources").map(View::to_json).transpose().map_err(unstorable)?;
                let new_state = state.map(|json| json.to_string().into_bytes()).unwrap_or_default();
                let successors = result.map("successors", "URNs", options::text)?;
                StateMigrationResponse { new_state, successors }.encode_to_vec()
            }
        };
        result.finish()?;
        Ok(EncodedAnswer { bytes, inheritable })
    }

    /// A transform's new inputs, and a reader of its new options. Each is `None` if the transform left it unchanged.
    fn transformed<'a>(
        &self,
        result: &mut Options<'a>,
        marks: Dependencies,
    ) -> Result<(Option<Struct>, Option<Options<'a>>), Rejection> {
        let inputs = result.take("inputs").map(|inputs| self.encode(inputs, result.naming, marks)).transpose()?;
        let options = result.take("options").map(|map| Options::new(map, result.naming));
        Ok((inputs, options.transpose()?))
    }
}
