//! Applies a journal's entries to a state.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem;

use serde_json::Value as Json;

use super::entry::Kind;
use super::{JournalEntry, JournalError, references};
use crate::state::Deployment;
use crate::{PendingStep, Resource, State};

const BYTE_STRING: &str = "byteString";
const SNIPPETS: &str = "snippets-prototype";

/// Each key of a resource that needs a feature of the schema, with that feature.
const FEATURES: [(&str, &str); 7] = [
    ("extensionRef", "extensionParameterization"),
    ("refreshBeforeUpdate", "refreshBeforeUpdate"),
    ("replaceWith", "replaceWith"),
    ("resourceHooks", "hooks"),
    ("snippetID", SNIPPETS),
    ("taint", "taint"),
    ("viewOf", "views"),
];

/// A state, and the entries so far. A reference to a resource that it does not have changes nothing.
#[derive(Default)]
pub struct Replayer {
    /// The base state, whose resources are in `old`.
    pub(super) base: Deployment,
    pub(super) old: Vec<OldResource>,
    /// The resources that steps have added, in order.
    pub(super) new: Vec<Resource>,
    /// The index in `new`, by the ID of the step that added the resource.
    pub(super) new_by_step: HashMap<i64, usize>,
    /// The IDs of the steps whose resources have been removed again.
    pub(super) removed_new: HashSet<i64>,
    pub(super) in_flight: BTreeMap<i64, PendingStep>,
    has_refresh: bool,
    has_byte_strings: bool,
}

/// A resource of the base state, and what the entries have said of it.
pub(super) struct OldResource {
    pub resource: Resource,
    /// What a refresh has read in its place. `is_deleted` and `is_pending_replacement` do not apply to it.
    pub replacement: Option<Resource>,
    is_deleted: bool,
    is_pending_replacement: bool,
    is_removed: bool,
}

/// A step that asked something of a provider, and has ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FinishedStep {
    /// As the engine's events spell it, such as `create-replacement`.
    pub op: String,
    pub urn: String,
    pub has_failed: bool,
}

impl OldResource {
    pub fn new(resource: Resource) -> Self {
        Self { resource, replacement: None, is_deleted: false, is_pending_replacement: false, is_removed: false }
    }

    fn current(&self) -> Option<&Resource> {
        if self.is_removed { None } else { Some(self.replacement.as_ref().unwrap_or(&self.resource)) }
    }

    fn into_current(mut self) -> Option<Resource> {
        if self.is_removed {
            return None;
        }
        if self.is_deleted {
            self.resource.set("delete", &true);
        }
        if self.is_pending_replacement {
            self.resource.set("pendingReplacement", &true);
        }
        Some(self.replacement.unwrap_or(self.resource))
    }
}

impl Replayer {
    pub fn new(state: State) -> Self {
        let mut replayer = Self { has_byte_strings: state.features.contains(BYTE_STRING), ..Self::default() };
        replayer.set_base(state.deployment);
        replayer
    }

    /// Applies an entry, and returns the step that it ends.
    pub fn add(&mut self, mut entry: JournalEntry) -> Result<Option<FinishedStep>, JournalError> {
        let kind = entry.kind()?;
        let has_byte_strings = entry.requires_byte_string;
        let mut finished = None;
        if matches!(kind, Kind::Success | Kind::Failure | Kind::RefreshSuccess) {
            finished = self.in_flight.remove(&entry.step_id).map(|step| finished_step(&step, &entry, kind));
        }
        match kind {
            Kind::Begin => {
                if let Some(step) = entry.step {
                    self.in_flight.insert(entry.step_id, step);
                }
            }
            Kind::Success => self.succeed(entry),
            Kind::RefreshSuccess => {
                self.has_refresh = true;
                match entry.state.take() {
                    Some(state) => self.replace(&entry, state),
                    None => self.remove(&entry),
                }
            }
            Kind::Outputs => {
                if let Some(state) = entry.state.take() {
                    self.replace(&entry, state);
                }
            }
            Kind::Write => self.set_base(entry.new_snapshot.ok_or(JournalError::Lacks("newSnapshot"))?),
            Kind::RebuiltBaseState => {
                let has_refresh = self.has_refresh;
                let has_byte_strings = self.has_byte_strings;
                let rebuilt = mem::take(self).finish();
                *self = Self { has_refresh, has_byte_strings, ..Self::new(rebuilt) };
            }
            Kind::Extension => {
                let name = entry.extension_ref.ok_or(JournalError::Lacks("extensionRef"))?;
                let extension = entry.extension.ok_or(JournalError::Lacks("extension"))?;
                self.base.extensions.entry(name).or_insert(extension);
            }
            Kind::Snippets => self.base.snippets = entry.snippets,
            Kind::StateMigration => self.migrate(entry)?,
            // A state does not name the provider of its secrets.
            Kind::Failure | Kind::SecretsManager => {}
        }
        self.has_byte_strings |= has_byte_strings;
        Ok(finished)
    }

