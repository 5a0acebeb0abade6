//! How a run's entities are known to the engine: URNs, references, and components as their members.

use std::collections::{BTreeSet, HashSet};
use std::iter::successors;

use wardian_proto::{Names, UNKNOWN};
use wardian_value::{Urn, View};

use crate::contract::{EntityId, Identity, Node, Reference};
use crate::driver::Settings;
use crate::entity::{Entities, EntityState, STACK};

pub(crate) const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";

/// A longer URN is not shown. Each log line and each report has its own copy of a URN, and a guest can make any number
/// of those.
const LONGEST_SHOWN_URN: usize = 2048;

/// Names entities from the point of view of the entity `from`. That matters because a dependency on an ancestor is not
/// expanded.
#[derive(Clone, Copy)]
pub(crate) struct Naming<'a> {
    pub entities: &'a Entities,
    pub from: EntityId,
    pub parent: EntityId,
}

impl Naming<'_> {
    /// Replaces each local component by its children, at any depth. A remote component is kept, and its children are
    /// added.
    pub fn expand(&self, resources: impl IntoIterator<Item = EntityId>) -> Vec<EntityId> {
        let mut pending: Vec<_> = resources.into_iter().collect();
        let mut seen = HashSet::new();
        let mut leaves = Vec::new();
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let is_expanded = self.entities[id].is_component() && !self.entities.encloses(id, self.from, self.parent);
            if is_expanded {
                pending.extend(self.entities.children_for(id, self.from));
            }
            if !is_expanded || self.entities[id].body().is_none() {
                leaves.push(id);
            }
        }
        leaves
    }

    /// The URNs of all that a value depends on, and of what it refers to if `references` is set.
    pub fn dependencies(&self, value: View, references: bool) -> Vec<String> {
        let mut ids = Vec::new();
        let mut urns = Vec::new();
        for node in value.nodes() {
            match node {
                Node::Depends(resources) => ids.extend(resources),
                Node::Entity(id) if references => ids.push(*id),
                Node::Reference(reference) if references => urns.push(reference.urn.clone()),
                _ => {}
            }
        }
        urns.extend(self.urns(&ids));
        urns.sort_unstable();
        urns.dedup();
        urns
    }
}

impl Names for Naming<'_> {
    fn urns(&self, resources: &[EntityId]) -> Vec<String> {
        let leaves = self.expand(resources.iter().copied());
        let urns: BTreeSet<_> = leaves.into_iter().filter_map(|id| self.entities[id].urn()).collect();
        urns.into_iter().map(str::to_owned).collect()
    }

    fn reference(&self, entity: EntityId) -> Option<Reference> {
        let entity = &self.entities[entity];
        let id = entity.resource().map_or(Identity::Absent, |resource| resource.id.clone());
        Some(Reference { urn: entity.urn()?.into(), id, package_version: String::new() })
    }
}

impl Entities {
    /// Whether `component` is an ancestor of `entity`, whose parent is `parent`, or has it in its body at any depth.
    pub fn encloses(&self, component: EntityId, entity: EntityId, parent: EntityId) -> bool {
        // A registered resource's ancestors were registered before it, so they form no loop. Only the parents of
        // registered resources are followed.
        let parent_of = |&id: &EntityId| {
            if id == STACK || !matches!(self[id].state, EntityState::Done) {
                return None;
            }
            Some(self[id].resource()?.parent)
        };
        let owner_of = |&id: &EntityId| if id == STACK { None } else { Some(self[id].owner) };
        let parents = successors(Some(parent), parent_of);
        let owners = successors(Some(self[entity].owner), owner_of);
        parents.chain(owners).any(|id| id == component)
    }

    /// The URN that a resource has, or will have if its parents stay as they are now. This is only for display, so a
    /// very long one is left out.
    pub fn likely_urn(&self, id: EntityId, settings: &Settings) -> Option<String> {
        let mut unsent = Vec::new();
        let mut length = 0;
        let mut top = id;
        // The cap on the length also ends this walk if the parents form a loop.
        while self[top].urn().is_none() && top != STACK && length <= LONGEST_SHOWN_URN {
            let resource = self[top].resource()?;
            length += resource.type_token.len() + resource.name.len() + 1;
            unsent.push(resource);
            top = resource.parent;
        }
        if top == STACK && self[STACK].urn().is_none() {
            unsent.extend(self[STACK].resource());
        }
        let mut urn = self[top].urn().unwrap_or_default().to_owned();
        if length + urn.len() > LONGEST_SHOWN_URN {
            return None;
        }
        for resource in unsent.iter().rev() {
            urn = child_urn(settings, &urn, &resource.type_token, &resource.name);
        }
        Some(urn)
    }
}

/// The URN that the engine gives to a child of `parent`, which is empty for the stack itself.
pub(crate) fn child_urn(settings: &Settings, parent: &str, type_token: &str, name: &str) -> String {
    Urn::of_child(&settings.stack, &settings.project, parent, type_token, name)
}

/// How a report names a resource that a callback was called on.
pub(crate) fn describe_resource(name: &str, type_token: &str) -> String {
    format!("resource `{name}` ({type_token})")
}

/// The package whose provider serves a resource type or a function.
pub(crate) fn package_of(token: &str) -> &str {
    match token.strip_prefix(Urn::PROVIDER_PREFIX) {
        Some(provider) => provider.split('/').next().unwrap_or_default(),
        None => token.split(':').next().unwrap_or_default(),
    }
}

/// The package that a provider serves, and its reference as `URN::ID`; or `None` if the resource is not a provider.
pub(crate) fn provider_reference(provider: &Reference) -> Option<(String, String)> {
    let package = Urn::parse(&provider.urn)?.type_token().strip_prefix(Urn::PROVIDER_PREFIX)?;
    let id = match &provider.id {
        Identity::Known(id) => id,
        _ => UNKNOWN,
    };
    Some((package.into(), format!("{}::{id}", provider.urn)))
}

/// The reverse of [`provider_reference`].
pub(crate) fn parse_provider_reference(text: &str) -> Reference {
    let (urn, id) = text.rsplit_once("::").unwrap_or((text, UNKNOWN));
    let id = if id == UNKNOWN { Identity::Unknown } else { Identity::Known(id.into()) };
    Reference { urn: urn.into(), id, package_version: String::new() }
}
