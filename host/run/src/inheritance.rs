//! What a resource passes on to its children, and which of them a dependency on it includes.

use std::collections::BTreeMap;
use std::iter::successors;

use crate::contract::EntityId;
use crate::entity::{Entities, Resource, STACK};

/// Provider references, as `URN::ID`, by package.
pub(crate) type Providers = BTreeMap<String, String>;

/// The approximate size of a map's entry, not counting its texts.
const ENTRY_BYTES: usize = 96;

/// What a resource's children inherit. It holds no copy of an ancestor's providers.
#[derive(Default)]
pub(crate) struct Inheritance {
    /// The providers that differ from its parent's.
    providers: Providers,
    /// The nearest ancestor that has such providers.
    ancestor_with_providers: Option<EntityId>,
    pub protect: Option<bool>,
    /// Whether it or an ancestor has transforms.
    pub has_transforms: bool,
}

/// A child of a component that is not a member of its body.
#[derive(Clone, Copy)]
pub(crate) struct AttachedChild {
    child: EntityId,
    /// The first entity that was declared after the child was attached.
    since: EntityId,
}

impl Entities {
    /// The provider that serves `package` for a child of `parent`, or `None` for the default provider.
    pub fn inherited_provider(&self, parent: EntityId, package: &str) -> Option<&String> {
        self.provider_maps(parent).find_map(|providers| providers.get(package))
    }

    /// All the providers that a child of `parent` inherits.
    pub fn inherited_providers(&self, parent: EntityId) -> Providers {
        let mut all = Providers::new();
        for (package, provider) in self.provider_maps(parent).flatten() {
            if !all.contains_key(package) {
                all.insert(package.clone(), provider.clone());
            }
        }
        all
    }

    /// The provider maps of `parent` and its ancestors, nearest first.
    fn provider_maps(&self, parent: EntityId) -> impl Iterator<Item = &Providers> {
        let inheritance_of = |id: EntityId| Some(&self[id].resource()?.inheritance);
        let chain = successors(inheritance_of(parent), move |nearer| inheritance_of(nearer.ancestor_with_providers?));
        chain.map(|inheritance| &inheritance.providers)
    }

    /// Initializes what a resource's children inherit from what its parent passes on. The parent has been registered.
    pub fn inherit(&mut self, id: EntityId, parent: EntityId) {
        if id == STACK {
            return;
        }
        let Some(Resource { inheritance: above, .. }) = self[parent].resource() else { return };
        let inheritance = Inheritance {
            providers: Providers::new(),
            ancestor_with_providers: if above.providers.is_empty() {
                above.ancestor_with_providers
            } else {
                Some(parent)
            },
            protect: above.protect,
            has_transforms: above.has_transforms,
        };
        if let Some(resource) = self[id].resource_mut() {
            resource.inheritance = inheritance;
        }
    }

    /// Adds what a resource's own options, or a transform, give it to what its children inherit.
    pub fn extend_inheritance(&mut self, id: EntityId, mut providers: Providers, protect: Option<bool>) {
        providers.retain(|package, provider| self.inherited_provider(id, package) != Some(provider));
        let bytes: usize =
            providers.iter().map(|(package, provider)| package.len() + provider.len() + ENTRY_BYTES).sum();
        self.bytes += bytes as u64;
        if let Some(Resource { inheritance, .. }) = self[id].resource_mut() {
            inheritance.providers.extend(providers);
            inheritance.protect = protect.or(inheritance.protect);
        }
    }

    /// Makes `child` a part of each dependency on `component` that is declared from now on.
    pub fn attach(&mut self, child: EntityId, component: EntityId) {
        // A dependency on a custom resource never includes its children, and every resource is in the stack anyway.
        if !self[component].is_component() || component == STACK {
            return;
        }
        let since = self.next_id();
        if let Some(resource) = self[component].resource_mut() {
            resource.attached.push(AttachedChild { child, since });
            self.bytes += size_of::<AttachedChild>() as u64;
        }
    }

    /// The children that `dependant` depends on through `component`: its body's members, and those that were attached
    /// to it before `dependant` was declared. Later ones are left out, so that no reply's timing adds an edge.
    pub fn children_for(&self, component: EntityId, dependant: EntityId) -> impl Iterator<Item = EntityId> {
        let members = self[component].body().map_or(&[][..], |body| self[body].members());
        // A dependant that a callback declared gets no attached children: the engine is waiting for that callback, so
        // the dependant must not wait for anything new.
        let attached = match self[component].resource() {
            Some(resource) if self[dependant].call.is_none() => resource.attached.as_slice(),
            _ => &[],
        };
        let earlier =
            attached.iter().take_while(move |attached| attached.since <= dependant).map(|attached| attached.child);
        members.iter().copied().chain(earlier)
    }
}
