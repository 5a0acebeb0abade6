//! Works out the permissions that a request needs, which cover all that it would have the engine do.

use base64::prelude::{BASE64_STANDARD, Engine};
use wardian_grants::{Grant, Permission};
use wardian_proto::RegisterPackageRequest;
use wardian_value::{Urn, View};

use crate::contract::{Content, Node};
use crate::naming::{STACK_REFERENCE, package_of};

/// The package that is built into the engine.
pub(crate) const BUILT_IN: &str = "pulumi";

/// The built-in types and functions that read another stack, and the inputs that name it.
const STACK_READERS: [&str; 3] =
    [STACK_REFERENCE, "pulumi:pulumi:readStackOutputs", "pulumi:pulumi:readStackResourceOutputs"];
const STACK_NAMES: [&str; 2] = ["name", "stackName"];

/// The plugins that run a program's own code outside the sandbox, and their entries in [`Grant::DynamicProviders`].
const DYNAMIC_PLUGINS: [(&str, &str); 2] = [("pulumi-nodejs", "nodejs"), ("pulumi-python", "python")];

/// Where the engine keeps a provider's plugin settings among its inputs. Without this key it reads the inputs
/// themselves.
const INTERNAL: &str = "__internal";

/// The grant entry for a setting that is not known yet, and so could be anything.
const ANYTHING: &str = "*";

/// The fields of a request that choose the provider that serves it. An empty text means that the field is not set.
#[derive(Clone, Copy, Default)]
pub(crate) struct Route<'a> {
    pub version: &'a str,
    pub download_url: &'a str,
    /// A registered package, which takes the place of the token's own.
    pub package_ref: &'a str,
    /// An explicit provider, as `URN::ID`.
    pub provider: &'a str,
}

/// The [`Route`] of one of the engine's requests, which all give these fields the same names.
macro_rules! route_of {
    ($request:expr) => {
        $crate::permissions::Route {
            version: &$request.version,
            download_url: &$request.plugin_download_url,
            package_ref: &$request.package_ref,
            provider: &$request.provider,
        }
    };
}
pub(crate) use route_of;

/// The permissions that a request needs. The list may hold duplicates.
#[derive(Default)]
pub(crate) struct Permissions(pub Vec<Permission>);

