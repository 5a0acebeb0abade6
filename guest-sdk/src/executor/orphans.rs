//! Setters and drafts that were dropped unused.
//!
//! Whether that is a mistake depends on how the task that dropped them fares: if it was skipped or fails, they share its
//! fate, and the user hears of one cause. So they are judged when its poll ends.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Site, with};
use crate::boundary::{host, wit};
use crate::output::{Absence, Marks, Watched};

pub(crate) enum Orphan {
    Setter(u32, Rc<dyn Watched>),
    Draft(u32),
}

#[derive(Default)]
pub(crate) struct Orphans {
    pub dropped: Vec<Orphan>,
    /// Why the present task has no result, if it has ended without one.
    fate: Option<(Absence, Marks)>,
    /// Why some of the user's code was last skipped or failed, if any has been.
    pub last_gap: Option<Absence>,
    /// The deferred values that are not set yet.
    pub deferreds: BTreeMap<u32, (Site, wit::Setter)>,
    next_deferred: u32,
}

impl Orphans {
    pub fn defer(&mut self, site: Site) -> u32 {
        self.next_deferred += 1;
        self.deferreds.insert(self.next_deferred, (site, wit::Setter::Held(None)));
        self.next_deferred
    }

    /// Has all that the present task dropped share its lack of a result.
    pub fn bequeath(&mut self, absence: Absence, marks: Marks) {
        self.last_gap = Some(absence.clone());
        self.fate = Some((absence, marks));
    }
}

pub(super) fn settle() {
    let (dropped, fate, gaps) = with(|runtime| {
        let orphans = &mut runtime.orphans;
        (std::mem::take(&mut orphans.dropped), orphans.fate.take(), orphans.last_gap.is_some())
    });
    for orphan in dropped {
        match (orphan, &fate) {
            (Orphan::Draft(id), Some((absence, _))) => host().withdraw(id, absence.to_wit()),
            (Orphan::Draft(id), None) => host().drop_draft(id),
            (Orphan::Setter(id, cell), Some((absence, marks))) => {
                with(|runtime| runtime.orphans.deferreds.remove(&id));
                cell.settle_without_value(absence.clone(), marks.clone());
            }
            (Orphan::Setter(id, _), None) => {
                let setter = if gaps { wit::Setter::DroppedAfterGap } else { wit::Setter::Dropped };
                with(|runtime| runtime.orphans.deferreds.get_mut(&id).map(|deferred| deferred.1 = setter));
            }
        }
    }
}
