//! Recordings, `wardian status` and Ctrl-C, for a program that blocks, on the real CLI.

use wardian_control::{Packages, Recorded, assert_says};
use wardian_harness::{Flags, Operation};

use crate::stack_program;

#[test]
fn a_run_replays_cold_or_warm_and_until_an_edit_changes_it() {
    let recorded = Recorded::new(stack_program("inputs.py", Packages::Current));
    let folder = recorded.stack.project.folder();
    let cold = recorded.deploy();
    let warm = recorded.deploy();
    assert_ne!(cold.1, warm.1);
    recorded.assert_replays(&cold, folder);
    recorded.assert_replays(&warm, folder);

    // Another folder has no bytecode yet, so this replay is cold too.
    let moved = stack_program("inputs.py", Packages::Current);
    moved.write_manifest("wasm");
    recorded.assert_replays(&warm, moved.folder());
    assert!(!moved.folder().join("ran").exists());

    recorded.edit("__main__.py", "# Room for a new line.", "print('one more line')");
    assert_says(&recorded.replay(&warm.0, folder).assert_ok().stdout, &["one more line"]);

    recorded.edit("__main__.py", "\"size\": \"small\"", "\"size\": \"large\"");
    let differs = recorded.replay(&warm.0, folder);
    assert_eq!(differs.status.code(), Some(1), "{}", differs.text());
    assert_says(&differs.stdout, &["input `value.size`", "--> __main__.py:", "Echo(\"site\"", "now: \"large\""]);
}

#[test]
fn a_program_in_nested_blocking_calls_shows_their_lines_and_stops_at_ctrl_c() {
    let recorded = Recorded::new(stack_program("blocked.py", Packages::Current));
    let cli = &recorded.stack.cli;
    let folder = recorded.stack.project.folder();
    let mut update = cli.start(Operation::Update, &Flags::default());
    update.process.wait_for_file(&folder.join("started"));
    for _ in 0..2 {
        let status = cli.wardian(&["status"]).assert_ok();
        assert_says(&status.stdout, &["a command at __main__.py:11:", "holding up 2"]);
        assert_says(&cli.wardian(&["status", "--format", "dot"]).assert_ok().stdout, &["__main__.py:14:"]);
    }

    update.process.interrupt();
    let outcome = update.finish();
    assert!(!outcome.succeeded, "{outcome}");
    assert!(!recorded.stack.names().contains(&"after".to_owned()));
    let replayed = recorded.replay(&recorded.last_recording(), folder).assert_ok();
    assert_says(&replayed.stdout, &["cancelled", "fails, as it did"]);
}
