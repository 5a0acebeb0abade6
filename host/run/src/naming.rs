//! How a run's entities are known to the engine: URNs, references, and components as their members.

use std::collections::{BTreeSet, HashSet};
use std::iter::successors;

use wardian_proto::{Names, UNKNOWN};
use wardian_value::View;

use crate::contract::{EntityId, Identity, Node, Reference};
use crate::driver::Settings;
use crate::entity::{Entities, Resource, STACK, State};
use wardian_value::Urn;

/// What the type of a provider has in front of its package.
pub(crate) const PROVIDER_PREFIX: &str = "pulumi:providers:";

pub(crate) const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";

/// Each log line and each report has its own copy of a URN, and a guest can make any number of those.
const LONGEST_SHOWN_URN: usize = 2048;

/// Names entities as one of them sees them, which matters because a dependency on an ancestor is not expanded.
#[derive(Clone, Copy)]
pub(crate) struct Naming<'a> {
    pub entities: &'a Entities,
    pub from: EntityId,
    pub parent: EntityId,
}

impl Naming<'_> {
    /// Replaces each local component by its children, at any depth. A remote one stays, beside its children.
    pub fn expand(&self, resources: impl IntoIterator<Item = EntityId>) -> Vec<EntityId> {
        let mut pending: Vec<_> = resources.into_iter().collect();
        let (mut seen, mut leaves) = (HashSet::new(), Vec::new());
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
        let (mut ids, mut urns) = (Vec::new(), Vec::new());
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
        // A registered resource's ancestors were registered before it, so only those are followed: they form no loop.
        let registered = |id: &EntityId| self[*id].resource().filter(|_| matches!(self[*id].state, State::Done));
        let parents = successors(Some(parent), |id| registered(id).filter(|_| *id != STACK).map(|it| it.parent));
        let owners = successors(Some(self[entity].owner), |id| (*id != STACK).then(|| self[*id].owner));
        parents.chain(owners).any(|id| id == component)
    }

    /// The URN that a resource has, or will have if its parents stay as they are now. This is only for display, so a
    /// very long one is left out.
    pub fn likely_urn(&self, id: EntityId, settings: &Settings) -> Option<String> {
        let (mut unsent, mut length) = (Vec::new(), 0);
        let mut top = id;
        // Parents that form a loop end here too.
        while self[top].urn().is_none() && top != STACK && length <= LONGEST_SHOWN_URN {
            let resource = self[top].resource()?;
            length += resource.type_token.len() + resource.name.len() + 1;
            unsent.push(resource);
            top = resource.parent;
        }
        unsent.extend(self[top].resource().filter(|it| top == STACK && it.urn.is_none()));
        let base = self[top].urn().unwrap_or_default();
        let urn = |parent: String, it: &&Resource| child_urn(settings, &parent, &it.type_token, &it.name);
        (length + base.len() <= LONGEST_SHOWN_URN).then(|| unsent.iter().rev().fold(base.to_owned(), urn))
    }
}

/// The URN that the engine gives to a child of `parent`, which is empty for the stack itself.
pub(crate) fn child_urn(settings: &Settings, parent: &str, type_token: &str, name: &str) -> String {
    Urn::of_child(&settings.stack, &settings.project, parent, type_token, name)
}

/// The package whose provider serves a resource type or a function.
pub(crate) fn package_of(token: &str) -> &str {
    token.strip_prefix(PROVIDER_PREFIX).map_or_else(
        || token.split(':').next().unwrap_or_default(),
        |provider| provider.split('/').next().unwrap_or_default(),
    )
}

/// The package that a provider serves, and its reference as `URN::ID`; or nothing if the resource is no provider.
pub(crate) fn provider_reference(provider: &Reference) -> Option<(String, String)> {
    let package = Urn::parse(&provider.urn)?.type_token().strip_prefix(PROVIDER_PREFIX)?;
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
