//! Works out all that a request would have the engine do, and puts each part to the authorizer.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use wardian_grants::{Authorizer, Denial, Grant, Permission};
use wardian_value::{Value, View};

use crate::contract::{Content, EntityId, Node, QueryKind, ResourceKind};
use crate::entity::Subject;
use crate::naming::{PROVIDER_PREFIX, STACK_REFERENCE, package_of};
use crate::run::Run;
use crate::waits::Submission;

/// The package that is built into the engine.
const BUILT_IN: &str = "pulumi";

/// The built-in types and functions that read another stack, and the inputs that name it.
const STACK_READERS: [&str; 3] =
    [STACK_REFERENCE, "pulumi:pulumi:readStackOutputs", "pulumi:pulumi:readStackResourceOutputs"];
const STACK_NAMES: [&str; 2] = ["name", "stackName"];

/// Where the engine keeps a provider's plugin settings among its inputs. Without this key it reads the inputs themselves.
const INTERNAL: &str = "__internal";

/// The entry for a setting that is not known yet, and so could be anything.
const ANYTHING: &str = "*";

impl Run {
    /// Checks an entity that is about to be sent.
    pub(crate) fn authorize(&self, id: EntityId, submission: &Submission) -> Result<(), Denial> {
        let (inputs, options) = (submission.inputs.view(), submission.options.view());
        let mut asks = Permissions::default();
        match &self.entities[id].subject {
            Subject::Resource(it) => asks.resource(&it.type_token, it.kind != ResourceKind::Component, inputs, options),
            Subject::Query(it) if it.kind == QueryKind::Exists => asks.resource(&it.token, true, inputs, options),
            Subject::Query(it) if it.kind != QueryKind::Host => asks.function(&it.token, inputs, options),
            Subject::Package { plugin, .. } => asks.package(plugin, inputs),
            Subject::Export { .. } => asks.assets(inputs),
            _ => {}
        }
        self.put(asks, &HashSet::new())
    }

    /// Checks what a transform has added. What the engine gave it may be a remote component's, and is not ours to judge.
    pub(crate) fn authorize_transform(&self, arguments: View, result: View) -> Result<(), Denial> {
        let of = |changes: View| {
            let mut asks = Permissions::default();
            let part = |key| values(changes, key).next().or(arguments.get(key)).unwrap_or(arguments);
            let (inputs, options) = (part("inputs"), part("options"));
            match (arguments.get("type").and_then(View::as_str), arguments.get("token").and_then(View::as_str)) {
                (Some(type_token), _) => asks.resource(type_token, true, inputs, options),
                (_, token) => asks.function(token.unwrap_or_default(), inputs, options),
            }
            asks
        };
        let mut given = HashSet::from_iter(of(arguments).0);
        // Such an entry names a key, whose value the transform may have changed.
        given.retain(|ask| !matches!(ask, Permission::Named(Grant::ProviderConfig, _)));
        self.put(of(result), &given)
    }

    fn put(&self, Permissions(mut asks): Permissions, given: &HashSet<Permission>) -> Result<(), Denial> {
        let mut seen = HashSet::new();
        asks.retain(|ask| !given.contains(ask) && !self.assignment.assets.contains(ask) && seen.insert(ask.clone()));
        // All are put, even after a refusal, so that an authorizer that takes notes learns all that is needed.
        asks.iter().map(|ask| self.authorizer.check(ask)).fold(Ok(()), Result::and)
    }
}

/// Checks what a policy's remediation adds to a resource's inputs, but for assets, which the policy's run has checked.
pub fn authorize_remediation(
    authorizer: &dyn Authorizer,
    type_token: &str,
    before: View,
    after: View,
) -> Result<(), Denial> {
    let given: HashSet<_> = named_by(type_token, before).collect();
    let is_new = |ask: &Permission| !given.contains(ask) || matches!(ask, Permission::Named(Grant::ProviderConfig, _));
    named_by(type_token, after).filter(is_new).try_for_each(|ask| authorizer.check(&ask))
}

/// Checks a resource in a state that is to be imported. The engine starts whatever provider it finds there.
pub fn authorize_stored(authorizer: &dyn Authorizer, type_token: &str, inputs: View) -> Result<(), Denial> {
    if !type_token.starts_with(PROVIDER_PREFIX) {
        return authorizer.check(&Permission::Named(Grant::Resources, type_token.into()));
    }
    let is_built_in = |ask: &Permission| *ask == Permission::Named(Grant::Providers, BUILT_IN.into());
    named_by(type_token, inputs).filter(|ask| !is_built_in(ask)).try_for_each(|ask| authorizer.check(&ask))
}

fn named_by(type_token: &str, inputs: View) -> impl Iterator<Item = Permission> {
    let mut asks = Permissions::default();
    asks.resource(type_token, true, inputs, Value::empty_map().view());
    asks.0.into_iter().filter(|ask| matches!(ask, Permission::Named(..)))
}

#[derive(Default)]
pub(crate) struct Permissions(pub Vec<Permission>);

impl Permissions {
    fn name(&mut self, grant: Grant, entry: impl Into<String>) {
        self.0.push(Permission::Named(grant, entry.into()));
    }

