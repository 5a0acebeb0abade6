//! Opens the cases of the program, and reads what they leave behind.

use serde_json::Value as Json;
use wardian_harness::{Engine, Outcome, Stack, name_of};

pub const PROGRAM: &str = "tests/programs/model";

/// A new stack of a case, such as `stalls::never_set`, that keeps its reports as files.
pub fn open(engine: Engine, case: &str) -> Stack {
    let mut stack = Stack::of(engine, PROGRAM);
    stack.config("case", case).option("report-dir", "reports");
    stack
}

/// The names in a list of URNs.
pub fn names(urns: &[String]) -> Vec<&str> {
    urns.iter().map(|urn| name_of(urn)).collect()
}

/// The lines that start with these words, in the order in which they were logged.
pub fn lines<'a>(outcome: &'a Outcome, start: &str) -> Vec<&'a str> {
    outcome.text.lines().filter(|line| line.starts_with(start)).collect()
}

/// A resource as the real CLI's state file has it, with the options that a `Resource` leaves out.
#[track_caller]
pub fn checkpointed(stack: &mut Stack, is_wanted: impl Fn(&str) -> bool) -> Json {
    let state: Json = serde_json::from_str(&stack.cli().checkpoint()).unwrap();
    let mut resources = state["checkpoint"]["latest"]["resources"].as_array().unwrap().iter();
    resources.find(|it| is_wanted(it["urn"].as_str().unwrap())).expect("the state has that resource").clone()
}
