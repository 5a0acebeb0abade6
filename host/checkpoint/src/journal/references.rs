//! Keeps the references between a state's resources valid.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value as Json;
use wardian_value::Urn;

use crate::Resource;

/// The URNs that each input depends on. Go writes an empty list as `null`.
type PropertyDependencies = BTreeMap<String, Option<Vec<String>>>;

/// Removes each reference to a resource that is gone, as one is after a refresh has found it deleted.
pub(super) fn drop_dangling(resources: &mut [Resource]) {
    let mut earlier = HashSet::new();
    for resource in resources.iter_mut() {
        for key in ["dependencies", "replaceWith"] {
            resource.update(key, |urns: &mut Vec<String>| urns.retain(|urn| earlier.contains(urn)));
        }
        resource.update("propertyDependencies", |by_input: &mut PropertyDependencies| {
            for urns in by_input.values_mut().flatten() {
                urns.retain(|urn| earlier.contains(urn));
            }
            by_input.retain(|_, urns| urns.as_ref().is_some_and(|urns| !urns.is_empty()));
        });
        if !earlier.contains(&resource.get::<String>("deletedWith")) {
            resource.remove("deletedWith");
        }
        earlier.insert(resource.urn());
    }
    for resource in resources {
        if !earlier.contains(&resource.parent()) {
            resource.remove("parent");
        }
    }
}

/// Makes each reference to a former URN one to the present URN, and removes the aliases.
pub(super) fn resolve_aliases(resources: &mut [Resource], snippets: &mut [Json]) {
    let renamed = present_urns(resources);
    let rename = |urn: &mut String| {
        if let Some(present) = renamed.get(urn) {
            urn.clone_from(present);
        }
    };
    for resource in resources.iter_mut() {
        resource.remove("aliases");
    }
    if renamed.is_empty() {
        return;
    }
    for resource in resources {
        for key in ["urn", "parent", "deletedWith", "viewOf"] {
            resource.update(key, rename);
        }
        // A reference to a provider is `URN::ID`.
        resource.update("provider", |reference: &mut String| {
            if let Some((urn, id)) = reference.rsplit_once("::")
                && let Some(present) = renamed.get(urn)
            {
                *reference = format!("{present}::{id}");
            }
        });
        resource.update("dependencies", |urns: &mut Vec<String>| urns.iter_mut().for_each(rename));
        resource.update("propertyDependencies", |by_input: &mut PropertyDependencies| {
            by_input.values_mut().flatten().flatten().for_each(rename);
        });
    }
    for references in snippets.iter_mut().filter_map(|snippet| snippet.get_mut("references")?.as_object_mut()) {
        for reference in references.values_mut() {
            if let Json::String(urn) = reference {
                rename(urn);
            }
        }
    }
}

/// Each former URN, with the present one. A child's URN has its parent's type in it, so it follows its parent.
fn present_urns(resources: &[Resource]) -> HashMap<String, String> {
    let mut renamed = HashMap::<String, String>::new();
    for resource in resources {
        let urn = resource.urn();
        for alias in resource.get::<Vec<String>>("aliases") {
            renamed.insert(alias, urn.clone());
        }
        if let Some(parent) = renamed.get(&resource.parent())
            && Urn::parse(parent).is_some_and(|parent| !parent.is_stack())
            && let Some(own) = Urn::parse(&urn)
        {
            let present = Urn::of_child(own.stack, own.project, parent, own.type_token(), own.name);
            renamed.insert(urn.clone(), present);
        }
    }
    renamed
}
