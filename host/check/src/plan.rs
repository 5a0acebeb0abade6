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

pub(crate) struct Planned {
    pub resource: Resource,
    /// How many ancestors it has below the stack.
    pub depth: usize,
    pub change: Change,
    /// The inputs that differ, or for [`Change::MaybeUpdate`] those that may.
    pub changed: Vec<String>,
    pub former_urn: Option<String>,
}

pub(crate) struct Plan {
    /// Each comes after its parent and its parent's earlier descendants. The stack itself is not among them.
    pub resources: Vec<Planned>,
    pub exports: Properties,
}

impl Plan {
    /// `whole` says that all of the program ran.
    pub fn new(deployment: &Deployment, previous: &State, whole: bool) -> Self {
        let current = previous.resources.iter().filter(|old| !old.replaced);
        let mut unclaimed: BTreeMap<&str, &Resource> = current.map(|old| (old.urn.as_str(), old)).collect();
        let (mut resources, mut exports) = (Vec::new(), Properties::new());
        for (resource, op) in declared(deployment) {
            let former_urn = deployment.renamed.get(&resource.urn).cloned();
            let old = unclaimed.remove(former_urn.as_deref().unwrap_or(&resource.urn));
            if resource.is_root() {
                exports = resource.outputs.clone();
                continue;
            }
            let (change, changed) = judge(resource, old, op, deployment);
            resources.push(Planned { resource: resource.clone(), depth: 0, change, changed, former_urn });
        }

        let now: HashMap<&str, &str> =
            deployment.renamed.iter().map(|(new, old)| (old.as_str(), new.as_str())).collect();
        let remote = resources.iter().filter(|it| it.resource.remote);
        let mut built: HashSet<String> = remote.map(|it| it.resource.urn.clone()).collect();
        // A state has parents first.
        for old in previous.resources.iter().filter(|old| !old.replaced && !old.is_root()) {
            if unclaimed.remove(old.urn.as_str()).is_none() {
                continue;
            }
            let parent = now.get(old.parent.as_str()).copied().unwrap_or(&old.parent).to_owned();
            let change = match built.contains(&parent) {
                true => Change::Unchecked,
                // The stack only forgets a resource that it read.
                false if old.external => continue,
                false if whole => Change::Delete,
                false => Change::MaybeDelete,
            };
            built.extend((change == Change::Unchecked).then(|| old.urn.clone()));
            let resource = Resource { parent, inputs: Properties::new(), ..old.clone() };
            resources.push(Planned { resource, depth: 0, change, changed: Vec::new(), former_urn: None });
        }
        Self { resources: arranged(resources), exports }
    }

    pub fn counts(&self) -> BTreeMap<Change, usize> {
        let mut counts = BTreeMap::new();
        self.resources.iter().for_each(|planned| *counts.entry(planned.change).or_default() += 1);
        counts
    }
}

/// What the program registered or read, the stack included.
pub(crate) fn declared(deployment: &Deployment) -> impl Iterator<Item = (&Resource, Op)> {
    let steps = deployment.steps.iter().filter(|step| step.op != Op::Delete);
    let mut ops: HashMap<&str, Op> = steps.map(|step| (step.urn.as_str(), step.op)).collect();
    // The new records come before any old one that is left.
    let resources = &deployment.foreseen.as_ref().unwrap_or(&deployment.state).resources;
    resources.iter().filter_map(move |resource| Some((resource, ops.remove(resource.urn.as_str())?)))
}

fn judge(new: &Resource, old: Option<&Resource>, op: Op, deployment: &Deployment) -> (Change, Vec<String>) {
    let old = match (op, old) {
        (Op::Read, _) => return (Change::Read, Vec::new()),
        (Op::Import, _) => return (Change::Import, Vec::new()),
        (_, None) => return (Change::Create, Vec::new()),
        (_, Some(old)) => old,
    };
    let keys: BTreeSet<&String> = new.inputs.keys().chain(old.inputs.keys()).collect();
    let inputs: Vec<_> = keys.into_iter().map(|key| (key, compare::input(key, new, old))).collect();
    let those = |wanted| Vec::from_iter(inputs.iter().filter(|(_, it)| *it == wanted).map(|(key, _)| (*key).clone()));
    let provider = provider_urn(&new.provider);
    let moved = deployment.renamed.get(provider).map_or(provider, String::as_str) != provider_urn(&old.provider);
    match (those(Comparison::Different), those(Comparison::Unsure)) {
        (different, _) if op == Op::Replace => (Change::Replace, different),
        (different, _) if !different.is_empty() || old.incomplete => (Change::Update, different),
        (_, unsure) if !unsure.is_empty() || moved && new.custom => (Change::MaybeUpdate, unsure),
        _ => (Change::Same, Vec::new()),
    }
}

/// Puts children below their parents, in the order of their names, so that the order of replies does not show.
fn arranged(mut resources: Vec<Planned>) -> Vec<Planned> {
    resources.sort_by(|a, b| (&b.resource.name, &b.resource.urn).cmp(&(&a.resource.name, &a.resource.urn)));
    let urns: HashSet<String> = resources.iter().map(|planned| planned.resource.urn.clone()).collect();
    let (mut pending, mut children) = (Vec::new(), BTreeMap::<String, Vec<Planned>>::new());
    for planned in resources {
        match urns.contains(&planned.resource.parent) {
            true => children.entry(planned.resource.parent.clone()).or_default().push(planned),
            false => pending.push(planned),
        }
    }
    let mut arranged = Vec::new();
    // Only parents that go round in a circle, in an export that was edited, are left over.
    while let Some(planned) = pending.pop().or_else(|| children.values_mut().find_map(Vec::pop)) {
        let below = children.remove(&planned.resource.urn).unwrap_or_default();
        pending.extend(below.into_iter().map(|child| Planned { depth: planned.depth + 1, ..child }));
        arranged.push(planned);
    }
    arranged
}
