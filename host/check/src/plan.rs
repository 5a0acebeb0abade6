//! The resources of a preview as a tree, each with what would happen to it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::Serialize;
use wardian_engine_mock::{Deployment, Op, Properties, Resource, State, provider_urn};

use crate::compare::{self, Comparison};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Change {
    Create,
    Import,
    Update,
    Replace,
    Delete,
    /// No difference is certain, and some cannot be ruled out.
    MaybeUpdate,
    /// It was not declared, perhaps only because part of the program did not run.
    MaybeDelete,
    /// A provider builds it, as part of a remote component.
    Unchecked,
    Read,
    Same,
}

pub(crate) struct PlannedResource {
    pub resource: Resource,
    /// How many ancestors it has below the stack.
    pub depth: usize,
    pub change: Change,
    /// The inputs that differ, or for [`Change::MaybeUpdate`] those that may differ.
    pub changed: Vec<String>,
    pub former_urn: Option<String>,
}

pub(crate) struct Plan {
    /// The tree in pre-order. The stack itself is not among them.
    pub resources: Vec<PlannedResource>,
    pub exports: Properties,
}

impl Plan {
    /// `is_complete` says that all of the program ran.
    pub fn new(deployment: &Deployment, previous: &State, is_complete: bool) -> Self {
        let current = previous.resources.iter().filter(|old| !old.replaced);
        let mut undeclared: BTreeMap<&str, &Resource> = current.map(|old| (old.urn.as_str(), old)).collect();
        let mut resources = Vec::new();
        let mut exports = Properties::new();
        for (resource, op) in declared(deployment) {
            let former_urn = deployment.renamed.get(&resource.urn).cloned();
            let old = undeclared.remove(former_urn.as_deref().unwrap_or(&resource.urn));
            if resource.is_root() {
                exports = resource.outputs.clone();
                continue;
            }
            let (change, changed) = classify(resource, old, op, deployment);
            resources.push(PlannedResource { resource: resource.clone(), depth: 0, change, changed, former_urn });
        }

        let new_urns: HashMap<&str, &str> =
            deployment.renamed.iter().map(|(new, old)| (old.as_str(), new.as_str())).collect();
        // The remote components, and then also their stored descendants.
        let remote = resources.iter().filter(|planned| planned.resource.remote);
        let mut provider_built: HashSet<String> = remote.map(|planned| planned.resource.urn.clone()).collect();
        // A state has parents first.
        for old in previous.resources.iter().filter(|old| !old.replaced && !old.is_root()) {
            if undeclared.remove(old.urn.as_str()).is_none() {
                continue;
            }
            let parent = new_urns.get(old.parent.as_str()).copied().unwrap_or(&old.parent).to_owned();
            let change = if provider_built.contains(&parent) {
                provider_built.insert(old.urn.clone());
                Change::Unchecked
            } else if old.external {
                // A resource that was only read is forgotten, and not deleted.
                continue;
            } else if is_complete {
                Change::Delete
            } else {
                Change::MaybeDelete
            };
            let resource = Resource { parent, inputs: Properties::new(), ..old.clone() };
            resources.push(PlannedResource { resource, depth: 0, change, changed: Vec::new(), former_urn: None });
        }
        Self { resources: in_tree_order(resources), exports }
    }

    pub fn counts(&self) -> BTreeMap<Change, usize> {
        let mut counts = BTreeMap::new();
        for planned in &self.resources {
            *counts.entry(planned.change).or_default() += 1;
        }
        counts
    }
}

/// What the program registered or read, the stack included.
pub(crate) fn declared(deployment: &Deployment) -> impl Iterator<Item = (&Resource, Op)> {
    let steps = deployment.steps.iter().filter(|step| step.op != Op::Delete);
    let mut ops: HashMap<&str, Op> = steps.map(|step| (step.urn.as_str(), step.op)).collect();
    // The new records come before any old record that is left.
    let resources = &deployment.planned_state.as_ref().unwrap_or(&deployment.state).resources;
    resources.iter().filter_map(move |resource| Some((resource, ops.remove(resource.urn.as_str())?)))
}

/// What would happen to a declared resource, and the keys of the inputs that cause it.
fn classify(new: &Resource, old: Option<&Resource>, op: Op, deployment: &Deployment) -> (Change, Vec<String>) {
    let old = match (op, old) {
        (Op::Read, _) => return (Change::Read, Vec::new()),
        (Op::Import, _) => return (Change::Import, Vec::new()),
        (_, None) => return (Change::Create, Vec::new()),
        (_, Some(old)) => old,
    };
    let keys: BTreeSet<&String> = new.inputs.keys().chain(old.inputs.keys()).collect();
    let mut different = Vec::new();
    let mut unsure = Vec::new();
    for key in keys {
        match compare::input(key, new, old) {
            Comparison::Different => different.push(key.clone()),
            Comparison::Unsure => unsure.push(key.clone()),
            Comparison::Same => {}
        }
    }
    let provider = provider_urn(&new.provider);
    let former_provider = deployment.renamed.get(provider).map_or(provider, String::as_str);
    let provider_changed = former_provider != provider_urn(&old.provider);
    if op == Op::Replace {
        (Change::Replace, different)
    } else if !different.is_empty() || old.incomplete {
        (Change::Update, different)
    } else if !unsure.is_empty() || provider_changed && new.custom {
        (Change::MaybeUpdate, unsure)
    } else {
        (Change::Same, Vec::new())
    }
}

/// Puts children below their parents, in the order of their names, so that the order of replies does not show.
fn in_tree_order(mut resources: Vec<PlannedResource>) -> Vec<PlannedResource> {
    resources.sort_by(|a, b| (&b.resource.name, &b.resource.urn).cmp(&(&a.resource.name, &a.resource.urn)));
    let urns: HashSet<String> = resources.iter().map(|planned| planned.resource.urn.clone()).collect();
    let mut pending = Vec::new();
    let mut children = BTreeMap::<String, Vec<PlannedResource>>::new();
    for planned in resources {
        if urns.contains(&planned.resource.parent) {
            children.entry(planned.resource.parent.clone()).or_default().push(planned);
        } else {
            pending.push(planned);
        }
    }
    let mut ordered = Vec::new();
    // Children are left over only if their parents form a cycle, as they can in an export that was edited.
    while let Some(planned) = pending.pop().or_else(|| children.values_mut().find_map(Vec::pop)) {
        let below = children.remove(&planned.resource.urn).unwrap_or_default();
        pending.extend(below.into_iter().map(|child| PlannedResource { depth: planned.depth + 1, ..child }));
        ordered.push(planned);
    }
    ordered
}
