//! The uses and misuses of `wait`.

use std::cell::RefCell;

use crate::steps::{origin, site};
use crate::wardian::pulumi::interpreter::{self, Cue};
use crate::wardian::pulumi::run;
use crate::wardian::pulumi::types::{Activity, Event, Failure, Node, Snapshot, Task, TaskKind, Wait, WaitTarget};

/// The line at which the one task says that it waits.
const TASK_LINE: u32 = 7;

thread_local! {
    static MISUSE: RefCell<String> = const { RefCell::new(String::new()) };
}

pub fn set_misuse(misuse: &str) {
    MISUSE.set(misuse.to_owned());
}

pub fn misuse() -> String {
    MISUSE.with_borrow(String::clone)
}

/// Blocks until the host has answered for this entity.
pub fn reply_to(entity: u32) -> Result<Vec<Node>, Failure> {
    loop {
        for event in next_events(Some(entity)).unwrap() {
            if let Event::Reply(reply) = event
                && reply.entity == entity
            {
                return reply.outcome;
            }
        }
    }
}

/// Blocks until that many events have come, and returns the size of each batch.
pub fn count_events(count: usize) -> Vec<usize> {
    let mut batches = Vec::new();
    while batches.iter().sum::<usize>() < count {
        let Some(events) = next_events(None) else { break };
        batches.push(events.len());
    }
    batches
}

/// Sleeps at each depth of a recursion, on the way in and on the way out.
pub fn nest(depth: usize) -> usize {
    let sleep = || reply_to(run::start_timer(0, &origin())).unwrap();
    sleep();
    let below = if depth == 0 { 0 } else { nest(depth - 1) + 1 };
    sleep();
    below
}

/// `None` if the guest is to return when it should answer.
fn next_events(awaited: Option<u32>) -> Option<Vec<Event>> {
    let mut answer = if misuse() == "unasked-answer" { Some(snapshot(awaited)) } else { None };
    loop {
        answer = match (interpreter::wait(answer.as_ref()), misuse().as_str()) {
            (Cue::Deliver(events), _) => return Some(events),
            (Cue::Inspect(_), "return") => return None,
            (Cue::Inspect(_), "no-answer") => None,
            (Cue::Inspect(_), _) => Some(snapshot(awaited)),
        };
    }
}

fn snapshot(awaited: Option<u32>) -> Snapshot {
    let waits = awaited.map(|entity| Wait { target: WaitTarget::Entity(entity), label: String::new(), site: None });
    let activity = Activity { kind: TaskKind::Main, site: site(TASK_LINE) };
    Snapshot {
        tasks: vec![Task { id: 1, activity, submits: None, waits: Vec::from_iter(waits) }],
        deferreds: Vec::new(),
    }
}
