//! Deploys programs as a user would, on the mock engine and with the real CLI.

mod bad_input;
mod compile_errors;
mod components;
mod config;
mod endings;
mod examples;
mod host_calls;
mod outputs;
mod projects;
mod sandbox;
mod stacks;
mod unchanged;
mod unknowns;
mod values;

use std::process::Command;

use wardian_harness::{Engine, Outcome, Running, Stack, Tools, name_of};

/// A new stack of one case of `tests/programs/cases`.
fn case(engine: Engine, name: &str) -> Stack {
    let mut stack = Stack::of(engine, "tests/programs/cases");
    stack.config("case", name);
    stack
}

/// Gets all that the SDK and the examples depend on, since the commands of a stack run cargo offline.
fn fetch_dependencies() {
    Running::start(Command::new("cargo").arg("fetch").current_dir(Tools::checkout().join("examples")))
        .finish()
        .assert_ok();
}

fn names(urns: &[String]) -> Vec<&str> {
    let mut names: Vec<_> = urns.iter().map(|urn| name_of(urn)).collect();
    names.sort();
    names
}

/// Checks that the deployment failed with one error, which has all of these words, and that it deleted nothing.
#[track_caller]
fn assert_one_error(outcome: &Outcome, words: &[&str]) {
    outcome.assert_failed().assert_never_says("RUST_BACKTRACE");
    assert!(!outcome.changes().iter().any(|change| change.starts_with("delete")), "{outcome}");
    let errors = outcome.text.lines().filter(|line| line.starts_with("error"));
    // The engine ends a failed deployment with a line of its own.
    assert_eq!(errors.filter(|line| *line != "error: update failed").count(), 1, "{outcome}");
    for words in words {
        outcome.assert_says(words);
    }
}
