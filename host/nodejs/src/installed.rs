//! The installed packages that a program depends on, and the provider plugins that they name.

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;
use wardian_project::{Dependency, Plugin, PluginRecord};

use crate::manifest::{Manifest, SDK, find_package};
use crate::project::NodeProject;

/// A package whose record cannot be read names no plugin. The engine then finds the plugin from the program's requests.
pub(crate) fn plugins(node: &NodeProject) -> BTreeSet<Plugin> {
    // The SDK's own dependencies are most of `node_modules`, and none is a provider.
    reachable(node, |name| name != SDK).iter().filter_map(plugin_of).collect()
}

/// Each has the installed version, or else the requested one.
pub(crate) fn direct_dependencies(node: &NodeProject) -> BTreeSet<Dependency> {
    let mut dependencies = BTreeSet::new();
    for (name, requested) in node.manifest.own_dependencies() {
        let installed = find_package(node.manifest.folder(), name).and_then(|folder| Manifest::in_folder(&folder));
        let version = installed.as_ref().and_then(|manifest| manifest.text("version")).unwrap_or(requested);
        dependencies.insert(Dependency { name: name.to_owned(), version: version.to_owned() });
    }
    dependencies
}

pub(crate) fn all_dependencies(node: &NodeProject) -> BTreeSet<Dependency> {
    let mut dependencies = direct_dependencies(node);
    for manifest in reachable(node, |_| true) {
        if let Some(name) = manifest.text("name") {
            let version = manifest.text("version").unwrap_or_default();
            dependencies.insert(Dependency { name: name.to_owned(), version: version.to_owned() });
        }
    }
    dependencies
}

/// The manifests of the packages that the program's own depends on, directly or not, leaving out any that is absent.
fn reachable(node: &NodeProject, is_wanted: fn(&str) -> bool) -> Vec<Manifest> {
    let names = node.manifest.own_dependencies().map(|(name, _)| name).filter(|name| is_wanted(name));
    let mut pending = Vec::from_iter(names.filter_map(|name| find_package(node.manifest.folder(), name)));
    let mut seen = HashSet::new();
    let mut manifests = Vec::new();
    while let Some(folder) = pending.pop() {
        if !seen.insert(folder.clone()) {
            continue;
        }
        let Some(manifest) = Manifest::in_folder(&folder) else { continue };
        let names = manifest.installed_dependencies().map(|(name, _)| name).filter(|name| is_wanted(name));
        pending.extend(names.filter_map(|name| find_package(&folder, name)));
        manifests.push(manifest);
    }
    manifests
}

fn plugin_of(manifest: &Manifest) -> Option<Plugin> {
    let record = PluginRecord::deserialize(manifest.get("pulumi")?).ok()?;
    // Only Pulumi's own packages may leave their plugin's name out.
    let name = manifest.text("name").and_then(|name| name.strip_prefix("@pulumi/"));
    record.into_plugin(name, manifest.text("version"))
}
