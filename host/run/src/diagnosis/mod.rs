//! Explains a verdict. These functions read the run's state and the guest's snapshot, and change neither.

mod cycle;
mod death;
mod failure;
mod gap;
mod graph;
mod stall;

pub(crate) use death::{Panic, explain_death, explain_denial};
pub(crate) use failure::{explain_failures, unfinished_resource, with_work_under_way};
pub(crate) use gap::explain_gaps;
pub(crate) use graph::JoinedGraph;
pub(crate) use stall::{Stall, explain_stall, unexplained_stall};

use wardian_grants::Denial;
use wardian_report::Vocabulary;

use crate::contract::{EntityId, TaskKind};
use crate::driver::Settings;
use crate::entity::{Entities, EntityKind};

/// How many resources a note names before it counts the rest.
const NAMES_SHOWN: usize = 3;

/// What a run may leave undone because of unknowns.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum GapTolerance {
    None,
    /// The run may skip a `then`.
    Incomplete,
    /// The run may skip a `then`, and may also stall waiting for what it skipped.
    Preview,
}

/// What to call a task, after "a", "the" or "this".
fn task_noun(kind: TaskKind, vocabulary: &Vocabulary) -> &'static str {
    match kind {
        TaskKind::Main => vocabulary.main_function,
        TaskKind::Spawned => vocabulary.spawned_task,
        TaskKind::Map => vocabulary.map_callback,
        TaskKind::Then => vocabulary.then_callback,
        TaskKind::Relay => "derived output",
        TaskKind::Callback => "transform or hook",
    }
}

/// A task's name, with its article.
fn task_name(kind: TaskKind, vocabulary: &Vocabulary) -> String {
    let noun = task_noun(kind, vocabulary);
    let article = match kind {
        TaskKind::Main => "the",
        _ if noun.trim_start_matches('`').starts_with(['a', 'e', 'i', 'o', 'u']) => "an",
        _ => "a",
    };
    format!("{article} {noun}")
}

/// The label that points at the task in which something went wrong.
fn in_this_task(kind: TaskKind, vocabulary: &Vocabulary) -> String {
    format!("in this {}", task_noun(kind, vocabulary))
}

fn denial_help(denial: &Denial, settings: &Settings) -> String {
    let help = denial.help().render(settings.option_source);
    if denial.is_socket_use() { format!("use {}, and {help}", settings.vocabulary.http_client) } else { help }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Lists entities and counts tasks, or returns `None` if there are neither. An example is "4 resources (`a`, `b`, `c`
/// and 1 more), 1 output (`url`) and 2 tasks".
fn summarize(entities: &Entities, ids: impl IntoIterator<Item = EntityId>, mut tasks: usize) -> Option<String> {
    let mut resources = Vec::new();
    let mut outputs = Vec::new();
    for id in ids {
        match &entities[id].kind {
            EntityKind::Resource(resource) => resources.push(resource.name.as_str()),
            EntityKind::Export { name, .. } => outputs.push(name.as_str()),
            _ => tasks += 1,
        }
    }
    let mut parts = Vec::new();
    for (names, noun) in [(resources, "resource"), (outputs, "output")] {
        if !names.is_empty() {
            parts.push(count_with_names(names, noun));
        }
    }
    if tasks > 0 {
        parts.push(count(tasks, "task"));
    }
    if parts.is_empty() { None } else { Some(join(&parts)) }
}

/// As in "4 resources (`a`, `b`, `c` and 1 more)".
fn count_with_names(mut names: Vec<&str>, noun: &str) -> String {
    // Sorted, so that the order of replies does not show.
    names.sort_unstable();
    let mut shown: Vec<_> = names.iter().take(NAMES_SHOWN).map(|name| format!("`{name}`")).collect();
    if names.len() > NAMES_SHOWN {
        shown.push(format!("{} more", names.len() - NAMES_SHOWN));
    }
    format!("{} ({})", count(names.len(), noun), join(&shown))
}

/// Joins as in "a, b and c".
fn join(parts: &[String]) -> String {
    match parts {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => parts.concat(),
    }
}
