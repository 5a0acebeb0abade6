//! Explains a verdict. These functions read the run's books and the guest's snapshot, and change neither.

mod cycle;
mod death;
mod failure;
mod gap;
mod graph;
mod stall;

pub(crate) use death::{Panic, explain_death, explain_denial};
pub(crate) use failure::{explain_failures, with_work_under_way};
pub(crate) use gap::explain_gaps;
pub(crate) use graph::Graph;
pub(crate) use stall::{Stall, explain_stall, unexplained_stall};

use wardian_grants::Denial;
use wardian_report::Vocabulary;

use crate::contract::{EntityId, TaskKind};
use crate::driver::Settings;
use crate::entity::{Entities, Subject};

/// How many resources a note names before it counts the rest.
const NAMED: usize = 3;

/// What a run may leave undone because of unknowns.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Allowance {
    None,
    /// It may skip a `then`.
    Incomplete,
    /// It may also stall behind what it skipped.
    Preview,
}

/// What to call a task, after "a", "the" or "this".
fn task_noun(kind: TaskKind, vocabulary: &Vocabulary) -> &'static str {
    match kind {
        TaskKind::Main => "main function",
        TaskKind::Spawned => "spawned task",
        TaskKind::Map => vocabulary.map_callback,
        TaskKind::Then => vocabulary.then_callback,
        TaskKind::Relay => "derived output",
        TaskKind::Callback => "transform or hook",
    }
}

/// A task's name, with its article.
fn task_name(kind: TaskKind, vocabulary: &Vocabulary) -> String {
    let article = if kind == TaskKind::Main { "the" } else { "a" };
    format!("{article} {}", task_noun(kind, vocabulary))
}

/// The label that points at the task in which something went wrong.
fn in_this_task(kind: TaskKind, vocabulary: &Vocabulary) -> String {
    format!("in this {}", task_noun(kind, vocabulary))
}

fn denial_help(denial: &Denial, settings: &Settings) -> String {
    let help = denial.help().render(settings.option_source);
    if denial.is_of_sockets() { format!("use {}, and {help}", settings.vocabulary.http_client) } else { help }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Counts what a cause held up, as in "4 resources (`a`, `b`, `c` and 1 more), 1 output (`url`) and 2 tasks".
fn tally(entities: &Entities, held_up: impl IntoIterator<Item = EntityId>, mut tasks: usize) -> Option<String> {
    let (mut resources, mut outputs) = (Vec::new(), Vec::new());
    for id in held_up {
        match &entities[id].subject {
            Subject::Resource(resource) => resources.push(resource.name.as_str()),
            Subject::Export { name, .. } => outputs.push(name.as_str()),
            _ => tasks += 1,
        }
    }
    let named = |mut names: Vec<&str>, noun| {
        // Sorted, so that the order of replies does not show.
        names.sort_unstable();
        let mut parts: Vec<_> = names.iter().take(NAMED).map(|name| format!("`{name}`")).collect();
        parts.extend((names.len() > NAMED).then(|| format!("{} more", names.len() - NAMED)));
        (!names.is_empty()).then(|| format!("{} ({})", count(names.len(), noun), join(&parts)))
    };
    let parts = [named(resources, "resource"), named(outputs, "output"), (tasks > 0).then(|| count(tasks, "task"))];
    Some(join(&Vec::from_iter(parts.into_iter().flatten()))).filter(|text| !text.is_empty())
}

/// Joins as in "a, b and c".
fn join(parts: &[String]) -> String {
    match parts {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => parts.concat(),
    }
}
