//! Requests that register or read a resource.

use std::collections::{BTreeMap, BTreeSet};

use wardian_proto::register_resource_request::PropertyDependencies;
use wardian_proto::{
    Dependencies, ReadResourceRequest, RegisterResourceRequest, Request, TransformResourceOptions, UNKNOWN,
};
use wardian_value::View;

use crate::callbacks::UNCHANGED;
use crate::contract::{CallbackKind, EntityId, Identity, ResourceKind, Value};
use crate::entity::STACK;
use crate::failure::Flaw;
use crate::features::Feature;
use crate::inheritance::Providers;
use crate::naming::{Naming, PROVIDER_PREFIX, child_urn, package_of};
use crate::options::{self, Options};
use crate::run::Run;
use crate::waits::Submission;

/// A request, with what the resource's own options add to what its children inherit.
struct Prepared {
    request: Request,
    providers: Providers,
    protect: Option<bool>,
    has_transforms: bool,
}

impl Run {
    pub(crate) fn stack_request(&mut self) -> Result<Request, Flaw> {
        self.prepare_resource(STACK, &Submission::new(Value::empty_map(), Value::empty_map(), STACK, Vec::new()))
    }

    pub(super) fn prepare_resource(&mut self, id: EntityId, submission: &Submission) -> Result<Request, Flaw> {
        let parent = self.entities[submission.parent].urn().unwrap_or_default().to_owned();
        let Some(resource) = self.entities[id].resource() else { return Err(Flaw::invalid("it is no resource", "")) };
        check_names(resource.kind, &resource.type_token, &resource.name)?;
        let urn = child_urn(&self.settings, &parent, &resource.type_token, &resource.name);
        if let Some(first) = self.entities.by_urn.get(&urn) {
            return Err(Flaw::Duplicate(*first));
        }
        let (kind, r#type, name) = (resource.kind, resource.type_token.clone(), resource.name.clone());
        let Prepared { request, providers, protect, has_transforms } = match kind {
            ResourceKind::Read => {
                self.read(id, submission, ReadResourceRequest { r#type, name, parent, ..Default::default() })?
            }
            _ => {
                let (custom, remote) = (kind == ResourceKind::Custom, kind == ResourceKind::Remote);
                let named = RegisterResourceRequest { r#type, name, parent, custom, remote, ..Default::default() };
                self.register(id, submission, named)?
            }
        };
        self.entities.bytes += 2 * urn.len() as u64;
        self.entities.by_urn.insert(urn.clone(), id);
        self.entities.inherit(id, submission.parent);
        self.entities.bequeath(id, providers, protect);
        if let Some(resource) = self.entities[id].resource_mut() {
            resource.urn = Some(urn);
            resource.heritage.has_transforms |= has_transforms;
            resource.has_unknown_inputs = submission.inputs.view().contains_unknown();
            match &request {
                Request::Register(it) if it.custom => resource.inputs = it.object.clone().unwrap_or_default(),
                Request::Read(it) if it.id != UNKNOWN => resource.id = Identity::Known(it.id.clone()),
                _ => {}
            }
        }
        Ok(request)
    }

    fn register(
        &self,
        id: EntityId,
        submission: &Submission,
        named: RegisterResourceRequest,
    ) -> Result<Prepared, Flaw> {
        let naming = self.naming(id, submission.parent);
        // A constructed component passes on the options that its caller gave, whatever they are.
        if self.settings.assignment.is_none() || self.entities[id].owner != STACK {
            check_applicable(&named, submission.options.view(), naming)?;
        }
        let mut reader = Options::new(submission.options.view(), naming)?.without_parent();
        let mut options = reader.for_resource(named.custom, "", &self.features)?;
        let mut transforms = reader.callbacks("transforms", CallbackKind::Transform)?;
        let migrations = reader.callbacks("stateMigrations", CallbackKind::StateMigration)?;
        let env_var_mappings = reader.map("envVarMappings", "strings", options::text)?;
        let package_ref = reader.package()?;
        reader.finish()?;
        self.features.require_if(!env_var_mappings.is_empty(), Feature::EnvVarMappings)?;

        let parent = self.entities[submission.parent].resource().filter(|_| id != STACK);
        let has_transforms = !transforms.is_empty() || parent.is_some_and(|parent| parent.heritage.has_transforms);
        // The engine heeds a transform's change to `dependsOn` only on a resource that has a transform of its own.
        let stack_transformed = self.barriers.stack_transforms.first().is_some_and(|first| *first < id);
        if transforms.is_empty() && (has_transforms || stack_transformed) {
            transforms.push(UNCHANGED);
        }
        let providers = self.inherit_providers(submission.parent, &named, &mut options);
        // The engine passes `protect` on from what it has registered. It registers no read, and a remote component's
        // provider may have left the option out.
        if let Some(parent) = parent.filter(|it| matches!(it.kind, ResourceKind::Read | ResourceKind::Remote)) {
            options.protect = options.protect.or(parent.heritage.protect);
        }
        if named.custom {
            self.bind_update_hook(&mut options.hooks);
        }

        self.features.require_if(named.remote, Feature::OutputValues)?;
        let marks = if named.remote { Dependencies::Keep } else { Dependencies::Drop };
        let object = self.encode(submission.inputs.view(), naming, marks)?;
        // A remote component takes a resource that it is given as a value, not as something to come after.
        let of_input = |(key, value): (&str, _)| (key.to_owned(), naming.dependencies(value, !named.remote));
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
            ..named
        };
        Ok(Prepared {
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
        named: &RegisterResourceRequest,
        options: &mut TransformResourceOptions,
    ) -> Providers {
        let package = package_of(&named.r#type);
        let mut own = std::mem::take(&mut options.providers);
        if named.custom && !options.provider.is_empty() {
            own.insert(package.into(), options.provider.clone());
        }
        if !named.custom {
            options.providers = self.entities.inherited_providers(parent);
            options.providers.extend(own.clone());
        }
        let served_by_a_provider = named.remote || (named.custom && !named.r#type.starts_with(PROVIDER_PREFIX));
        if served_by_a_provider {
            options.provider = self.provider_for(package, &own, parent);
        } else if !named.custom {
            options.provider.clear();
        }
        own
    }

    /// Empty for the default provider.
    fn provider_for(&self, package: &str, own: &Providers, parent: EntityId) -> String {
        own.get(package).or_else(|| self.entities.inherited_provider(parent, package)).cloned().unwrap_or_default()
    }

    fn read(&self, id: EntityId, submission: &Submission, named: ReadResourceRequest) -> Result<Prepared, Flaw> {
        let naming = self.naming(id, submission.parent);
        let mut options = Options::new(submission.options.view(), naming)?.without_parent();
        let package = package_of(&named.r#type);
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
            ..named
        };
        options.finish()?;
        Ok(Prepared { request: Request::Read(Box::new(request)), providers, protect, has_transforms: false })
    }
}

/// Refuses the options that the engine would take and ignore. A transform may set them, since it cannot choose its
/// resources' kinds.
fn check_applicable(named: &RegisterResourceRequest, options: View, naming: Naming) -> Result<(), Flaw> {
    let inapplicable: &[&str] = match named.r#type.starts_with(PROVIDER_PREFIX) {
        true => &["provider"],
        false if named.custom || named.remote => &["envVarMappings"],
        false => &[
            "additionalSecretOutputs",
            "customTimeouts",
            "envVarMappings",
            "package",
            "pluginChecksums",
            "pluginDownloadURL",
            "version",
        ],
    };
    if let Some(key) = inapplicable.iter().find(|key| options.get(key).is_some()) {
        return Err(options::inapplicable(key));
    }
    if named.custom { check_provider(package_of(&named.r#type), options, naming) } else { Ok(()) }
}

/// Refuses a provider of another package than the resource's.
fn check_provider(own_package: &str, options: View, naming: Naming) -> Result<(), Flaw> {
    // An extension's resources are served by the provider of the package that it extends.
    let provider = Options::new(options, naming)?.provider()?.filter(|_| options.get("package").is_none());
    match provider.filter(|(package, _)| package != own_package) {
        Some((package, _)) => Err(Flaw::invalid(
            format!("option `provider` is one for `{package}`"),
            "pass a provider of its own package",
        )),
        None => Ok(()),
    }
}

/// The engine builds URNs from these unchecked, and one that does not parse again spoils the stack's state.
fn check_names(kind: ResourceKind, type_token: &str, name: &str) -> Result<(), Flaw> {
    let parts = type_token.split(':').count();
    if name.is_empty() {
        Err(Flaw::invalid("its name is empty", "give it a name"))
    } else if type_token.is_empty() || type_token.contains("::") || (kind != ResourceKind::Component && parts != 3) {
        Err(Flaw::invalid("its type is not a type token", "write the type as `package:module:Name`"))
    } else {
        Ok(())
    }
}
