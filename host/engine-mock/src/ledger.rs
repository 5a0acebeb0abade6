//! The engine's books: the old resources and their fates, and the new ones as they settle.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use wardian_proto::Callback;

use crate::{Op, Resource, State};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    /// The program has not registered it, so the delete phase will delete it.
    Unclaimed,
    /// The program has registered it, but no step has changed it.
    Kept,
    /// It was deleted, or a new record has taken its place.
    Gone,
}

pub(crate) struct Slot {
    pub resource: Resource,
    pub fate: Fate,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Standing {
    #[default]
    Sound,
    /// Its step failed, or it depends on one that did.
    Failed,
    /// It does not exist, and a target or a destroy has kept it from being created.
    Elided,
}

/// What a resource passes on to its children.
#[derive(Clone, Default)]
pub(crate) struct Legacy {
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
pub(crate) struct Entry {
    pub custom: bool,
    pub parent: String,
    pub legacy: Legacy,
    pub standing: Standing,
    /// The slots of its old and new records.
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub op: Option<Op>,
    pub has_outputs: bool,
    /// It is a custom resource with no ID yet, or a component with such a member.
    pub unresolved: bool,
}

pub(crate) struct Ledger {
    /// The old records, and then the new ones.
    pub slots: Vec<Slot>,
    old_count: usize,
    old_by_urn: HashMap<String, usize>,
    pub entries: HashMap<String, Entry>,
}

impl Ledger {
    pub(crate) fn new(previous: State) -> Self {
        let current = previous.resources.iter().enumerate().filter(|(_, resource)| !resource.replaced);
        Self {
            old_count: previous.resources.len(),
            old_by_urn: current.map(|(slot, resource)| (resource.urn.clone(), slot)).collect(),
            slots: previous.resources.into_iter().map(|resource| Slot { resource, fate: Fate::Unclaimed }).collect(),
            entries: HashMap::new(),
        }
    }

    pub(crate) fn old(&self, urn: &str) -> Option<usize> {
        self.old_by_urn.get(urn).copied()
    }

    pub(crate) fn at(&self, slot: usize) -> &Resource {
        &self.slots[slot].resource
    }

    /// The record that this deployment has made for a URN.
    pub(crate) fn settled(&self, urn: &str) -> Option<&Resource> {
        Some(self.at(self.entries.get(urn)?.new?))
    }

    /// The URN that a resource had, if an alias has found it under another.
    pub(crate) fn former_urn(&self, urn: &str) -> Option<&str> {
        Some(self.at(self.entries.get(urn)?.old?).urn.as_str()).filter(|former| *former != urn)
    }

    pub(crate) fn entry(&mut self, urn: &str) -> &mut Entry {
        self.entries.entry(urn.to_owned()).or_default()
    }

    /// The first of the things that `resource` needs which has this standing.
    pub(crate) fn need_that_is<'a>(&self, standing: Standing, resource: &'a Resource) -> Option<&'a str> {
        resource.needs().find(|urn| self.entries.get(*urn).is_some_and(|entry| entry.standing == standing))
    }

    /// Stores a new record, which takes the old one's place unless it is a replacement.
    pub(crate) fn store(&mut self, resource: Resource, op: Op) {
        let slot = self.slots.len();
        let entry = self.entry(&resource.urn);
        (entry.new, entry.op) = (Some(slot), Some(op));
        if let Some(old) = entry.old.map(|old| &mut self.slots[old]).filter(|old| old.fate != Fate::Gone) {
            old.resource.replaced = op == Op::Replace && !old.resource.external;
            old.fate = if old.resource.replaced { Fate::Unclaimed } else { Fate::Gone };
        }
        self.slots.push(Slot { resource, fate: Fate::Kept });
    }

    /// Notes that a custom resource has no ID, on it and on the components around it.
    pub(crate) fn mark_unresolved(&mut self, urn: &str) {
        let entry = self.entry(urn);
        entry.unresolved = true;
        let mut parent = entry.parent.clone();
        while let Some(entry) = self.entries.get_mut(&parent).filter(|entry| !entry.custom && !entry.unresolved) {
            entry.unresolved = true;
            parent.clone_from(&entry.parent);
        }
    }

    /// The slots in an order that has each resource after what it needs: the new records, and then the old.
    pub(crate) fn order(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        (self.old_count..self.slots.len()).chain(0..self.old_count)
    }

    pub(crate) fn into_state(mut self) -> State {
        self.slots.rotate_left(self.old_count);
        let remaining = self.slots.into_iter().filter(|slot| slot.fate != Fate::Gone);
        State { resources: remaining.map(|slot| slot.resource).collect() }
    }
}
