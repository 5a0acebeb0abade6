//! Tracks setters and drafts, the two kinds of handle that a program must use before it drops them.
//!
//! Whether dropping an unused handle is a mistake depends on the task that dropped it. If that task was skipped or has
//! failed, the handle becomes unknown or failed for the same reason, and the user is told of only one cause. So dropped
//! handles are resolved when the task's poll ends.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Site, with_runtime};
use crate::boundary::{host, wit};
use crate::output::{Absence, AnyOutput, Marks};

pub(crate) enum UnusedHandle {
    Setter(u32, Rc<dyn AnyOutput>),
    Draft(u32),
}

#[derive(Default)]
pub(crate) struct HandleTracker {
    /// The handles that were dropped unused, and have not been resolved yet.
    pub dropped: Vec<UnusedHandle>,
    /// Why the current task has no result, if it has ended without a result.
    task_gap: Option<(Absence, Marks)>,
    /// The most recent reason for which user code was skipped or failed, or `None` if that has not happened.
    pub last_gap: Option<Absence>,
    /// The deferred values that are not set yet.
    pub deferreds: BTreeMap<u32, (Site, wit::Setter)>,
    next_deferred: u32,
}

impl HandleTracker {
    /// Registers a new deferred value, and returns its ID.
    pub fn defer(&mut self, site: Site) -> u32 {
        self.next_deferred += 1;
        self.deferreds.insert(self.next_deferred, (site, wit::Setter::Held(None)));
        self.next_deferred
    }

    /// Records what has become of the setter of a deferred value, if that value is still not set.
    pub fn set_setter_state(&mut self, id: u32, state: wit::Setter) {
        if let Some((_, setter)) = self.deferreds.get_mut(&id) {
            *setter = state;
        }
    }

    /// Notes that the current task has no result. The handles that the task dropped get the same absence and marks.
    pub fn note_task_gap(&mut self, absence: Absence, marks: Marks) {
        self.last_gap = Some(absence.clone());
        self.task_gap = Some((absence, marks));
    }
}

/// Resolves the handles that were dropped unused during the poll that has just ended.
pub(super) fn resolve_dropped() {
    let dropped = with_runtime(|runtime| std::mem::take(&mut runtime.handles.dropped));
    let task_gap = with_runtime(|runtime| runtime.handles.task_gap.take());
    let has_had_gap = with_runtime(|runtime| runtime.handles.last_gap.is_some());
    for handle in dropped {
        match (handle, &task_gap) {
            (UnusedHandle::Draft(id), Some((absence, _))) => host().withdraw(id, absence.to_wit()),
            (UnusedHandle::Draft(id), None) => host().drop_draft(id),
            (UnusedHandle::Setter(id, cell), Some((absence, marks))) => {
                with_runtime(|runtime| runtime.handles.deferreds.remove(&id));
                cell.settle_without_value(absence.clone(), marks.clone());
            }
            (UnusedHandle::Setter(id, _), None) => {
                let state = if has_had_gap { wit::Setter::DroppedAfterGap } else { wit::Setter::Dropped };
                with_runtime(|runtime| runtime.handles.set_setter_state(id, state));
            }
        }
    }
}
