//! Turns an entity whose waits are over into a request for the engine.

mod host_call;
mod query;
mod resource;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use wardian_proto::{
    Dependencies, LogSeverity, Parameterization, RegisterErrorHookRequest, RegisterPackageRequest,
    RegisterResourceHookRequest, RegisterResourceOutputsRequest, Request, SourcePosition, Struct, WireValue,
};
use wardian_value::View;

pub(crate) use host_call::BodyFormat;
pub(crate) use resource::check_names;

use crate::contract::{CallbackKind, EntityId, Node, QueryKind, Value};
use crate::entity::{EntityKind, STACK};
use crate::failure::Rejection;
use crate::features::Feature;
use crate::naming::Naming;
use crate::options::{self, Options};
use crate::run::Run;
use crate::waits::Submission;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

impl Run {
    /// Authorizes an entity and builds its request. Returns `None` if the engine is not needed: the entity has then
    /// been completed, or sent as a host call.
    pub(crate) fn prepare(&mut self, id: EntityId, mut submission: Submission) -> Result<Option<Request>, Rejection> {
        if let Some(known) = self.omit_unknown_options(submission.options.view(), id)? {
            submission.options = known;
        }
        match &self.entities[id].kind {
            EntityKind::Resource(_) => self.prepare_resource(id, &submission).map(Some),
            EntityKind::Query(query) => match query.kind {
                QueryKind::Invoke => self.prepare_invoke(id, &submission),
                QueryKind::Method => self.prepare_method(id, &submission).map(Some),
                QueryKind::Exists => self.prepare_exists(id, &submission),
                QueryKind::Host => self.prepare_host_call(id, &submission),
            },
            EntityKind::Package { plugin, .. } => self.package_request(id, plugin, &submission).map(Some),
            EntityKind::Callback(_) => self.prepare_callback(id, &submission),
            EntityKind::Body { .. } => self.outputs_request(id).map(Some),
            EntityKind::Export { .. } => self.store_export(id, submission.inputs).map(|()| None),
            EntityKind::Foreign { .. } | EntityKind::Timer | EntityKind::Message { .. } => Ok(None),
        }
    }

