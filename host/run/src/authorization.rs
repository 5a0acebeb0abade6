//! Works out the permissions that a request needs, which cover all that it would have the engine do, and checks each
//! with the authorizer.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use wardian_grants::{Authorizer, Denial, Grant, Permission};
use wardian_value::{Value, View};

use crate::contract::{Content, EntityId, Node, QueryKind, ResourceKind};
use crate::entity::EntityKind;
use crate::naming::{PROVIDER_PREFIX, STACK_REFERENCE, package_of};
use crate::run::Run;
use crate::waits::Submission;

/// The package that is built into the engine.
const BUILT_IN: &str = "pulumi";

/// The built-in types and functions that read another stack, and the inputs that name it.
const STACK_READERS: [&str; 3] =
    [STACK_REFERENCE, "pulumi:pulumi:readStackOutputs", "pulumi:pulumi:readStackResourceOutputs"];
const STACK_NAMES: [&str; 2] = ["name", "stackName"];

/// Where the engine keeps a provider's plugin settings among its inputs. Without this key it reads the inputs
/// themselves.
const INTERNAL: &str = "__internal";

/// The grant entry for a setting that is not known yet, and so could be anything.
const ANYTHING: &str = "*";

impl Run {
    /// Checks an entity that is about to be sent.
    pub(crate) fn authorize(&self, id: EntityId, submission: &Submission) -> Result<(), Denial> {
        let inputs = submission.inputs.view();
        let options = submission.options.view();
        let mut needed = Permissions::default();
        match &self.entities[id].kind {
            EntityKind::Resource(resource) => {
                let has_provider = resource.kind != ResourceKind::Component;
                needed.add_resource(&resource.type_token, has_provider, inputs, options);
            }
            EntityKind::Query(query) => match query.kind {
                QueryKind::Exists => needed.add_resource(&query.token, true, inputs, options),
                QueryKind::Invoke | QueryKind::Method => needed.add_function(&query.token, inputs, options),
                // `prepare_host_call` checks a host call, once it has read the inputs.
                QueryKind::Host => {}
            },
            EntityKind::Package { plugin, .. } => needed.add_package(plugin, inputs),
            EntityKind::Export { .. } => needed.add_assets(inputs),
            _ => {}
        }
        self.check_permissions(needed, &HashSet::new())
    }

    /// Checks what a transform has added. What the engine gave the transform is not checked, since it may come from a
    /// remote component and not from this guest.
    pub(crate) fn authorize_transform(&self, arguments: View, result: View) -> Result<(), Denial> {
        let mut given = HashSet::from_iter(transform_permissions(arguments, arguments).0);
        given.retain(|permission| !is_provider_config(permission));
        self.check_permissions(transform_permissions(arguments, result), &given)
    }

    /// Checks each permission once, apart from those in `given` and the assets that came with the assignment. Returns
    /// the first denial.
    fn check_permissions(&self, needed: Permissions, given: &HashSet<Permission>) -> Result<(), Denial> {
        let mut seen = HashSet::new();
        let mut outcome = Ok(());
        for permission in &needed.0 {
            let is_exempt = given.contains(permission) || self.assignment.assets.contains(permission);
            if !is_exempt && seen.insert(permission) {
                // Go on after a denial, so that an authorizer that records its checks learns all that is needed.
                let checked = self.authorizer.check(permission);
                outcome = outcome.and(checked);
            }
        }
        outcome
    }
}

/// Checks what a policy's remediation adds to a resource's inputs, except for assets, which the policy's run has
/// checked.
pub fn authorize_remediation(
    authorizer: &dyn Authorizer,
    type_token: &str,
    before: View,
    after: View,
) -> Result<(), Denial> {
    let given: HashSet<_> = named_permissions(type_token, before).collect();
    for permission in named_permissions(type_token, after) {
        if !given.contains(&permission) || is_provider_config(&permission) {
            authorizer.check(&permission)?;
        }
    }
    Ok(())
}

/// Checks a resource in a state that is to be imported. The engine starts whatever provider it finds there.
pub fn authorize_stored(authorizer: &dyn Authorizer, type_token: &str, inputs: View) -> Result<(), Denial> {
    if !type_token.starts_with(PROVIDER_PREFIX) {
        return authorizer.check(&Permission::Named(Grant::Resources, type_token.into()));
    }
    let built_in_provider = Permission::Named(Grant::Providers, BUILT_IN.into());
    for permission in named_permissions(type_token, inputs) {
        if permission != built_in_provider {
            authorizer.check(&permission)?;
        }
    }
    Ok(())
}

/// Such a permission names only a key, whose value may have been changed. So it is checked even if it was given.
fn is_provider_config(permission: &Permission) -> bool {
    matches!(permission, Permission::Named(Grant::ProviderConfig, _))
}

/// The permissions for the resource or invoke in a transform's `arguments`, with the inputs and options in `changes` in
/// place of its own.
fn transform_permissions(arguments: View, changes: View) -> Permissions {
    let part = |key| values(changes, key).next().or(arguments.get(key)).unwrap_or(arguments);
    let inputs = part("inputs");
    let options = part("options");
    let mut needed = Permissions::default();
    if let Some(type_token) = arguments.get("type").and_then(View::as_str) {
        needed.add_resource(type_token, true, inputs, options);
    } else {
        let token = arguments.get("token").and_then(View::as_str).unwrap_or_default();
        needed.add_function(token, inputs, options);
    }
    needed
}

/// The permissions for a resource with no options, apart from those for its assets.
fn named_permissions(type_token: &str, inputs: View) -> impl Iterator<Item = Permission> {
    let mut needed = Permissions::default();
    needed.add_resource(type_token, true, inputs, Value::empty_map().view());
    needed.0.into_iter().filter(|permission| matches!(permission, Permission::Named(..)))
}

