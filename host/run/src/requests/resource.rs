//! Requests that register or read a resource.

use std::collections::{BTreeMap, BTreeSet};

use wardian_proto::register_resource_request::PropertyDependencies;
use wardian_proto::{
    Dependencies, ReadResourceRequest, RegisterResourceRequest, Request, TransformResourceOptions, UNKNOWN,
};
use wardian_value::{Urn, View};

use crate::callbacks::UNCHANGED;
use crate::contract::{CallbackKind, EntityId, Identity, ResourceKind, Value};
use crate::entity::STACK;
use crate::failure::Rejection;
use crate::features::Feature;
use crate::inheritance::Providers;
use crate::naming::{Naming, child_urn, package_of};
use crate::options::{self, Options};
use crate::run::Run;
use crate::waits::Submission;

/// A request, with what the resource's own options add to what its children inherit.
struct PreparedResource {
    request: Request,
    providers: Providers,
    protect: Option<bool>,
    has_transforms: bool,
}

impl Run {
    pub(crate) fn stack_request(&mut self) -> Result<Request, Rejection> {
        self.prepare_resource(STACK, &Submission::new(Value::empty_map(), Value::empty_map(), STACK, Vec::new()))
    }

    pub(super) fn prepare_resource(&mut self, id: EntityId, submission: &Submission) -> Result<Request, Rejection> {
        let parent = self.entities[submission.parent].urn().unwrap_or_default().to_owned();
        let Some(resource) = self.entities[id].resource() else {
            return Err(Rejection::invalid("it is no resource", ""));
        };
        check_names(resource.kind, &resource.type_token, &resource.name)?;
        let urn = child_urn(&self.settings, &parent, &resource.type_token, &resource.name);
        if let Some(first) = self.entities.by_urn.get(&urn) {
            return Err(Rejection::Duplicate(*first));
        }
        let kind = resource.kind;
        let r#type = resource.type_token.clone();
        let name = resource.name.clone();
        let PreparedResource { request, providers, protect, has_transforms } = match kind {
            ResourceKind::Read => {
                self.read(id, submission, ReadResourceRequest { r#type, name, parent, ..Default::default() })?
            }
            _ => {
                let custom = kind == ResourceKind::Custom;
                let remote = kind == ResourceKind::Remote;
                let base = RegisterResourceRequest { r#type, name, parent, custom, remote, ..Default::default() };
                self.register(id, submission, base)?
            }
        };
        self.authorize(&request, submission.inputs.view())?;
        self.entities.bytes += 2 * urn.len() as u64;
        self.entities.by_urn.insert(urn.clone(), id);
        self.entities.inherit(id, submission.parent);
        self.entities.extend_inheritance(id, providers, protect);
        if let Some(resource) = self.entities[id].resource_mut() {
            resource.urn = Some(urn);
            resource.inheritance.has_transforms |= has_transforms;
            resource.has_unknown_inputs = submission.inputs.view().contains_unknown();
            match &request {
                Request::Register(register) if register.custom => {
                    resource.inputs = register.object.clone().unwrap_or_default()
                }
                Request::Read(read) if read.id != UNKNOWN => resource.id = Identity::Known(read.id.clone()),
                _ => {}
            }
        }
        Ok(request)
    }

    fn register(
        &self,
        id: EntityId,
        submission: &Submission,
        base: RegisterResourceRequest,
    ) -> Result<PreparedResource, Rejection> {
        let naming = self.naming(id, submission.parent);
        // A constructed component passes on the options that its caller gave, whatever they are.
        if self.settings.assignment.is_none() || self.entities[id].owner != STACK {
            check_applicable(&base, submission.options.view(), naming)?;
        }
        let mut reader = Options::new(submission.options.view(), naming)?.without_parent();
        let mut options = reader.for_resource(base.custom, "", &self.features)?;
        let mut transforms = reader.callbacks("transforms", CallbackKind::Transform)?;
        let migrations = reader.callbacks("stateMigrations", CallbackKind::StateMigration)?;
        let env_var_mappings = reader.map("envVarMappings", "strings", options::text)?;
        let package_ref = reader.package()?;
        reader.finish()?;
        self.features.require_if(!env_var_mappings.is_empty(), Feature::EnvVarMappings)?;

        let parent = if id == STACK { None } else { self.entities[submission.parent].resource() };
        let has_transforms = !transforms.is_empty() || parent.is_some_and(|parent| parent.inheritance.has_transforms);
        // The engine heeds a transform's change to `dependsOn` only on a resource that has a transform of its own.
        let stack_transformed = self.barriers.stack_transforms.first().is_some_and(|first| *first < id);
        if transforms.is_empty() && (has_transforms || stack_transformed) {
            transforms.push(UNCHANGED);
        }
        let providers = self.inherit_providers(submission.parent, &base, &mut options);
        // The engine passes `protect` on from a parent that it has registered. But it does not register a read, and a
        // remote component's provider may have left the option out.
        if let Some(parent) = parent
            && matches!(parent.kind, ResourceKind::Read | ResourceKind::Remote)
        {
            options.protect = options.protect.or(parent.inheritance.protect);
        }
        if base.custom {
            self.bind_update_hook(&mut options.hooks);
        } else if id == STACK {
            self.bind_stack_hook(&mut options.hooks);
        }

        self.features.require_if(base.remote, Feature::OutputValues)?;
        let marks = if base.remote { Dependencies::Keep } else { Dependencies::Drop };
        let object = self.encode(submission.inputs.view(), naming, marks)?;
        // For a remote component, a resource among the inputs is only a value, and not a dependency.
        let of_input = |(key, value): (&str, _)| (key.to_owned(), naming.dependencies(value, !base.remote));
        let by_input: BTreeMap<_, _> = submission.inputs.view().entries().map(of_input).collect();
        let dependencies: BTreeSet<_> = by_input.values().flatten().cloned().chain(options.depends_on).collect();

        let addresses = |ids: Vec<EntityId>| ids.into_iter().map(|id| self.callback_address(id)).collect();
        let request = RegisterResourceRequest {
            object: Some(object),
            dependencies: dependencies.into_iter().collect(),
            property_dependencies: by_input
                .into_iter()
                .map(|(key, urns)| (key, PropertyDependencies { urns }))
                .collect(),
            protect: options.protect,
            provider: options.provider,
            providers: options.providers,
            delete_before_replace: options.delete_before_replace.unwrap_or(false),
            delete_before_replace_defined: options.delete_before_replace.is_some(),
            version: options.version,
            plugin_download_url: options.plugin_download_url,
            plugin_checksums: options.plugin_checksums,
            ignore_changes: options.ignore_changes,
            replace_on_changes: options.replace_on_changes,
            additional_secret_outputs: options.additional_secret_outputs,
            import_id: options.import,
            custom_timeouts: options.custom_timeouts,
            retain_on_delete: options.retain_on_delete,
            aliases: options.aliases,
            deleted_with: options.deleted_with,
            replace_with: options.replace_with,
            replacement_trigger: options.replacement_trigger,
            hide_diffs: options.hide_diff,
            hooks: options.hooks,
            transforms: addresses(transforms),
            state_migrations: addresses(migrations),
            env_var_mappings,
            package_ref,
            source_position: self.source_position(id),
            accept_secrets: true,
            accept_resources: true,
            accepts_byte_string: true,
            alias_specs: true,
            supports_partial_values: true,
            supports_result_reporting: true,
            ..base
        };
        Ok(PreparedResource {
            request: Request::Register(Box::new(request)),
            providers,
            protect: options.protect,
            has_transforms,
        })
    }

    /// Fills in the providers that a resource gets from its ancestors, and returns those that its own options name.
    fn inherit_providers(
        &self,
        parent: EntityId,
        base: &RegisterResourceRequest,
        options: &mut TransformResourceOptions,
    ) -> Providers {
        let package = package_of(&base.r#type);
        let mut own = std::mem::take(&mut options.providers);
        if base.custom && !options.provider.is_empty() {
            own.insert(package.into(), options.provider.clone());
        }
        if !base.custom {
            options.providers = self.entities.inherited_providers(parent);
            options.providers.extend(own.clone());
        }
        let served_by_a_provider = base.remote || (base.custom && !base.r#type.starts_with(Urn::PROVIDER_PREFIX));
        if served_by_a_provider {
            options.provider = self.provider_for(package, &own, parent);
        } else if !base.custom {
            options.provider.clear();
        }
        own
    }

    /// The reference of the provider that serves `package`, or an empty string for the default provider.
    fn provider_for(&self, package: &str, own: &Providers, parent: EntityId) -> String {
        own.get(package).or_else(|| self.entities.inherited_provider(parent, package)).cloned().unwrap_or_default()
    }

    fn read(
        &self,
        id: EntityId,
        submission: &Submission,
        base: ReadResourceRequest,
    ) -> Result<PreparedResource, Rejection> {
        let naming = self.naming(id, submission.parent);
        let mut options = Options::new(submission.options.view(), naming)?.without_parent();
        let package = package_of(&base.r#type);
        let plugin = options.plugin()?;
        check_provider(package, submission.options.view(), naming)?;
        let mut providers = options.providers()?;
        if let Some((_, provider)) = options.provider()? {
            providers.insert(package.into(), provider);
        }
        // A read is never deleted, so this is for its children alone.
        let protect = options.flag("protect")?;
        let mut dependencies: BTreeSet<_> = options.depends_on()?.into_iter().collect();
        let sources = submission.options.view().get("id").into_iter().chain([submission.inputs.view()]);
        dependencies.extend(sources.flat_map(|value| naming.dependencies(value, true)));
        let request = ReadResourceRequest {
            id: options.id()?,
            properties: Some(self.encode(submission.inputs.view(), naming, Dependencies::Drop)?),
            dependencies: dependencies.into_iter().collect(),
            provider: self.provider_for(package, &providers, submission.parent),
            version: plugin.version,
            plugin_download_url: plugin.download_url,
            plugin_checksums: plugin.checksums,
            additional_secret_outputs: options.list("additionalSecretOutputs", "strings", options::text)?,
            package_ref: options.package()?,
            source_position: self.source_position(id),
            accept_secrets: true,
            accept_resources: true,
            accepts_byte_string: true,
            ..base
        };
        options.finish()?;
        Ok(PreparedResource { request: Request::Read(Box::new(request)), providers, protect, has_transforms: false })
    }
}

/// Rejects the options that the engine would accept and ignore. A transform's result is not checked, since a transform
/// cannot choose the kinds of resource that it is called on.
fn check_applicable(base: &RegisterResourceRequest, options: View, naming: Naming) -> Result<(), Rejection> {
    let inapplicable: &[&str] = if base.r#type.starts_with(Urn::PROVIDER_PREFIX) {
        &["provider"]
    } else if base.custom || base.remote {
        &["envVarMappings"]
    } else {
        &[
            "additionalSecretOutputs",
            "customTimeouts",
            "envVarMappings",
            "package",
            "pluginChecksums",
            "pluginDownloadURL",
            "version",
        ]
    };
    if let Some(key) = inapplicable.iter().find(|key| options.get(key).is_some()) {
        return Err(options::inapplicable(key));
    }
    if base.custom { check_provider(package_of(&base.r#type), options, naming) } else { Ok(()) }
}

/// Rejects a provider of another package than the resource's.
fn check_provider(own_package: &str, options: View, naming: Naming) -> Result<(), Rejection> {
    let Some((package, _)) = Options::new(options, naming)?.provider()? else { return Ok(()) };
    // An extension's resources are served by the provider of the package that it extends.
    if package == own_package || options.get("package").is_some() {
        return Ok(());
    }
    Err(Rejection::invalid(format!("option `provider` is one for `{package}`"), "pass a provider of its own package"))
}

/// The engine builds URNs from these unchecked, and a URN that does not parse again corrupts the stack's state.
pub(crate) fn check_names(kind: ResourceKind, type_token: &str, name: &str) -> Result<(), Rejection> {
    let parts = type_token.split(':').count();
    if name.is_empty() {
        Err(Rejection::invalid("its name is empty", "give it a name"))
    } else if type_token.is_empty() || type_token.contains("::") || (kind != ResourceKind::Component && parts != 3) {
        Err(Rejection::invalid("its type is not a type token", "write the type as `package:module:Name`"))
    } else {
        Ok(())
    }
}