    pub(crate) fn naming(&self, from: EntityId, parent: EntityId) -> Naming<'_> {
        Naming { entities: &self.entities, from, parent }
    }

    /// Encodes a map of properties, if the engine supports every kind of value in it.
    pub(crate) fn encode(&self, map: View, naming: Naming, dependencies: Dependencies) -> Result<Struct, Rejection> {
        if !matches!(map.root(), Node::Map(_)) {
            return Err(Rejection::invalid(format!("its inputs are {}", map.root().kind()), "give them as a map"));
        }
        self.require_features_of(map)?;
        Ok(Struct::encode(map, &naming, dependencies)?)
    }

    fn require_features_of(&self, value: View) -> Result<(), Rejection> {
        for node in value.nodes() {
            match node {
                Node::Secret => self.features.require(Feature::Secrets)?,
                Node::Entity(_) | Node::Reference(_) => self.features.require(Feature::ResourceReferences)?,
                Node::Bytes(bytes) if str::from_utf8(bytes).is_err() => self.features.require(Feature::ByteString)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The options without the unknown ones, or `None` if none is unknown. A preview goes on without them, and warns.
    pub(crate) fn omit_unknown_options(&mut self, options: View, owner: EntityId) -> Result<Option<Value>, Rejection> {
        let unknown = options::unknown_options(options, self.settings.preview)?;
        if unknown.is_empty() {
            return Ok(None);
        }
        let name = self.entities.describe(owner);
        let keys = unknown.join("`, `");
        let urn = self.entities.likely_urn(owner, &self.settings).unwrap_or_default();
        self.write_log(LogSeverity::Warning, &format!("{name} is previewed without `{keys}`: not known yet"), urn);
        let known = options.entries().filter(|(key, _)| !unknown.iter().any(|unknown_key| unknown_key == key));
        Ok(Some(Value::map(known.map(|(key, value)| (key, value.to_value())))))
    }

    pub(crate) fn source_position(&self, id: EntityId) -> Option<SourcePosition> {
        let site = &self.entities[id].site;
        let root = self.settings.source_uri.as_deref()?;
        // A file outside the workspace belongs to a dependency, and its path would tie the state to one machine.
        if site.line == 0 || site.file.starts_with('/') {
            return None;
        }
        Some(SourcePosition {
            uri: format!("{root}{}", utf8_percent_encode(&site.file, NOT_IN_A_PATH)),
            line: site.line.try_into().ok()?,
            column: site.column.try_into().ok()?,
        })
    }

    /// Where the engine reaches one of this run's callbacks.
    pub(crate) fn callback_address(&self, callback: EntityId) -> wardian_proto::Callback {
        wardian_proto::Callback {
            target: self.settings.callback_target.clone(),
            token: format!("{}.{}", self.settings.callback_prefix, callback.0),
            accepts_byte_string: true,
        }
    }

    fn package_request(&self, id: EntityId, plugin: &str, submission: &Submission) -> Result<Request, Rejection> {
        self.features.require(Feature::Parameterization)?;
        let naming = self.naming(id, STACK);
        let mut inputs = Options::new(submission.inputs.view(), naming)?;
        let mut read_parameters = |key| -> Result<_, Rejection> {
            let Some(map) = inputs.take(key) else { return Ok(None) };
            let mut map = Options::new(map, naming)?;
            let name = map.text("name")?;
            let version = map.text("version")?;
            let value = map.one("value", "a byte string", options::bytes)?.unwrap_or_default();
            map.finish()?;
            Ok(Some(Parameterization { name, version, value }))
        };
        let parameterization = read_parameters("parameterization")?;
        let extension = read_parameters("extension")?;
        self.features.require_if(extension.is_some(), Feature::Extensions)?;
        let options::Plugin { version, download_url, checksums } = inputs.plugin()?;
        inputs.finish()?;
        Options::new(submission.options.view(), naming)?.finish()?;
        let name = plugin.into();
        let request = RegisterPackageRequest { name, version, download_url, checksums, parameterization, extension };
        let request = Request::Package(Box::new(request));
        self.authorize(&request, submission.inputs.view())?;
        Ok(request)
    }

    fn prepare_callback(&mut self, id: EntityId, submission: &Submission) -> Result<Option<Request>, Rejection> {
        let Some(callback) = self.entities[id].callback() else { return Ok(None) };
        let kind = callback.kind;
        let name = callback.name.clone();
        let mut options = Options::new(submission.options.view(), self.naming(id, STACK))?;
        let address = self.callback_address(id);
        let mut ignore_errors = false;
        let (feature, request) = match kind {
            CallbackKind::Transform => (Feature::Transforms, None),
            CallbackKind::StateMigration => (Feature::StateMigrations, None),
            CallbackKind::StackTransform => (Feature::Transforms, Some(Request::StackTransform(address))),
            CallbackKind::InvokeTransform => (Feature::InvokeTransforms, Some(Request::InvokeTransform(address))),
            CallbackKind::Hook => {
                let on_dry_run = options.flag("onPreview")?.unwrap_or(false);
                ignore_errors = options.flag("ignoreErrors")?.unwrap_or(false);
                self.features.require_if(ignore_errors, Feature::IgnoredHookErrors)?;
                let hook = RegisterResourceHookRequest { name, callback: Some(address), on_dry_run, ignore_errors };
                (Feature::ResourceHooks, Some(Request::Hook(hook)))
            }
            CallbackKind::ErrorHook => {
                let hook = RegisterErrorHookRequest { name, callback: Some(address) };
                (Feature::ErrorHooks, Some(Request::ErrorHook(hook)))
            }
        };
        options.finish()?;
        self.features.require(feature)?;
        if let EntityKind::Callback(callback) = &mut self.entities[id].kind {
            callback.ignores_errors = ignore_errors;
            callback.listed = submission.inputs.view().entities().collect();
        }
        if request.is_none() {
            self.complete(id, None);
        }
        Ok(request)
    }

    /// Keeps an export's value until its component's outputs are registered. The value is encoded here on trial, so
    /// that a value that cannot be sent is reported at the export's own line.
    fn store_export(&mut self, id: EntityId, exported: Value) -> Result<(), Rejection> {
        self.authorize_export(exported.view())?;
        self.require_features_of(exported.view())?;
        WireValue::encode(exported.view(), &self.naming(id, STACK), Dependencies::Drop)?;
        if let EntityKind::Export { value, .. } = &mut self.entities[id].kind {
            *value = Some(exported);
        }
        self.complete(id, None);
        Ok(())
    }

    /// Takes the values out of a body's exports, as a map. An export that has no value is left out.
    pub(crate) fn take_exports(&mut self, body: EntityId) -> Value {
        let exports = match &self.entities[body].kind {
            EntityKind::Body { exports, .. } => exports.clone(),
            _ => Default::default(),
        };
        Value::map(exports.into_iter().filter_map(|(name, id)| match &mut self.entities[id].kind {
            EntityKind::Export { value, .. } => Some((name, value.take()?)),
            _ => None,
        }))
    }

    pub(crate) fn outputs_request(&mut self, body: EntityId) -> Result<Request, Rejection> {
        let outputs = self.take_exports(body);
        let component = self.entities[body].owner;
        let kept = if component == STACK { self.wire.stack_outputs.take() } else { None };
        let encoded = match kept {
            Some(kept) => kept,
            None => self.encode(outputs.view(), self.naming(body, component), Dependencies::Drop)?,
        };
        let urn = self.entities[component].urn().unwrap_or_default().into();
        let request = RegisterResourceOutputsRequest { urn, outputs: Some(encoded) };
        if self.settings.assignment.is_some() {
            self.assignment.outputs.insert(component, outputs);
        }
        Ok(Request::Outputs(request))
    }
}