/// The permissions that a request needs. The list may hold duplicates.
#[derive(Default)]
pub(crate) struct Permissions(pub Vec<Permission>);

impl Permissions {
    fn add_named(&mut self, grant: Grant, entry: impl Into<String>) {
        self.0.push(Permission::Named(grant, entry.into()));
    }

    pub fn add_assets(&mut self, value: View) {
        for node in value.nodes() {
            let (Node::Asset(content) | Node::Archive(content)) = node else { continue };
            match content {
                Content::Path(path) => self.0.push(Permission::Path(path.clone())),
                Content::Uri(uri) => self.0.push(Permission::Location(uri.clone())),
                Content::Text(_) => {}
            }
        }
    }

    /// `has_provider` is false only for a local component.
    fn add_resource(&mut self, type_token: &str, has_provider: bool, inputs: View, options: View) {
        if type_token.starts_with(PROVIDER_PREFIX) {
            self.add_provider(package_of(type_token), inputs, options);
        } else if has_provider {
            self.add_token(Grant::Resources, type_token, inputs, options);
        }
        if values(options, "stateMigrations").any(|list| list.root().arity() > 0) {
            self.add_named(Grant::Migrations, type_token);
        }
        self.add_assets(inputs);
        self.add_assets(options);
    }

    fn add_function(&mut self, token: &str, inputs: View, options: View) {
        self.add_token(Grant::Functions, token, inputs, options);
        self.add_assets(inputs);
    }

    /// Adds a resource type or a function, the plugin that serves it, and the stack that it reads, if any.
    fn add_token(&mut self, grant: Grant, token: &str, inputs: View, options: View) {
        let package = package_of(token);
        let mut plugin_names = Vec::new();
        // The `package` option replaces the token's package, and was checked when that package was registered.
        if package != BUILT_IN && !has(options, "package") {
            plugin_names.push(package.to_owned());
        }
        self.add_plugins(&plugin_names, &[options]);
        self.add_named(grant, token);
        if STACK_READERS.contains(&token) {
            for stack in STACK_NAMES.iter().flat_map(|key| texts(inputs, key)) {
                self.add_named(Grant::Stacks, stack);
            }
        }
    }

    /// Adds what an explicit provider resource needs.
    fn add_provider(&mut self, package: &str, inputs: View, options: View) {
        let internal = Vec::from_iter(values(inputs, INTERNAL));
        let settings = [&[options, inputs], &internal[..]].concat();
        let is_versioned = |map: &View| texts(*map, "version").any(|version| !version.is_empty());
        let mut plugin_names = Vec::from_iter(internal.iter().flat_map(|map| texts(*map, "name")));
        // A version among the options makes the engine add `__internal`. The input `name` is then ordinary
        // configuration, and otherwise it names the plugin.
        if !is_versioned(&options) {
            plugin_names.extend(texts(inputs, "name"));
        }
        if !has(options, "package") || settings.iter().any(is_versioned) {
            plugin_names.push(package.into());
        }
        self.add_plugins(&plugin_names, &settings);
        for map in &settings {
            for text in texts(*map, "parameterization") {
                // The engine keeps the parameters in base64.
                let parameters = BASE64_STANDARD.decode(&text).unwrap_or_else(|_| text.into_bytes());
                self.0.push(Permission::parameters(package, &parameters));
            }
            for variable in values(*map, "envVarMappings").flat_map(View::keys) {
                self.add_named(Grant::ProviderEnv, variable);
            }
        }
        for key in inputs.keys().iter().filter(|key| ![INTERNAL, "version"].contains(&key.as_str())) {
            self.add_named(Grant::ProviderConfig, format!("{package}:{key}"));
        }
    }

    fn add_package(&mut self, plugin: &str, inputs: View) {
        self.add_plugins(&[plugin.into()], &[inputs]);
        for parameters in ["parameterization", "extension"].iter().flat_map(|key| values(inputs, key)) {
            let name = texts(parameters, "name").next().unwrap_or_default();
            let value = values(parameters, "value").find_map(crate::options::bytes).unwrap_or_default();
            self.0.push(Permission::parameters(&name, &value));
            self.add_plugins(&[name], &[parameters]);
        }
    }

    /// Adds every name with every version in `settings`, since the engine may pair any of them, and every download URL.
    fn add_plugins(&mut self, names: &[String], settings: &[View]) {
        let all = |key| settings.iter().flat_map(move |map| texts(*map, key)).filter(|text| !text.is_empty());
        let versions = Vec::from_iter(all("version"));
        for name in names {
            let name = name.replace('@', "%40");
            for version in &versions {
                self.add_named(Grant::Providers, format!("{name}@{}", version.trim_start_matches('v')));
            }
            if versions.is_empty() {
                self.add_named(Grant::Providers, name);
            }
        }
        for url in all("pluginDownloadURL") {
            self.add_named(Grant::ProviderUrls, url);
        }
    }
}

/// The first and the last value of a key, without their marks. A guest can give a key more than once, and the run would
/// then read the first value and the engine the last.
fn values<'a>(map: View<'a>, key: &str) -> impl Iterator<Item = View<'a>> {
    let mut found = map.unmarked().entries().filter(|(name, _)| *name == key).map(|(_, value)| value.unmarked());
    [found.next(), found.last()].into_iter().flatten().filter(|value| *value.root() != Node::Null)
}

fn has(map: View, key: &str) -> bool {
    values(map, key).next().is_some()
}

/// A key's values as the engine would read them. The engine receives bytes as a string.
fn texts(map: View, key: &str) -> impl Iterator<Item = String> {
    values(map, key).map(|value| match crate::options::bytes(value) {
        Some(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        None => ANYTHING.into(),
    })
}
