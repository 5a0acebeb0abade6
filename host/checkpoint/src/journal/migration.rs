//! Applies a state migration, which lays the base state out anew.
//!
//! The engine has verified the state that results. Only what is needed to build that state is checked here.

use std::collections::HashSet;
use std::mem;

use super::entry::{BasePatch, LayoutItem, NewPatch};
use super::replayer::OldResource;
use super::{JournalEntry, JournalError, Replayer};

impl Replayer {
    pub(super) fn migrate(&mut self, entry: JournalEntry) -> Result<(), JournalError> {
        self.check_migration(&entry).map_err(JournalError::BadMigration)?;
        for BasePatch { index, state } in entry.base_state_patches {
            self.old[index].resource = state;
            self.old[index].replacement = None;
        }
        for NewPatch { step_id, state } in entry.new_state_patches {
            self.new[self.new_by_step[&step_id]] = state;
        }
        let mut kept = Vec::from_iter(mem::take(&mut self.old).into_iter().map(Some));
        let mut inserted = Vec::from_iter(entry.states.into_iter().map(Some));
        for LayoutItem { base_index, state_index } in entry.layout {
            if let Some(index) = base_index {
                self.old.extend(kept[index].take());
            } else if let Some(index) = state_index {
                self.old.extend(inserted[index].take().map(OldResource::new));
            }
        }
        Ok(())
    }

    fn check_migration(&self, entry: &JournalEntry) -> Result<(), &'static str> {
        if !self.base.pending_operations.is_empty() || !self.in_flight.is_empty() {
            return Err("comes while a step is pending");
        }
        let mut kept = HashSet::new();
        let mut inserted = HashSet::new();
        for item in &entry.layout {
            let is_valid = match (item.base_index, item.state_index) {
                (Some(index), None) => index < self.old.len() && kept.insert(index),
                (None, Some(index)) => index < entry.states.len() && inserted.insert(index),
                _ => false,
            };
            if !is_valid {
                return Err("places a resource twice, or one that does not exist");
            }
        }
        if inserted.is_empty() || inserted.len() < entry.states.len() {
            return Err("does not place the resources that it adds");
        }
        let mut patched = HashSet::new();
        let may_patch = |id: i64| self.new_by_step.contains_key(&id) && !self.removed_new.contains(&id);
        let are_valid = entry.base_state_patches.iter().all(|patch| kept.remove(&patch.index))
            && entry.new_state_patches.iter().all(|patch| may_patch(patch.step_id) && patched.insert(patch.step_id));
        if are_valid { Ok(()) } else { Err("patches a resource twice, or one that the state does not keep") }
    }
}
