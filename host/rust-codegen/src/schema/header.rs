//! What a schema says of the package itself, and of the plugin that serves it.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use super::node::{JsonNode, Result};
use super::{Header, Parameters, Plugin};

/// Keeps the crate's name well within what a file's name can hold.
const LONGEST_NAME: usize = 100;

pub(super) fn header(root: &JsonNode) -> Result<Header> {
    let name = name_in(root, "name")?;
    let version = version_in(root)?;
    let namespace = root.text("namespace")?.map(|_| name_in(root, "namespace")).transpose()?;
    if namespace.as_ref().is_some_and(|name| name.starts_with(|first: char| first.is_ascii_digit())) {
        return Err(root.get("namespace")?.error("a namespace starts with a letter"));
    }
    let server = root.text("pluginDownloadURL")?.map(str::to_owned);
    let mut plugin =
        Plugin { name: name.clone(), version: version.clone(), server, parameterization: None, extension: None };

    let replacement = root.get("parameterization")?;
    let extension = root.get("extensionParameterization")?;
    if !replacement.is_absent() && !extension.is_absent() {
        return Err(extension.error("a package cannot have this beside `parameterization`"));
    }
    let mut base = None;
    if !replacement.is_absent() {
        plugin.parameterization = Some(parameters(root, &replacement)?);
        base = Some(replacement.get("baseProvider")?);
    } else if !extension.is_absent() {
        plugin.extension = Some(parameters(root, &extension)?);
        let provider = extension.get("baseProvider")?;
        let inner = provider.get("parameterization")?;
        base = Some(if inner.is_absent() {
            provider
        } else {
            plugin.parameterization = Some(parameters(&provider, &inner)?);
            inner.get("basePlugin")?
        });
    }
    if let Some(base) = base {
        plugin.name = name_in(&base, "name")?;
        plugin.version = version_in(&base)?;
    }
    let description = root.text("description")?.unwrap_or_default().into();
    Ok(Header { name, version, namespace, description, plugin })
}

/// The parameters that make a plugin serve `package`.
fn parameters(package: &JsonNode, parameterization: &JsonNode) -> Result<Parameters> {
    let version = version_in(package)?.ok_or_else(|| package.error("a parameterized package needs a `version`"))?;
    let Ok(value) = BASE64_STANDARD.decode(parameterization.text("parameter")?.unwrap_or_default()) else {
        return Err(parameterization.get("parameter")?.error("this is not base64"));
    };
    Ok(Parameters { name: name_in(package, "name")?, version, value })
}

fn name_in(node: &JsonNode, key: &str) -> Result<String> {
    let name = node.required_text(key)?;
    if !is_package_name(name) {
        let rule = format!("up to {LONGEST_NAME} letters, digits, `-`, `_` and `.`, starting with a letter or a digit");
        return Err(node.get(key)?.error(format!("{name:?} is not a name, which is {rule}")));
    }
    Ok(name.into())
}

pub(super) fn is_package_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_' | '.'))
}

fn version_in(node: &JsonNode) -> Result<Option<String>> {
    let Some(text) = node.text("version")? else { return Ok(None) };
    match semantic_version(text) {
        None => Err(node.get("version")?.error(format!("{text:?} is not a version such as 1.2.3"))),
        version => Ok(version),
    }
}

/// As the engine does, this allows a leading `v`, and missing numbers at the end.
pub(super) fn semantic_version(text: &str) -> Option<String> {
    let text = text.trim().trim_start_matches('v');
    let parse = |padding: &&str| semver::Version::parse(&format!("{text}{padding}")).ok();
    let version = ["", ".0", ".0.0"].iter().find_map(parse)?;
    Some(version.to_string())
}
