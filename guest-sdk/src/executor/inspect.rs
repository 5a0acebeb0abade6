//! Tells the host which tasks are unfinished, and what each waits for.

use std::collections::BTreeMap;

use super::handles::UnusedHandle;
use super::{Task, drop_unrun, remove, with_runtime};
use crate::boundary::wit;

pub(super) fn snapshot(stalled: bool) -> wit::Snapshot {
    let mut tasks: BTreeMap<u32, wit::Task> = with_runtime(|runtime| {
        let live = (0..).zip(&runtime.tasks).filter_map(|(id, task)| Some((id, describe(id, task.as_deref()?))));
        live.collect()
    });
    if stalled {
        take_apart(&mut tasks);
    }
    let deferreds = with_runtime(|runtime| {
        let unset = runtime.handles.deferreds.iter();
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

/// Finds out what each task holds by dropping the task, and seeing which setters are dropped with it and which tasks
/// are woken, for example by a closed channel. Without this, a task that is stuck only because another task is stuck
/// would look like a second cause.
fn take_apart(tasks: &mut BTreeMap<u32, wit::Task>) {
    // A task that waits on something other than an output, such as a channel, is dropped last, since it can no longer
    // be woken once it is dropped.
    let (on_channels, on_outputs): (Vec<u32>, Vec<u32>) = tasks.keys().partition(|id| tasks[id].waits.is_empty());
    for holder in on_outputs.into_iter().chain(on_channels) {
        for woken in drop_unrun(remove(holder)).into_iter().filter(|woken| *woken != holder) {
            if let Some(task) = tasks.get_mut(&woken).filter(|task| task.waits.is_empty()) {
                let label = "a channel or lock that it holds".into();
                task.waits.push(wit::Wait { target: wit::WaitTarget::Task(holder), label, site: None });
            }
        }
        for handle in with_runtime(|runtime| std::mem::take(&mut runtime.handles.dropped)) {
            if let UnusedHandle::Setter(id, _) = handle {
                with_runtime(|runtime| runtime.handles.set_setter_state(id, wit::Setter::Held(Some(holder))));
            }
        }
    }
}