impl Permissions {
    pub fn add_named(&mut self, grant: Grant, entry: impl Into<String>) {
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
    pub fn add_resource(&mut self, type_token: &str, has_provider: bool, inputs: View, route: Route) {
        // The engine also reads a type back from its URN, where it is the part after the last `$`.
        let type_in_urn = type_token.rsplit('$').next().unwrap_or_default();
        if type_token.starts_with(Urn::PROVIDER_PREFIX) {
            self.add_provider(package_of(type_token), inputs, route);
        } else if has_provider {
            self.add_token(Grant::Resources, type_token, inputs, route);
        }
        if type_in_urn != type_token && type_in_urn.starts_with(Urn::PROVIDER_PREFIX) {
            self.add_provider(package_of(type_in_urn), inputs, route);
        }
        self.add_assets(inputs);
    }

    pub fn add_function(&mut self, token: &str, arguments: View, route: Route) {
        self.add_token(Grant::Functions, token, arguments, route);
        self.add_assets(arguments);
    }

    pub fn add_package(&mut self, package: &RegisterPackageRequest) {
        let route = Route { version: &package.version, download_url: &package.download_url, ..Route::default() };
        self.add_plugins(&[&package.name], route, &[]);
        for parameters in package.parameterization.iter().chain(&package.extension) {
            self.0.push(Permission::parameters(&parameters.name, &parameters.value));
            self.add_plugins(&[&parameters.name], Route { version: &parameters.version, ..Route::default() }, &[]);
        }
    }

    /// Adds the use of a provider that is named by `URN::ID`. It may be one that only the stack's state has, and that
    /// no request of this run was authorized for.
    pub fn add_provider_reference(&mut self, reference: &str) {
        if let Some(urn) = Urn::parse(reference) {
            self.add_if_dynamic(package_of(urn.type_token()));
        }
    }

    /// Adds the dynamic providers that a migration's new state names anywhere. Every string is read, since the engine's
    /// JSON parser treats repeated keys and the case of keys differently from ours.
    pub fn add_state(&mut self, mut json: &[u8]) {
        while let Some(start) = json.iter().position(|byte| *byte == b'"') {
            let mut strings = serde_json::Deserializer::from_slice(&json[start..]).into_iter::<String>();
            let Some(Ok(text)) = strings.next() else { return self.add_named(Grant::DynamicProviders, ANYTHING) };
            self.add_if_dynamic(package_of(&text));
            self.add_provider_reference(&text);
            json = &json[start + strings.byte_offset()..];
        }
    }

    /// Adds a resource type or a function, the plugin that serves it, and the stack that it reads, if any.
    fn add_token(&mut self, grant: Grant, token: &str, inputs: View, route: Route) {
        let package = package_of(token);
        // A package's reference replaces the token's package, and was checked when that package was registered.
        let is_plugin = package != BUILT_IN && route.package_ref.is_empty();
        self.add_plugins(if is_plugin { std::slice::from_ref(&package) } else { &[] }, route, &[]);
        self.add_if_dynamic(package);
        self.add_provider_reference(route.provider);
        self.add_named(grant, token);
        if STACK_READERS.contains(&token) {
            for stack in STACK_NAMES.iter().flat_map(|key| texts(inputs, key)) {
                self.add_named(Grant::Stacks, stack);
            }
        }
    }

    /// Adds what an explicit provider resource needs.
    fn add_provider(&mut self, package: &str, inputs: View, route: Route) {
        let internal = Vec::from_iter(values(inputs, INTERNAL));
        let settings = [&[inputs], &internal[..]].concat();
        let is_versioned = |map: &View| texts(*map, "version").any(|version| !version.is_empty());
        let mut plugin_names = Vec::from_iter(internal.iter().flat_map(|map| texts(*map, "name")));
        // A version in the request makes the engine add `__internal`. The input `name` is then ordinary configuration,
        // and otherwise it names the plugin.
        if route.version.is_empty() {
            plugin_names.extend(texts(inputs, "name"));
        }
        if route.package_ref.is_empty() || !route.version.is_empty() || settings.iter().any(is_versioned) {
            plugin_names.push(package.into());
        }
        self.add_plugins(&Vec::from_iter(plugin_names.iter().map(String::as_str)), route, &settings);
        self.add_if_dynamic(package);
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

    /// Adds every name with every version in `route` and `settings`, since the engine may pair any of them, and every
    /// download URL.
    fn add_plugins(&mut self, names: &[&str], route: Route, settings: &[View]) {
        let all = |routed: &str, key| {
            let set = settings.iter().flat_map(|map| texts(*map, key));
            Vec::from_iter([routed.to_owned()].into_iter().chain(set).filter(|text| !text.is_empty()))
        };
        let versions = all(route.version, "version");
        for name in names {
            self.add_if_dynamic(name);
            let name = name.replace('@', "%40");
            for version in &versions {
                self.add_named(Grant::Providers, format!("{name}@{}", version.trim_start_matches('v')));
            }
            if versions.is_empty() {
                self.add_named(Grant::Providers, name);
            }
        }
        for url in all(route.download_url, "pluginDownloadURL") {
            self.add_named(Grant::ProviderUrls, url);
        }
    }

    /// Adds the grant for a plugin that is a dynamic provider. A plugin's name becomes a file's name, so it may be a
    /// path, and some file systems ignore its case.
    fn add_if_dynamic(&mut self, plugin: &str) {
        let file_name = plugin.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
        let name = file_name.trim_start_matches("pulumi-resource-");
        if let Some((_, runtime)) = DYNAMIC_PLUGINS.into_iter().find(|(dynamic, _)| *dynamic == name) {
            self.add_named(Grant::DynamicProviders, runtime);
        }
    }
}

/// The first and the last value of a key, without their marks. A value that is not on the wire yet can have a key more
/// than once.
fn values<'a>(map: View<'a>, key: &str) -> impl Iterator<Item = View<'a>> {
    let mut found = map.unmarked().entries().filter(|(name, _)| *name == key).map(|(_, value)| value.unmarked());
    [found.next(), found.last()].into_iter().flatten().filter(|value| *value.root() != Node::Null)
}

/// A key's values as the engine would read them. The engine receives bytes as a string.
fn texts(map: View, key: &str) -> impl Iterator<Item = String> {
    values(map, key).map(|value| match crate::options::bytes(value) {
        Some(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        None => ANYTHING.into(),
    })
}
