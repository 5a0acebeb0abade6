//! The monitor's part of a registration: checks, inheritance and transforms on the way in, and the reply.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use wardian_proto::register_resource_response::PropertyDependencies;
use wardian_proto::{
    Alias, CallError, Callback, RegisterResourceRequest, RegisterResourceResponse, ResourceMonitorFeature as Feature,
    Response, Result as Verdict, StatusCode, TransformResourceOptions, alias,
};
use wardian_value::{Node, Urn};

use crate::ledger::Legacy;
use crate::mock::{Lock, Then, refusal, refusal_with};
use crate::properties::{self, Accepts};
use crate::{Mock, Properties, Resource, urn};

/// A registration as its transforms see it.
pub(crate) struct Draft {
    pub kind: String,
    pub name: String,
    pub parent: String,
    pub custom: bool,
    pub remote: bool,
    pub package: String,
    /// With their output values.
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

/// How a registration or a read came out.
#[derive(Default)]
pub(crate) struct Settled {
    pub urn: String,
    pub id: String,
    pub outputs: Properties,
    pub output_dependencies: BTreeMap<String, Vec<String>>,
    pub verdict: Verdict,
    pub unknown: bool,
    pub took: Duration,
}

pub(crate) type Answer = Then<Result<Settled, CallError>>;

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
        let (partial_values, verdicts) = (request.supports_partial_values, request.supports_result_reporting);
        let answer = move |mock: &mut Mock, result: Result<Settled, CallError>| {
            let took = result.as_ref().map_or(Duration::ZERO, |settled| settled.took);
            let reply = result.and_then(|mut settled| {
                if settled.verdict != Verdict::Success && !verdicts {
                    return Err(refusal_with(StatusCode::Internal, "resource registration failed"));
                }
                settled.outputs.retain(|_, value| partial_values || !value.view().contains_unknown());
                let dependencies = settled.output_dependencies.into_iter();
                Ok(Response::Register(RegisterResourceResponse {
                    urn: settled.urn,
                    id: settled.id,
                    object: Some(mock.encode(settled.outputs, accepts)?),
                    property_dependencies: dependencies
                        .map(|(key, urns)| (key, PropertyDependencies { urns }))
                        .collect(),
                    result: settled.verdict.into(),
                    unknown: settled.unknown,
                }))
            });
            mock.reply_after(ticket, reply, took);
        };
        match self.draft(request, injected_error) {
            Ok(draft) => self.register(draft, Box::new(answer)),
            Err(error) => self.reply(ticket, Err(error)),
        }
    }

    fn draft(
        &mut self,
        request: RegisterResourceRequest,
        injected_error: Option<&'static str>,
    ) -> Result<Draft, CallError> {
        if !request.state_migrations.is_empty() && !self.setup.features.contains(&Feature::StateMigrations) {
            return Err(refusal_with(StatusCode::FailedPrecondition, "the mock engine has no state migrations"));
        }
        check_urns(Some(&request.parent).filter(|parent| !parent.is_empty()), "parent")?;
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
        let ordered = request.delete_before_replace || request.delete_before_replace_defined;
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
            delete_before_replace: ordered.then_some(request.delete_before_replace),
            additional_secret_outputs: request.additional_secret_outputs,
            providers: request.providers,
            plugin_checksums: request.plugin_checksums,
            hooks: request.hooks,
            import: request.import_id,
            hide_diff: request.hide_diffs,
            replace_with: request.replace_with,
            replacement_trigger: request.replacement_trigger,
        };
        Ok(Draft {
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
    pub(crate) fn register(&mut self, mut draft: Draft, answer: Answer) {
        let parent = self.ledger.entries.get(&draft.parent).map(|entry| entry.legacy.clone()).unwrap_or_default();
        inherit(&mut draft, &parent);
        let lineage = if draft.own_transforms.is_empty() {
            parent.transforms
        } else {
            draft.own_transforms.iter().chain(parent.transforms.iter()).cloned().collect()
        };
        let transforms = lineage.iter().chain(&self.stack_transforms).cloned().collect();

        let transformed = move |mock: &mut Mock, result: Result<Draft, CallError>| {
            let mut draft = match result.and_then(|draft| mock.package(&draft.package).map(|_| draft)) {
                Ok(draft) => draft,
                Err(error) => return answer(mock, Err(error)),
            };
            if !draft.custom {
                for (package, provider) in parent.providers {
                    draft.options.providers.entry(package).or_insert(provider);
                }
            }
            mock.gather_dependencies(&mut draft);
            if draft.remote {
                mock.behavior().register_remote(mock, draft, lineage, answer);
            } else {
                mock.plan_draft(draft, lineage, answer);
            }
        };
        self.transform_resource(draft, transforms, Box::new(transformed));
    }

    /// Passes a transformed registration to the planner. `transforms` are those that its children inherit.
    pub(crate) fn plan_draft(&mut self, draft: Draft, transforms: Arc<[Callback]>, answer: Answer) {
        match self.goal(draft, transforms) {
            Ok((goal, legacy)) => self.with_lock(Lock::MainLoop, move |mock| mock.plan(goal, legacy, answer)),
            Err(error) => answer(self, Err(error)),
        }
    }

    fn gather_dependencies(&self, draft: &mut Draft) {
        // A change to `depends_on` counts only if the resource has transforms of its own.
        if !draft.own_transforms.is_empty() {
            draft.dependencies = draft.options.depends_on.clone();
            draft.property_dependencies.clear();
        }
        for (key, value) in &draft.inputs {
            draft.property_dependencies.entry(key.clone()).or_default().extend(self.inline_dependencies(value));
        }
        for urns in draft.property_dependencies.values_mut().chain([&mut draft.dependencies]) {
            *urns = BTreeSet::from_iter(urns.drain(..)).into_iter().collect();
        }
    }

    fn goal(&mut self, draft: Draft, transforms: Arc<[Callback]>) -> Result<(Goal, Legacy), CallError> {
        let options = draft.options;
        let trigger = options.replacement_trigger.map(|trigger| trigger.decode(&mut self.names)).transpose();
        let trigger = trigger.map_err(|error| refusal(format!("unmarshaling replacement trigger: {error}")))?;
        let is_provider = urn::provided_package(&draft.kind).is_some();
        let mut inputs = properties::without_dependencies(draft.inputs);
        if is_provider {
            let package = self.package(&draft.package)?;
            let version = package.map_or(&options.version, |package| match &package.parameterization {
                Some(parameterization) => &parameterization.version,
                None => &package.version,
            });
            inputs.extend((!version.is_empty()).then(|| ("version".to_owned(), version.as_str().into())));
        }

        let provider = if draft.custom && !is_provider { options.provider } else { String::new() };
        let legacy = Legacy {
            provider: provider.clone(),
            providers: if draft.custom { BTreeMap::new() } else { options.providers },
            protect: options.protect,
            retain_on_delete: options.retain_on_delete,
            deleted_with: options.deleted_with.clone(),
            transforms,
        };
        let resource = Resource {
            urn: Urn::of_child(&self.setup.stack, &self.setup.project, &draft.parent, &draft.kind, &draft.name),
            kind: draft.kind,
            name: draft.name,
            custom: draft.custom,
            remote: draft.remote,
            parent: draft.parent,
            provider,
            inputs,
            dependencies: draft.dependencies,
            property_dependencies: draft.property_dependencies,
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
            Goal { resource, aliases: options.aliases, delete_before_replace, injected_error: draft.injected_error },
            legacy,
        ))
    }
}

fn inherit(draft: &mut Draft, parent: &Legacy) {
    let options = &mut draft.options;
    options.protect = options.protect.or(parent.protect);
    options.retain_on_delete = options.retain_on_delete.or(parent.retain_on_delete);
    if options.deleted_with.is_empty() {
        options.deleted_with.clone_from(&parent.deleted_with);
    }
    if options.provider.is_empty() && (draft.custom || draft.remote) {
        let package = urn::package(&draft.kind);
        let parents = Some(&parent.provider).filter(|provider| urn::provider_serves(provider, package));
        let chosen = parents.or(options.providers.get(package)).or(parent.providers.get(package));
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
