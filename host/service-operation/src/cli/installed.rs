//! What the service's machine lacks for a provider's plugin. An engine downloads nothing, and sees few paths.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use wardian_project::Plugin;

use crate::{OperationSpec, PathPolicy};

/// The plugin that runs Terraform's providers.
pub(super) const TERRAFORM_BRIDGE: &str = "terraform-provider";

/// How the engine's errors name a provider's executable.
const EXECUTABLE: &str = "pulumi-resource-";

/// The bridge's parameters.
#[derive(Deserialize)]
struct Bridged {
    remote: Option<Remote>,
    local: Option<Local>,
}

#[derive(Deserialize)]
struct Remote {
    url: String,
    version: String,
}

#[derive(Deserialize)]
struct Local {
    path: PathBuf,
}

/// Returns a clause for each thing that is missing, which says how to add it.
pub(super) fn lacks(plugin: &Plugin, spec: &OperationSpec, policy: &PathPolicy) -> Vec<String> {
    let mut lacks = Vec::new();
    let Plugin { name, version, .. } = plugin;
    match folder_of(plugin, &policy.plugins) {
        Some(folder) => lacks.extend(unshared_link(&folder, name, spec, policy)),
        None => {
            let named = format!("{name} {}", version.as_deref().unwrap_or_default());
            let named = named.trim_end();
            let command = format!("pulumi plugin install resource {named}");
            lacks.push(format!(
                "the service's cache has no plugin `{named}`, which its operator can add with `{command}`"
            ));
        }
    }
    if name == TERRAFORM_BRIDGE
        && let Some(package) = &plugin.parameterization
    {
        match serde_json::from_slice(&package.value) {
            Ok(Bridged { remote: Some(remote), .. }) => lacks.extend(absent_remote(&remote, policy)),
            Ok(Bridged { local: Some(local), .. }) => lacks.extend(unseen_local(&local, spec, policy)),
            _ => {}
        }
    }
    lacks
}

/// Help for an engine's error that names a plugin, whichever that is.
pub(super) fn help_for(error: &str) -> Option<&'static str> {
    let help = "the service downloads nothing, so its operator must put each plugin in its cache, and name with `--share` \
                any path that a plugin links to";
    let is_about_starting = ["no resource plugin", "failed to load plugin", "loading PulumiPlugin.yaml"]
        .iter()
        .any(|words| error.contains(words));
    if is_about_starting && (error.contains(EXECUTABLE) || error.contains("/plugins/")) { Some(help) } else { None }
}

/// The plugin's folder in the cache. If the plugin names no version, any version will do.
fn folder_of(Plugin { name, version, .. }: &Plugin, cache: &Path) -> Option<PathBuf> {
    let start = format!("resource-{name}-v");
    let is_it = |entry: &fs::DirEntry| {
        let file_name = entry.file_name();
        let found = file_name.to_str().and_then(|file_name| file_name.strip_prefix(&start));
        found.is_some_and(|found| version.as_ref().is_none_or(|version| version == found)) && entry.path().is_dir()
    };
    fs::read_dir(cache).ok()?.flatten().find(is_it).map(|entry| entry.path())
}

fn unshared_link(folder: &Path, name: &str, spec: &OperationSpec, policy: &PathPolicy) -> Option<String> {
    let executable = folder.join(format!("{EXECUTABLE}{name}")).canonicalize().ok()?;
    if executable.starts_with(folder.canonicalize().ok()?) || policy.shows(&spec.permissions, &executable) {
        return None;
    }
    Some(format!("the plugin `{name}` links to a file that engines cannot see, so the service needs `--share` for it"))
}

fn absent_remote(Remote { url, version }: &Remote, policy: &PathPolicy) -> Option<String> {
    // The tenant chose these, and must learn nothing of the rest of the disk.
    let relative = Path::new(url).join(version);
    let stays_inside = relative.components().all(|part| matches!(part, std::path::Component::Normal(_)));
    if stays_inside && policy.terraform_providers().join(relative).is_dir() {
        return None;
    }
    Some(format!(
        "the service's cache has no Terraform provider `{url}` {version}, which its operator can add with `pulumi package \
         get-schema {TERRAFORM_BRIDGE} {url} {version}`"
    ))
}

fn unseen_local(Local { path }: &Local, spec: &OperationSpec, policy: &PathPolicy) -> Option<String> {
    if path.is_relative() || policy.shows(&spec.permissions, path) {
        return None;
    }
    Some(format!(
        "a package was added from `{}`, which engines cannot see; add it by its registry's name instead, or have that \
         path shared with `--share` or `engine.read`",
        path.display()
    ))
}
