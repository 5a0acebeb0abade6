//! The engine's table of resources: the stored records, what becomes of each, and the new records as their steps end.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use wardian_proto::Callback;

use crate::{Op, Resource, State};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SlotStatus {
    /// The program has not registered the resource, or has replaced it, so the delete phase will delete it.
    ToDelete,
    /// The program has registered the resource, and no step has superseded this record.
    Live,
    /// The resource was deleted, or a new record has taken this record's place.
    Removed,
}

pub(crate) struct Slot {
    pub resource: Resource,
    pub status: SlotStatus,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum StepStatus {
    #[default]
    Ok,
    /// The resource's step failed, or it depends on a resource whose step failed.
    Failed,
    /// The resource does not exist, and a target or a destroy has kept it from being created.
    CreateSkipped,
}

/// What a resource passes on to its children.
#[derive(Clone, Default)]
pub(crate) struct Inherited {
    pub provider: String,
    pub providers: BTreeMap<String, String>,
    pub protect: Option<bool>,
    pub retain_on_delete: Option<bool>,
    pub deleted_with: String,
    /// Its own transforms and then its ancestors', so that no registration has to walk up the tree.
    pub transforms: Arc<[Callback]>,
}

/// A resource that the program has registered or read in this deployment.
#[derive(Default)]
pub(crate) struct Registration {
    pub custom: bool,
    pub parent: String,
    pub inherited: Inherited,
    pub status: StepStatus,
    /// The slots of its old and new records.
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub op: Option<Op>,
    pub has_outputs: bool,
    /// It is a custom resource with no ID yet, or a component with such a member.
    pub unresolved: bool,
}

pub(crate) struct ResourceTable {
    /// The old records, and then the new ones.
    pub slots: Vec<Slot>,
    old_count: usize,
    old_by_urn: HashMap<String, usize>,
    pub registrations: HashMap<String, Registration>,
}

impl ResourceTable {
    pub(crate) fn new(previous: State) -> Self {
        let current = previous.resources.iter().enumerate().filter(|(_, resource)| !resource.replaced);
        Self {
            old_count: previous.resources.len(),
            old_by_urn: current.map(|(slot, resource)| (resource.urn.clone(), slot)).collect(),
            slots: previous
                .resources
                .into_iter()
                .map(|resource| Slot { resource, status: SlotStatus::ToDelete })
                .collect(),
            registrations: HashMap::new(),
        }
    }

    pub(crate) fn old_slot(&self, urn: &str) -> Option<usize> {
        self.old_by_urn.get(urn).copied()
    }

    pub(crate) fn at(&self, slot: usize) -> &Resource {
        &self.slots[slot].resource
    }

    /// The record that this deployment has made for a URN.
    pub(crate) fn new_record(&self, urn: &str) -> Option<&Resource> {
        Some(self.at(self.registrations.get(urn)?.new?))
    }

    /// The URN that a resource had, if an alias has found it under another.
    pub(crate) fn former_urn(&self, urn: &str) -> Option<&str> {
        let former = &self.at(self.registrations.get(urn)?.old?).urn;
        if former == urn { None } else { Some(former) }
    }

    /// The URNs under which the remote components that a stand-in has answered for were stored.
    pub(crate) fn stored_urns_of_remotes(&self) -> HashSet<&str> {
        let is_remote = |registration: &&Registration| registration.new.is_some_and(|new| self.at(new).remote);
        let old_slots = self.registrations.values().filter(is_remote).filter_map(|registration| registration.old);
        old_slots.map(|old| self.at(old).urn.as_str()).collect()
    }

    pub(crate) fn registration_mut(&mut self, urn: &str) -> &mut Registration {
        self.registrations.entry(urn.to_owned()).or_default()
    }

    /// The URN of the first of `resource`'s dependencies that has this status.
    pub(crate) fn dependency_with_status<'a>(&self, status: StepStatus, resource: &'a Resource) -> Option<&'a str> {
        resource
            .all_dependencies()
            .find(|urn| self.registrations.get(*urn).is_some_and(|registration| registration.status == status))
    }

    /// Stores a new record, which takes the old record's place unless it is a replacement.
    pub(crate) fn store(&mut self, resource: Resource, op: Op) {
        let slot = self.slots.len();
        let registration = self.registration_mut(&resource.urn);
        registration.new = Some(slot);
        registration.op = Some(op);
        if let Some(old_slot) = registration.old
            && self.slots[old_slot].status != SlotStatus::Removed
        {
            let old = &mut self.slots[old_slot];
            old.resource.replaced = op == Op::Replace && !old.resource.external;
            old.status = if old.resource.replaced { SlotStatus::ToDelete } else { SlotStatus::Removed };
        }
        self.slots.push(Slot { resource, status: SlotStatus::Live });
    }

    /// Notes that a custom resource has no ID, on its registration and on those of the components around it.
    pub(crate) fn mark_unresolved(&mut self, urn: &str) {
        let registration = self.registration_mut(urn);
        registration.unresolved = true;
        let mut parent = registration.parent.clone();
        while let Some(registration) = self.registrations.get_mut(&parent)
            && !registration.custom
            && !registration.unresolved
        {
            registration.unresolved = true;
            parent.clone_from(&registration.parent);
        }
    }

    /// The slots in an order that has each resource after its dependencies: the new records, and then the old.
    pub(crate) fn order(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        (self.old_count..self.slots.len()).chain(0..self.old_count)
    }

    pub(crate) fn into_state(mut self) -> State {
        self.slots.rotate_left(self.old_count);
        let remaining = self.slots.into_iter().filter(|slot| slot.status != SlotStatus::Removed);
        State { resources: remaining.map(|slot| slot.resource).collect() }
    }
}
