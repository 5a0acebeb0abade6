//! Ctrl-C, a dead engine, and asking a run what it waits for.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use wardian_engine_mock::{Effect, Fault};
use wardian_harness::{DEADLINE, Deploying, Engine, Flags, Operation, Running, Stack, Tools, on_engines};

use crate::case::open;
use crate::report;

/// An update on the real CLI that is in the middle of creating the Slow, until the returned file exists.
fn waiting(stack: &mut Stack) -> (Deploying, PathBuf) {
    let (started, until) = (stack.scratch("started"), stack.scratch("until"));
    stack.config("started", started.to_str()).config("until", until.to_str());
    let mut update = stack.cli().start(Operation::Update, &Flags::default());
    update.process.wait_for_file(&started);
    (update, until)
}

/// How many language plugins have this working directory. One that has exited has none.
fn plugins_in(folder: &Path) -> usize {
    let link = |process: &Path, name| fs::read_link(process.join(name)).unwrap_or_default();
    let processes = fs::read_dir("/proc").unwrap().filter_map(|entry| Some(entry.ok()?.path()));
    processes
        .filter(|it| link(it, "cwd") == folder && link(it, "exe").to_string_lossy().contains("language-wasm"))
        .count()
}

on_engines! {
    fn an_interrupt_lets_the_step_finish_and_starts_nothing(engine) on [mock, grpc, real] {
        let mut stack = open(engine, "interruptions::waiting");
        let outcome = stack.up_interrupted("database");
        report::sole(&stack, outcome.assert_failed(), "cancelled");
        assert_eq!(stack.names(), ["database"]);
        assert!(engine != Engine::Real || !stack.cli().is_locked());
        stack.config("until", "").up().assert_ok();
        assert_eq!(stack.names(), ["app", "database"]);
    }

    fn an_interrupt_does_not_rob_the_running_step_of_its_hook(engine) {
        let mut stack = open(engine, "interruptions::waiting");
        let outcome = stack.config("variant", "hook").up_interrupted("database");
        assert_eq!(stack.names(), ["database"]);
        assert!(engine != Engine::Real || !stack.cli().is_locked());
        report::sole(&stack, outcome.assert_failed().assert_says("hook created on database"), "cancelled");
    }

    fn an_interrupt_reaches_a_program_that_sleeps_or_spins(engine) on [real] {
        for (case, words) in
            [("interruptions::sleeping", "going to sleep"), ("interruptions::spinning", "going to spin")]
        {
            let mut stack = open(engine, case);
            let mut update = stack.cli().start(Operation::Update, &Flags::default());
            update.process.wait_for_text(words);
            update.process.interrupt();
            update.finish().assert_failed();
            // With no step to wait for, the CLI may close its display before the report arrives.
            assert_eq!(report::codes(&stack), ["cancelled"]);
            assert!(!stack.cli().is_locked());
        }
    }

    fn a_lost_connection_is_a_failure(engine) on [mock] {
        let mut stack = open(engine, "ordering::own_ancestor");
        stack.up().assert_ok();
        stack.setup().faults.push(Fault::named("b", Effect::Lost));
        stack.up().assert_failed().assert_changes(&[]);
        assert_eq!(report::codes(&stack), ["engine-lost"]);
        assert!(!stack.deployment().delete_phase_ran);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it finds the plugin through /proc")]
fn the_plugin_exits_when_its_engine_is_killed() {
    let mut stack = open(Engine::Real, "interruptions::waiting");
    let (mut update, until) = waiting(&mut stack);
    assert_ne!(plugins_in(stack.folder()), 0);
    update.process.kill();
    drop(update);
    fs::write(until, "").unwrap();

    let deadline = Instant::now() + DEADLINE;
    while plugins_in(stack.folder()) > 0 {
        assert!(Instant::now() < deadline, "the plugin outlives its engine");
        std::thread::sleep(Duration::from_millis(20));
    }
    // The code depends on which of the engine's two connections is seen to close first.
    let [last] = &report::all(&stack)[..] else { panic!("{:#?}", report::all(&stack)) };
    assert!(["engine-lost", "cancelled"].contains(&last.says("pulumi refresh").code.as_str()), "{last:#?}");
}

#[test]
fn status_says_what_a_run_waits_for_and_leaves_it_running() {
    let mut stack = open(Engine::Real, "interruptions::waiting");
    let (update, until) = waiting(&mut stack);
    let mut status = |format| {
        let mut command = stack.cli().command(Tools::wardian());
        Running::start(command.args(["status", "--format", format])).finish().assert_ok().stdout
    };

    let text = status("text");
    for words in ["Stack `dev` of `model`", "At work: 1", "`database`", "src/interruptions.rs:", "holding up"] {
        assert!(text.contains(words), "{words:?} is not in:\n{text}");
    }
    let runs: Json = serde_json::from_str(&status("json")).unwrap();
    let vertices = runs[0]["graph"]["vertices"].as_array().unwrap();
    let standing = |name| &vertices.iter().find(|it| it["name"].as_str().unwrap().contains(name)).unwrap()["standing"];
    assert_eq!([standing("resource `database`"), standing("resource `app`")], ["working", "blocked"]);
    for (format, start) in [("dot", "digraph"), ("mermaid", "flowchart")] {
        let graph = status(format);
        assert!(graph.contains(start) && graph.contains("database") && graph.contains("app"), "{graph}");
    }

    fs::write(until, "").unwrap();
    update.finish().assert_ok().assert_changes(&["create database", "create app"]);
    assert!(status("text").starts_with("No run is in progress"));
}