    pub fn assets(&mut self, value: View) {
        self.0.extend(value.nodes().iter().filter_map(|node| match node {
            Node::Asset(Content::Path(path)) | Node::Archive(Content::Path(path)) => {
                Some(Permission::Path(path.clone()))
            }
            Node::Asset(Content::Uri(uri)) | Node::Archive(Content::Uri(uri)) => {
                Some(Permission::Location(uri.clone()))
            }
            _ => None,
        }));
    }

    /// `served` says whether a provider has a part in it, as it has in all but a local component.
    fn resource(&mut self, type_token: &str, served: bool, inputs: View, options: View) {
        if type_token.starts_with(PROVIDER_PREFIX) {
            self.provider(package_of(type_token), inputs, options);
        } else if served {
            self.served(Grant::Resources, type_token, inputs, options);
        }
        if values(options, "stateMigrations").any(|list| list.root().arity() > 0) {
            self.name(Grant::Migrations, type_token);
        }
        self.assets(inputs);
        self.assets(options);
    }

    fn function(&mut self, token: &str, inputs: View, options: View) {
        self.served(Grant::Functions, token, inputs, options);
        self.assets(inputs);
    }

    fn served(&mut self, grant: Grant, token: &str, inputs: View, options: View) {
        let package = package_of(token);
        // A registered package takes the place of the token's, and was checked when it was registered.
        let names = Vec::from_iter((package != BUILT_IN && !has(options, "package")).then(|| package.to_owned()));
        self.plugin(&names, &[options]);
        self.name(grant, token);
        if STACK_READERS.contains(&token) {
            STACK_NAMES.iter().flat_map(|key| texts(inputs, key)).for_each(|stack| self.name(Grant::Stacks, stack));
        }
    }

    fn provider(&mut self, package: &str, inputs: View, options: View) {
        let internal = Vec::from_iter(values(inputs, INTERNAL));
        let settings = [&[options, inputs], &internal[..]].concat();
        let is_versioned = |map: &View| texts(*map, "version").any(|version| !version.is_empty());
        let mut names = Vec::from_iter(internal.iter().flat_map(|map| texts(*map, "name")));
        // A version among the options makes the engine add `__internal`, and `name` is then the provider's own key.
        names.extend(texts(inputs, "name").filter(|_| !is_versioned(&options)));
        names.extend((!has(options, "package") || settings.iter().any(is_versioned)).then(|| package.into()));
        self.plugin(&names, &settings);
        for map in &settings {
            // The engine keeps the parameters in base64.
            let decoded = |text: String| BASE64_STANDARD.decode(&text).unwrap_or_else(|_| text.into_bytes());
            self.0.extend(texts(*map, "parameterization").map(|text| Permission::parameters(package, &decoded(text))));
            for mappings in values(*map, "envVarMappings") {
                mappings.keys().iter().for_each(|variable| self.name(Grant::ProviderEnv, variable));
            }
        }
        for key in inputs.keys().iter().filter(|key| ![INTERNAL, "version"].contains(&key.as_str())) {
            self.name(Grant::ProviderConfig, format!("{package}:{key}"));
        }
    }

    fn package(&mut self, plugin: &str, inputs: View) {
        self.plugin(&[plugin.into()], &[inputs]);
        for parameters in ["parameterization", "extension"].iter().flat_map(|key| values(inputs, key)) {
            let name = texts(parameters, "name").next().unwrap_or_default();
            let value = values(parameters, "value").find_map(crate::options::bytes).unwrap_or_default();
            self.0.push(Permission::parameters(&name, &value));
            self.plugin(&[name], &[parameters]);
        }
    }

    /// Each name is asked for with each version, since which of them the engine would pair is its own affair.
    fn plugin(&mut self, names: &[String], settings: &[View]) {
        let all = |key| settings.iter().flat_map(move |map| texts(*map, key)).filter(|text| !text.is_empty());
        for name in names.iter().map(|name| name.replace('@', "%40")) {
            let versions = all("version").map(|version| format!("{name}@{}", version.trim_start_matches('v')));
            let entries = Vec::from_iter(versions);
            let bare = entries.is_empty().then_some(name);
            entries.into_iter().chain(bare).for_each(|entry| self.name(Grant::Providers, entry));
        }
        all("pluginDownloadURL").for_each(|url| self.name(Grant::ProviderUrls, url));
    }
}

/// A key's values without their marks. If a guest gives a key more than once, the run would read the first and the
/// engine the last.
fn values<'a>(map: View<'a>, key: &str) -> impl Iterator<Item = View<'a>> {
    let mut found = map.unmarked().entries().filter(|(name, _)| *name == key).map(|(_, value)| value.unmarked());
    [found.next(), found.last()].into_iter().flatten().filter(|value| *value.root() != Node::Null)
}

fn has(map: View, key: &str) -> bool {
    values(map, key).next().is_some()
}

/// A key's values as the engine would read them. Bytes go to it as a string.
fn texts(map: View, key: &str) -> impl Iterator<Item = String> {
    values(map, key).map(|value| match crate::options::bytes(value) {
        Some(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        None => ANYTHING.into(),
    })
}
