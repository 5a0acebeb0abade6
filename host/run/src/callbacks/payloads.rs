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
use crate::contract::{CallbackKind, EntityId, Value};
use crate::entity::STACK;
use crate::failure::{Flaw, Occasion};
use crate::inheritance::Providers;
use crate::naming::{child_urn, parse_provider_reference, provider_reference};
use crate::options::{self, Options, describe_options};
use crate::run::Run;

#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error(transparent)]
    Message(#[from] prost::DecodeError),
    #[error(transparent)]
    Value(#[from] wardian_proto::DecodeError),
    #[error(transparent)]
    State(#[from] serde_json::Error),
}

pub(super) struct Answer {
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
    ) -> Result<(Value, OpenCall), Unreadable> {
        let (mut custom, mut provider) = (false, String::new());
        let resource = |name: &str, type_token: &str| format!("resource `{name}` ({type_token})");
        let (subject, urn, arguments) = match kind {
            CallbackKind::Transform | CallbackKind::StackTransform => {
                let it = TransformRequest::decode(request)?;
                custom = it.custom;
                provider = it.options.as_ref().map(|options| options.provider.clone()).unwrap_or_default();
                let (subject, urn) =
                    (resource(&it.name, &it.r#type), child_urn(&self.settings, &it.parent, &it.r#type, &it.name));
                let arguments = Value::map([
                    ("type", it.r#type.into()),
                    ("name", it.name.into()),
                    ("custom", it.custom.into()),
                    ("parent", it.parent.into()),
                    ("inputs", self.properties(it.properties)?),
                    ("options", describe_options(it.options.unwrap_or_default(), &mut self.entities)?),
                ]);
                (subject, Some(urn), arguments)
            }
            CallbackKind::InvokeTransform => {
                let it = TransformInvokeRequest::decode(request)?;
                let TransformInvokeOptions { provider, plugin_download_url, version, plugin_checksums } =
                    it.options.unwrap_or_default();
                let options = TransformResourceOptions {
                    provider,
                    plugin_download_url,
                    version,
                    plugin_checksums,
                    ..Default::default()
                };
                let subject = format!("invoke `{}`", it.token);
                let (inputs, options) = (self.properties(it.args)?, describe_options(options, &mut self.entities)?);
                (subject, None, Value::map([("token", it.token.into()), ("inputs", inputs), ("options", options)]))
            }
            CallbackKind::Hook => {
                let it = ResourceHookRequest::decode(request)?;
                let more = Value::map([("newOutputs", self.properties(it.new_outputs.clone())?)]);
                (resource(&it.name, &it.r#type), Some(it.urn.clone()), self.hook_arguments(it)?.merged(more))
            }
            CallbackKind::ErrorHook => {
                let it = ErrorHookRequest::decode(request)?;
                let more = Value::map([("operation", it.failed_operation.into()), ("errors", Value::list(it.errors))]);
                let ErrorHookRequest {
                    urn,
                    id,
                    name,
                    r#type,
                    new_inputs,
                    old_inputs,
                    old_outputs,
                    old_options,
                    new_options,
                    ..
                } = it;
                let new_outputs = None;
                let it = ResourceHookRequest {
                    urn,
                    id,
                    name,
                    r#type,
                    new_inputs,
                    old_inputs,
                    new_outputs,
                    old_outputs,
                    old_options,
                    new_options,
                };
                (resource(&it.name, &it.r#type), Some(it.urn.clone()), self.hook_arguments(it)?.merged(more))
            }
            CallbackKind::StateMigration => {
                let it = StateMigrationRequest::decode(request)?;
                let state = Value::from(serde_json::from_slice::<serde_json::Value>(&it.old_state)?);
                self.learn_stored_secrets(state.view());
                let arguments = Value::map([("urn", it.urn.as_str().into()), ("resources", state)]);
                (format!("resource `{}`", it.urn), Some(it.urn), arguments)
            }
        };
        let arguments = self.secrets.receive(arguments);
        let occasion = Occasion { callback, subject, urn };
        let is_transform =
            matches!(kind, CallbackKind::Transform | CallbackKind::StackTransform | CallbackKind::InvokeTransform);
        let given = is_transform.then(|| arguments.clone());
        Ok((
            arguments,
            OpenCall { kind, occasion, custom, provider, arguments: given, delivered: false, work: Vec::new() },
        ))
    }

    fn properties(&mut self, properties: Option<Struct>) -> Result<Value, Unreadable> {
        Ok(properties.unwrap_or_default().decode(&mut self.entities)?)
    }

    fn hook_arguments(&mut self, request: ResourceHookRequest) -> Result<Value, Unreadable> {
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

    fn hook_options(&mut self, options: Option<ResourceOptions>) -> Result<Value, Unreadable> {
        let Some(options) = options else { return Ok(Value::empty_map()) };
        // The two messages have the same fields under the same numbers, and this one has the parent besides.
        let shared = TransformResourceOptions::decode(options.encode_to_vec().as_slice())?;
        Ok(describe_options(shared, &mut self.entities)?.merged(Value::map([("parent", options.parent.into())])))
    }

    fn learn_stored_secrets(&mut self, state: View) {
        let mut pending = vec![state];
        while let Some(part) = pending.pop() {
            if part.get(signature::KEY).and_then(View::as_str) != Some(signature::SECRET) {
                pending.extend(part.children());
            } else if let Some(json) = part.get("plaintext").and_then(View::as_str) {
                self.secrets.learn_json(json);
            }
        }
    }

    pub(super) fn write_answer(&self, call: &OpenCall, result: View) -> Result<Answer, Flaw> {
        let naming = self.naming(call.occasion.callback, STACK);
        let inputs = result.get("inputs");
        let mut result = Options::new(result, naming)?;
        let mut inheritable = None;
        let bytes = match call.kind {
            CallbackKind::Transform | CallbackKind::StackTransform => {
                let (properties, reader) = self.transformed(&mut result, Dependencies::Keep)?;
                let read = |mut reader: Options| {
                    let mut options = reader.for_resource(call.custom, &call.provider, &self.features)?;
                    // The engine takes the resource's dependencies from this list alone.
                    options.depends_on.extend(naming.urns(&Vec::from_iter(inputs.iter().flat_map(|it| it.entities()))));
                    options.depends_on.sort_unstable();
                    options.depends_on.dedup();
                    if call.custom {
                        self.bind_update_hook(&mut options.hooks);
                    }
                    reader.finish().map(|()| options)
                };
                let options = reader.map(read).transpose()?;
                inheritable = options.as_ref().map(|options| {
                    let own = provider_reference(&parse_provider_reference(&options.provider)).filter(|_| call.custom);
                    (options.providers.clone().into_iter().chain(own).collect(), options.protect)
                });
                TransformResponse { properties, options }.encode_to_vec()
            }
            CallbackKind::InvokeTransform => {
                let (args, reader) = self.transformed(&mut result, self.features.invoke_marks())?;
                let read = |mut reader: Options| {
                    let (provider, plugin) = (reader.provider()?.unwrap_or_default().1, reader.plugin()?);
                    let options::Plugin { version, download_url: plugin_download_url, checksums: plugin_checksums } =
                        plugin;
                    reader.finish().map(|()| TransformInvokeOptions {
                        provider,
                        plugin_download_url,
                        version,
                        plugin_checksums,
                    })
                };
                TransformInvokeResponse { args, options: reader.map(read).transpose()? }.encode_to_vec()
            }
            CallbackKind::Hook => Vec::new(),
            CallbackKind::ErrorHook => {
                ErrorHookResponse { error: String::new(), retry: result.flag("retry")?.unwrap_or(false) }
                    .encode_to_vec()
            }
            CallbackKind::StateMigration => {
                let unstorable = |kind| Flaw::invalid(format!("the new state holds {kind}"), "return plain data only");
                let state = result.take("resources").map(View::to_json).transpose().map_err(unstorable)?;
                let new_state = state.map(|json| json.to_string().into_bytes()).unwrap_or_default();
                let successors = result.map("successors", "URNs", options::text)?;
                StateMigrationResponse { new_state, successors }.encode_to_vec()
            }
        };
        result.finish()?;
        Ok(Answer { bytes, inheritable })
    }

    /// A transform's new inputs, and a reader of its new options. What it leaves out is unchanged.
    fn transformed<'a>(
        &self,
        result: &mut Options<'a>,
        marks: Dependencies,
    ) -> Result<(Option<Struct>, Option<Options<'a>>), Flaw> {
        let inputs = result.take("inputs").map(|inputs| self.encode(inputs, result.naming, marks)).transpose()?;
        let options = result.take("options").map(|map| Options::new(map, result.naming));
        Ok((inputs, options.transpose()?))
    }
}
