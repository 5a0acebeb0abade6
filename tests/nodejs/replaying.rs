//! Recordings, `wardian status` and Ctrl-C, for a TypeScript program on the real CLI.

use std::fs;

use wardian_control::{Project, Recorded, assert_says};
use wardian_harness::{Flags, Operation};

use crate::in_suite;

/// A project of a script in `replaying`, beside the SDK of the provider `test`.
fn project(script: &str) -> Project {
    let mut project = Project::from_script(&in_suite("replaying").join(script), |_| {});
    project.write("test.ts", &fs::read_to_string(in_suite("stacks/test.ts")).unwrap());
    project.case.grant("commands", "*");
    project.write_manifest("wasm");
    project
}

#[test]
fn a_run_replays_cold_or_warm_after_a_move_and_until_an_edit_changes_it() {
    let recorded = Recorded::new(project("inputs.ts"));
    let folder = recorded.stack.project.folder();
    let cold = recorded.deploy();
    let warm = recorded.deploy();
    assert_ne!(cold.1, warm.1);
    recorded.assert_replays(&cold, folder);
    recorded.assert_replays(&warm, folder);

    // Another folder has no bytecode yet, so this replay is cold too.
    let moved = project("inputs.ts");
    assert_ne!(moved.folder(), folder);
    recorded.assert_replays(&warm, moved.folder());
    assert!(!moved.folder().join("ran").exists());

    recorded.edit("index.ts", "// Room for a new line.", "console.log(\"one more line\");");
    recorded.assert_replays(&warm, folder);
    assert_says(&recorded.replay(&warm.0, folder).stdout, &["one more line"]);

    recorded.edit("index.ts", "size: \"small\"", "size: \"large\"");
    let differs = recorded.replay(&warm.0, folder);
    assert_eq!(differs.status.code(), Some(1), "{}", differs.text());
    assert_says(&differs.stdout, &["input `value.size`", "--> index.ts:", "new Echo(\"site\"", "now: \"large\""]);
}

#[test]
fn a_program_in_exec_sync_shows_its_line_and_stops_at_ctrl_c() {
    let recorded = Recorded::new(project("blocked.ts"));
    let cli = &recorded.stack.cli;
    let folder = recorded.stack.project.folder();
    let mut update = cli.start(Operation::Update, &Flags::default());
    update.process.wait_for_file(&folder.join("started"));
    for _ in 0..2 {
        let status = cli.wardian(&["status"]).assert_ok();
        assert_says(&status.stdout, &["At work: 1", "index.ts:5:"]);
    }

    update.process.interrupt();
    let outcome = update.finish();
    assert!(!outcome.succeeded, "{outcome}");
    assert!(!recorded.stack.names().contains(&"after".to_owned()));
    let replayed = recorded.replay(&recorded.last_recording(), folder).assert_ok();
    assert_says(&replayed.stdout, &["cancelled", "fails, as it did"]);
}

#[test]
fn a_failure_replays_in_the_programs_own_words() {
    let mut recorded = Recorded::new(project("stalled.ts"));
    recorded.stack.cli.config("size", "small");
    assert!(!recorded.stack.cli.up().succeeded);
    let replayed = recorded.replay(&recorded.last_recording(), recorded.stack.project.folder()).assert_ok();
    assert_says(&replayed.stdout, &["size small", "promise", "--> index.ts:5:", "new Promise", "fails, as it did"]);
}
