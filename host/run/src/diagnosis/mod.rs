//! Explains a verdict. These functions read the run's books and the guest's snapshot, and change neither.

mod cycle;
mod death;
mod failure;
mod gap;
mod graph;
mod stall;

use std::collections::BTreeSet;

pub(crate) use death::{Panic, explain_death};
pub(crate) use failure::{explain_failures, with_work_under_way};
pub(crate) use gap::explain_gaps;
pub(crate) use graph::Graph;
pub(crate) use stall::{Stall, explain_stall, unexplained_stall};

use crate::contract::{EntityId, TaskKind};
use crate::entity::Entities;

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

fn task_name(kind: TaskKind) -> &'static str {
    match kind {
        TaskKind::Main => "the main function",
        TaskKind::Spawned => "a spawned task",
        TaskKind::Map => "a `map` callback",
        TaskKind::Then => "a `then` callback",
        TaskKind::Relay => "a derived output",
        TaskKind::Callback => "an engine callback",
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Counts what a cause held up, as in "4 resources (`a`, `b`, `c` and 1 more) and 2 other tasks".
fn tally(entities: &Entities, held_up: impl IntoIterator<Item = EntityId>, mut tasks: usize) -> Option<String> {
    // Names are sorted, so that the order of replies does not show.
    let mut names = BTreeSet::new();
    for id in held_up {
        match entities[id].resource() {
            Some(resource) => drop(names.insert((resource.name.as_str(), id))),
            None => tasks += 1,
        }
    }
    let mut parts: Vec<_> = names.iter().take(NAMED).map(|(name, _)| format!("`{name}`")).collect();
    if names.len() > NAMED {
        parts.push(format!("{} more", names.len() - NAMED));
    }
    let resources = format!("{} ({})", count(names.len(), "resource"), join(&parts));
    match (names.is_empty(), tasks) {
        (true, 0) => None,
        (true, _) => Some(count(tasks, "task")),
        (false, 0) => Some(resources),
        (false, _) => Some(format!("{resources} and {}", count(tasks, "other task"))),
    }
}

/// Joins as in "a, b and c".
fn join(parts: &[String]) -> String {
    match parts {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => parts.concat(),
    }
}
