//! The monitor's part of a registration: checks, inheritance and transforms on the way in, and the reply.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use wardian_proto::register_resource_response::PropertyDependencies;
use wardian_proto::{
    Alias, CallError, Callback, RegisterResourceRequest, RegisterResourceResponse, ResourceMonitorFeature as Feature,
    Response, Result as ResultCode, StatusCode, TransformResourceOptions, alias,
};
use wardian_value::{Node, Urn};

use crate::mock::{Continuation, Lock, refusal, refusal_with};
use crate::properties::{self, Accepts};
use crate::resource_table::Inherited;
use crate::{Mock, Properties, Resource, urn};

/// A registration as its transforms see it.
pub(crate) struct PendingResource {
    pub kind: String,
    pub name: String,
    pub parent: String,
    pub custom: bool,
    pub remote: bool,
    pub package: String,
    /// The inputs still hold their output values.
    pub inputs: Properties,
    pub options: TransformResourceOptions,
    pub dependencies: Vec<String>,
    pub property_dependencies: BTreeMap<String, Vec<String>>,
    pub own_transforms: Vec<Callback>,
    /// The message with which an injected fault fails its step.
    pub injected_error: Option<&'static str>,
}

/// A registration as the planner sees it.
pub(crate) struct Goal {
    pub resource: Resource,
    pub aliases: Vec<Alias>,
    pub delete_before_replace: bool,
    pub injected_error: Option<&'static str>,
}

/// The result of a registration or a read.
#[derive(Default)]
pub(crate) struct RegisterResult {
    pub urn: String,
    pub id: String,
    pub outputs: Properties,
    pub output_dependencies: BTreeMap<String, Vec<String>>,
    pub code: ResultCode,
    pub unknown: bool,
    /// How long the provider took, which delays the reply.
    pub duration: Duration,
}

/// Sends the result of a registration or a read to whoever asked for it.
pub(crate) type Respond = Continuation<Result<RegisterResult, CallError>>;

impl Mock {
    pub(crate) fn serve_registration(
        &mut self,
        ticket: u64,
        request: RegisterResourceRequest,
        injected_error: Option<&'static str>,
    ) {
        let accepts = Accepts {
            secrets: request.accept_secrets,
            resources: request.accept_resources,
            bytes: request.accepts_byte_string,
            output_values: false,
        };
        let supports_partial_values = request.supports_partial_values;
        let supports_result_reporting = request.supports_result_reporting;
        let respond = move |mock: &mut Mock, result: Result<RegisterResult, CallError>| {
            let duration = result.as_ref().map_or(Duration::ZERO, |outcome| outcome.duration);
            let reply = result.and_then(|mut outcome| {
                if outcome.code != ResultCode::Success && !supports_result_reporting {
                    return Err(refusal_with(StatusCode::Internal, "resource registration failed"));
                }
                outcome.outputs.retain(|_, value| supports_partial_values || !value.view().contains_unknown());
                let dependencies = outcome.output_dependencies.into_iter();
                Ok(Response::Register(RegisterResourceResponse {
                    urn: outcome.urn,
                    id: outcome.id,
                    object: Some(mock.encode(outcome.outputs, accepts)?),
                    property_dependencies: dependencies
                        .map(|(key, urns)| (key, PropertyDependencies { urns }))
                        .collect(),
                    result: outcome.code.into(),
                    unknown: outcome.unknown,
                }))
            });
            mock.reply_after(ticket, reply, duration);
        };
        match self.parse_registration(request, injected_error) {
            Ok(pending) => self.register(pending, Box::new(respond)),
            Err(error) => self.reply(ticket, Err(error)),
        }
    }

