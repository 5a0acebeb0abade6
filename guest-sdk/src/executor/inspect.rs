//! Tells the host which tasks are unfinished, and what each waits for.

use std::collections::BTreeMap;

use super::orphans::Orphan;
use super::{Task, drop_unrun, remove, with};
use crate::boundary::wit;

pub(super) fn snapshot(stalled: bool) -> wit::Snapshot {
    let mut tasks: BTreeMap<u32, wit::Task> = with(|runtime| {
        let live = (0..).zip(&runtime.tasks).filter_map(|(id, task)| Some((id, describe(id, task.as_deref()?))));
        live.collect()
    });
    if stalled {
        take_apart(&mut tasks);
    }
    let deferreds = with(|runtime| {
        let unset = runtime.orphans.deferreds.iter();
        unset.map(|(id, (site, setter))| wit::Deferred { id: *id, site: site.to_wit(), setter: *setter }).collect()
    });
    wit::Snapshot { tasks: tasks.into_values().collect(), deferreds }
}

fn describe(id: u32, task: &Task) -> wit::Task {
    let waits = task.waits.iter().flatten().filter_map(|wait| {
        let target = wait.on.header().awaited()?;
        Some(wit::Wait { target, label: wait.label.to_string(), site: wait.site.map(|site| site.to_wit()) })
    });
    wit::Task { id, activity: task.activity.to_wit(), submits: task.submits, waits: waits.collect() }
}

/// Finds out what each task holds by dropping it: the setters that fall out, and the tasks that this wakes, as closing
/// a channel does. Without that, a task that is stuck only because another is would look like a second cause.
fn take_apart(tasks: &mut BTreeMap<u32, wit::Task>) {
    // A task that waits on a channel goes last, since it stops listening when it is dropped.
    let (foreign, others): (Vec<u32>, Vec<u32>) = tasks.keys().partition(|id| tasks[id].waits.is_empty());
    for holder in others.into_iter().chain(foreign) {
        for woken in drop_unrun(remove(holder)).into_iter().filter(|woken| *woken != holder) {
            if let Some(task) = tasks.get_mut(&woken).filter(|task| task.waits.is_empty()) {
                let label = "a channel or lock that it holds".into();
                task.waits.push(wit::Wait { target: wit::WaitTarget::Task(holder), label, site: None });
            }
        }
        for orphan in with(|runtime| std::mem::take(&mut runtime.orphans.dropped)) {
            if let Orphan::Setter(id, _) = orphan {
                with(|runtime| runtime.orphans.deferreds.get_mut(&id).map(|it| it.1 = wit::Setter::Held(Some(holder))));
            }
        }
    }
}