    /// The resources that the state has now, though not in their order.
    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        let removed = self.removed_indices();
        let new = self.new.iter().enumerate().filter(move |(index, _)| !removed.contains(index));
        new.map(|(_, resource)| resource).chain(self.old.iter().filter_map(OldResource::current))
    }

    /// The steps that have begun in this journal, and not ended.
    pub fn in_flight(&self) -> impl Iterator<Item = &PendingStep> {
        self.in_flight.values()
    }

    pub fn finish(self) -> State {
        let removed = self.removed_indices();
        let new = self.new.into_iter().enumerate().filter(|(index, _)| !removed.contains(index));
        let old = self.old.into_iter().filter_map(OldResource::into_current);
        // Each list is in the order of its dependencies, and nothing that is new depends on anything that is only old.
        let mut resources = Vec::from_iter(new.map(|(_, resource)| resource).chain(old));

        // Only a person can say what became of an earlier create.
        let mut base = self.base;
        let earlier = base.pending_operations.into_iter().filter(|step| step.op() == "create");
        let pending_operations = Vec::from_iter(self.in_flight.into_values().chain(earlier));

        let mut features = BTreeSet::new();
        for resource in resources.iter().chain(pending_operations.iter().map(|step| &step.resource)) {
            let used = FEATURES.iter().filter(|(key, _)| is_set(resource, key));
            features.extend(used.map(|(_, feature)| (*feature).to_owned()));
            if self.has_byte_strings {
                features.insert(BYTE_STRING.into());
            }
        }
        if !base.snippets.is_empty() {
            features.insert(SNIPPETS.into());
        }

        if self.has_refresh {
            references::drop_dangling(&mut resources);
        }
        references::resolve_aliases(&mut resources, &mut base.snippets);
        State { features, deployment: Deployment { resources, pending_operations, ..base } }
    }

    fn set_base(&mut self, mut base: Deployment) {
        self.old = mem::take(&mut base.resources).into_iter().map(OldResource::new).collect();
        self.base = base;
    }

    fn succeed(&mut self, mut entry: JournalEntry) {
        if let Some(state) = entry.state.take() {
            self.new_by_step.insert(entry.step_id, self.new.len());
            self.new.push(state);
        }
        self.remove(&entry);
        if let Some(old) = self.old_at(entry.delete_old) {
            old.is_deleted = true;
        }
        if let Some(new) = self.new_of(entry.delete_new) {
            new.set("delete", &true);
        }
        if let Some(old) = self.old_at(entry.pending_replacement_old) {
            old.is_pending_replacement = true;
        }
        if let Some(new) = self.new_of(entry.pending_replacement_new) {
            new.set("pendingReplacement", &true);
        }
        self.has_refresh |= entry.is_refresh;
    }

    fn remove(&mut self, entry: &JournalEntry) {
        if let Some(old) = self.old_at(entry.remove_old) {
            old.is_removed = true;
        }
        self.removed_new.extend(entry.remove_new);
    }

    /// Puts a resource in the place of the one that the entry would remove.
    fn replace(&mut self, entry: &JournalEntry, state: Resource) {
        if let Some(old) = self.old_at(entry.remove_old) {
            old.replacement = Some(state.clone());
        }
        if let Some(new) = self.new_of(entry.remove_new) {
            *new = state;
        }
    }

    fn old_at(&mut self, index: Option<usize>) -> Option<&mut OldResource> {
        self.old.get_mut(index?)
    }

    fn new_of(&mut self, step_id: Option<i64>) -> Option<&mut Resource> {
        self.new.get_mut(*self.new_by_step.get(&step_id?)?)
    }

    fn removed_indices(&self) -> HashSet<usize> {
        self.removed_new.iter().filter_map(|step_id| self.new_by_step.get(step_id).copied()).collect()
    }
}

fn is_set(resource: &Resource, key: &str) -> bool {
    match resource.get(key) {
        Json::Bool(flag) => flag,
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        Json::Object(map) => !map.is_empty(),
        Json::Null | Json::Number(_) => false,
    }
}

fn finished_step(step: &PendingStep, end: &JournalEntry, kind: Kind) -> FinishedStep {
    let has_predecessor = end.delete_old.or(end.remove_old).is_some() || end.delete_new.or(end.remove_new).is_some();
    let op = match step.op() {
        "create" if has_predecessor => "create-replacement",
        "delete" if step.resource.get("external") => "discard",
        "delete" if !step.resource.is_live() => "delete-replaced",
        op => op,
    };
    FinishedStep { op: op.into(), urn: step.resource.urn(), has_failed: kind == Kind::Failure }
}