    fn parse_registration(
        &mut self,
        request: RegisterResourceRequest,
        injected_error: Option<&'static str>,
    ) -> Result<PendingResource, CallError> {
        if !request.state_migrations.is_empty() && !self.setup.features.contains(&Feature::StateMigrations) {
            return Err(refusal_with(StatusCode::FailedPrecondition, "the mock engine has no state migrations"));
        }
        if !request.parent.is_empty() {
            check_urns([&request.parent], "parent")?;
        }
        check_urns(&request.dependencies, "dependency")?;
        check_urns(request.property_dependencies.values().flat_map(|listed| &listed.urns), "dependency")?;
        if request.custom || request.remote {
            check_type(&request.r#type)?;
        }
        if request.uses_output_values && !request.property_dependencies.is_empty() {
            let message = "uses_output_values is set but propertyDependencies is non-empty";
            return Err(refusal_with(StatusCode::InvalidArgument, message));
        }

        let mut inputs = self.decode(request.object.as_ref())?;
        let mut property_dependencies: BTreeMap<_, _> =
            request.property_dependencies.into_iter().map(|(key, listed)| (key, listed.urns)).collect();
        if property_dependencies.is_empty() && !request.remote && !request.uses_output_values {
            property_dependencies = inputs.keys().map(|key| (key.clone(), request.dependencies.clone())).collect();
        }
        // Only a resource's own transforms make the engine show property dependencies as output values.
        if !request.transforms.is_empty() {
            for (key, urns) in &property_dependencies {
                if let Some((key, value)) = inputs.remove_entry(key) {
                    let shown = self.inline_dependencies(&value);
                    let complete = urns.iter().all(|urn| shown.contains(urn));
                    inputs.insert(key, if complete { value } else { self.depending_on(value, urns) });
                }
            }
        }

        let aliases = request.alias_ur_ns.into_iter().map(|urn| Alias { alias: Some(alias::Alias::Urn(urn)) });
        let order_is_set = request.delete_before_replace || request.delete_before_replace_defined;
        let options = TransformResourceOptions {
            depends_on: request.dependencies.clone(),
            protect: request.protect,
            ignore_changes: request.ignore_changes,
            replace_on_changes: request.replace_on_changes,
            version: request.version,
            aliases: aliases.chain(request.aliases).collect(),
            provider: request.provider,
            custom_timeouts: request.custom_timeouts,
            plugin_download_url: request.plugin_download_url,
            retain_on_delete: request.retain_on_delete,
            deleted_with: request.deleted_with,
            delete_before_replace: order_is_set.then_some(request.delete_before_replace),
            additional_secret_outputs: request.additional_secret_outputs,
            providers: request.providers,
            plugin_checksums: request.plugin_checksums,
            hooks: request.hooks,
            import: request.import_id,
            hide_diff: request.hide_diffs,
            replace_with: request.replace_with,
            replacement_trigger: request.replacement_trigger,
        };
        Ok(PendingResource {
            kind: request.r#type,
            name: request.name,
            parent: request.parent,
            custom: request.custom,
            remote: request.remote,
            package: request.package_ref,
            inputs,
            options,
            dependencies: request.dependencies,
            property_dependencies,
            own_transforms: request.transforms,
            injected_error,
        })
    }

    /// Takes a registration from the program, or from a remote component.
    pub(crate) fn register(&mut self, mut pending: PendingResource, respond: Respond) {
        let parent = self
            .resources
            .registrations
            .get(&pending.parent)
            .map(|registration| registration.inherited.clone())
            .unwrap_or_default();
        inherit(&mut pending, &parent);
        let inherited_transforms = if pending.own_transforms.is_empty() {
            parent.transforms
        } else {
            pending.own_transforms.iter().chain(parent.transforms.iter()).cloned().collect()
        };
        let transforms = inherited_transforms.iter().chain(&self.stack_transforms).cloned().collect();

        let transformed = move |mock: &mut Mock, result: Result<PendingResource, CallError>| {
            let mut pending = match result {
                Ok(pending) => pending,
                Err(error) => return respond(mock, Err(error)),
            };
            if let Err(error) = mock.package(&pending.package) {
                return respond(mock, Err(error));
            }
            if !pending.custom {
                for (package, provider) in parent.providers {
                    pending.options.providers.entry(package).or_insert(provider);
                }
            }
            mock.gather_dependencies(&mut pending);
            if pending.remote {
                mock.behavior().register_remote(mock, pending, inherited_transforms, respond);
            } else {
                mock.plan_pending(pending, inherited_transforms, respond);
            }
        };
        self.transform_resource(pending, transforms, Box::new(transformed));
    }

    /// Passes a transformed registration to the planner. `transforms` are those that its children inherit.
    pub(crate) fn plan_pending(&mut self, pending: PendingResource, transforms: Arc<[Callback]>, respond: Respond) {
        match self.goal(pending, transforms) {
            Ok((goal, inherited)) => self.with_lock(Lock::MainLoop, move |mock| mock.plan(goal, inherited, respond)),
            Err(error) => respond(self, Err(error)),
        }
    }

    fn gather_dependencies(&self, pending: &mut PendingResource) {
        // A change to `depends_on` counts only if the resource has transforms of its own.
        if !pending.own_transforms.is_empty() {
            pending.dependencies = pending.options.depends_on.clone();
            pending.property_dependencies.clear();
        }
        for (key, value) in &pending.inputs {
            pending.property_dependencies.entry(key.clone()).or_default().extend(self.inline_dependencies(value));
        }
        for urns in pending.property_dependencies.values_mut().chain([&mut pending.dependencies]) {
            *urns = BTreeSet::from_iter(urns.drain(..)).into_iter().collect();
        }
    }

    fn goal(&mut self, pending: PendingResource, transforms: Arc<[Callback]>) -> Result<(Goal, Inherited), CallError> {
        let options = pending.options;
        let trigger = options.replacement_trigger.map(|trigger| trigger.decode(&mut self.names)).transpose();
        let trigger = trigger.map_err(|error| refusal(format!("unmarshaling replacement trigger: {error}")))?;
        let is_provider = urn::provided_package(&pending.kind).is_some();
        let mut inputs = properties::without_dependencies(pending.inputs);
        if is_provider {
            let package = self.package(&pending.package)?;
            let version = package.map_or(&options.version, |package| match &package.parameterization {
                Some(parameterization) => &parameterization.version,
                None => &package.version,
            });
            if !version.is_empty() {
                inputs.insert("version".to_owned(), version.as_str().into());
            }
        }

        let provider = if pending.custom && !is_provider { options.provider } else { String::new() };
        let inherited = Inherited {
            provider: provider.clone(),
            providers: if pending.custom { BTreeMap::new() } else { options.providers },
            protect: options.protect,
            retain_on_delete: options.retain_on_delete,
            deleted_with: options.deleted_with.clone(),
            transforms,
        };
        let resource = Resource {
            urn: Urn::of_child(&self.setup.stack, &self.setup.project, &pending.parent, &pending.kind, &pending.name),
            kind: pending.kind,
            name: pending.name,
            custom: pending.custom,
            remote: pending.remote,
            parent: pending.parent,
            provider,
            inputs,
            dependencies: pending.dependencies,
            property_dependencies: pending.property_dependencies,
            protect: options.protect.unwrap_or_default(),
            retain_on_delete: options.retain_on_delete.unwrap_or_default(),
            deleted_with: options.deleted_with,
            replace_with: options.replace_with,
            replacement_trigger: trigger
                .map(|trigger| trigger.view().unmarked().to_value())
                .filter(|trigger| *trigger.view().root() != Node::Null),
            ignore_changes: options.ignore_changes,
            replace_on_changes: options.replace_on_changes,
            additional_secret_outputs: options.additional_secret_outputs,
            import_id: options.import,
            hooks: options.hooks.unwrap_or_default(),
            ..Resource::default()
        };
        let delete_before_replace = options.delete_before_replace.unwrap_or_default();
        Ok((
            Goal { resource, aliases: options.aliases, delete_before_replace, injected_error: pending.injected_error },
            inherited,
        ))
    }
}

fn inherit(pending: &mut PendingResource, parent: &Inherited) {
    let options = &mut pending.options;
    options.protect = options.protect.or(parent.protect);
    options.retain_on_delete = options.retain_on_delete.or(parent.retain_on_delete);
    if options.deleted_with.is_empty() {
        options.deleted_with.clone_from(&parent.deleted_with);
    }
    if options.provider.is_empty() && (pending.custom || pending.remote) {
        let package = urn::package(&pending.kind);
        let of_parent = Some(&parent.provider).filter(|provider| urn::provider_serves(provider, package));
        let chosen = of_parent.or(options.providers.get(package)).or(parent.providers.get(package));
        options.provider = chosen.cloned().unwrap_or_default();
    } else if options.provider.is_empty() {
        // Only a local component's transforms get to see this.
        options.provider.clone_from(&parent.provider);
    }
}

pub(crate) fn check_urns<'a>(urns: impl IntoIterator<Item = &'a String>, role: &str) -> Result<(), CallError> {
    match urns.into_iter().find(|urn| Urn::parse(urn).is_none()) {
        Some(urn) => Err(refusal_with(StatusCode::InvalidArgument, format!("invalid {role} URN: {urn:?}"))),
        None => Ok(()),
    }
}

pub(crate) fn check_type(kind: &str) -> Result<(), CallError> {
    if kind.matches(':').count() == 2 {
        return Ok(());
    }
    Err(refusal_with(StatusCode::InvalidArgument, format!("the type {kind:?} is not of the form package:module:name")))
}
