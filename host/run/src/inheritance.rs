//! What a resource passes on to its children, and which of them a dependency on it includes.

use std::collections::BTreeMap;
use std::iter::successors;

use crate::contract::{EntityId, ResourceKind};
use crate::entity::{Entities, Resource, STACK};

/// Provider references, as `URN::ID`, by package.
pub(crate) type Providers = BTreeMap<String, String>;

/// About what a map takes for an entry, besides its texts.
const ENTRY_BYTES: usize = 96;

/// What a resource's children inherit. It holds no copy of an ancestor's providers.
#[derive(Default)]
pub(crate) struct Heritage {
    /// The providers that differ from its parent's.
    providers: Providers,
    /// The nearest ancestor that has such providers.
    more_providers: Option<EntityId>,
    pub protect: Option<bool>,
    /// Whether it or an ancestor has transforms.
    pub has_transforms: bool,
}

/// A child of a component that is not a member of its body.
#[derive(Clone, Copy)]
pub(crate) struct Attached {
    child: EntityId,
    /// The first entity that was declared once this was a child.
    since: EntityId,
}

impl Entities {
    /// The provider that serves `package` for a child of `parent`, unless that is the default one.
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

    /// Nearest first.
    fn provider_maps(&self, parent: EntityId) -> impl Iterator<Item = &Providers> {
        let heritage = |id: EntityId| Some(&self[id].resource()?.heritage);
        successors(heritage(parent), move |it| heritage(it.more_providers?)).map(|it| &it.providers)
    }

    /// Starts a resource's heritage from that of its parent, which has been registered.
    pub fn inherit(&mut self, id: EntityId, parent: EntityId) {
        let Some(Resource { heritage: above, .. }) = self[parent].resource().filter(|_| id != STACK) else { return };
        let heritage = Heritage {
            providers: Providers::new(),
            more_providers: if above.providers.is_empty() { above.more_providers } else { Some(parent) },
            protect: above.protect,
            has_transforms: above.has_transforms,
        };
        if let Some(resource) = self[id].resource_mut() {
            resource.heritage = heritage;
        }
    }

    /// Adds to a resource's heritage what its own options, or a transform, give it.
    pub fn bequeath(&mut self, id: EntityId, mut providers: Providers, protect: Option<bool>) {
        providers.retain(|package, provider| self.inherited_provider(id, package) != Some(provider));
        let bytes: usize = providers.iter().map(|(package, it)| package.len() + it.len() + ENTRY_BYTES).sum();
        self.bytes += bytes as u64;
        if let Some(Resource { heritage, .. }) = self[id].resource_mut() {
            heritage.providers.extend(providers);
            heritage.protect = protect.or(heritage.protect);
        }
    }

    /// Has whatever is declared from now on, and depends on `component`, depend on `child` too.
    pub fn attach(&mut self, child: EntityId, component: EntityId) {
        let since = self.next_id();
        // To depend on a custom resource is to depend on it alone, and all that is declared is in the stack.
        if let Some(resource) = self[component].resource_mut()
            && matches!(resource.kind, ResourceKind::Component | ResourceKind::Remote)
            && component != STACK
        {
            resource.attached.push(Attached { child, since });
            self.bytes += size_of::<Attached>() as u64;
        }
    }

    /// The children that `dependant` depends on through `component`: its body's members, and those that were attached to
    /// it before `dependant` was declared. Later ones are left out, so that no reply's timing adds an edge.
    pub fn children_for(&self, component: EntityId, dependant: EntityId) -> impl Iterator<Item = EntityId> {
        let members = self[component].body().map_or(&[][..], |body| self[body].members());
        // The engine is waiting for the callback that declared such a dependant, so that waits for nothing new.
        let resource = self[component].resource().filter(|_| self[dependant].call.is_none());
        let attached = resource.map_or(&[][..], |resource| &resource.attached);
        let earlier = attached.iter().take_while(move |it| it.since <= dependant).map(|it| it.child);
        members.iter().copied().chain(earlier)
    }
}
