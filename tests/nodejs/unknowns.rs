//! An unknown never reaches an `apply`, and an `apply` that it skips never costs a resource.

use wardian_control::{Operation, Packages, RealStack, Runtime};
use wardian_engine_mock::Placement;
use wardian_harness::Flags;
use wardian_proto::UNKNOWN_MARKERS;

use crate::stack_program;

#[test]
fn no_marker_reaches_an_apply() {
    for packages in Packages::ALL {
        let mut project = stack_program("applies.ts", packages);
        assert_eq!(project.in_sandbox(Operation::Update).assert_clean().output.len(), 11);

        // Each marker in one place, and each place with two markers, one of which the SDK does not know.
        let bare = UNKNOWN_MARKERS.map(|marker| (marker, Placement::Bare));
        let nested =
            Placement::ALL[1..].iter().flat_map(|&placement| [0, 1].map(|at| (UNKNOWN_MARKERS[at], placement)));
        for (marker, placement) in bare.into_iter().chain(nested) {
            project.mock.marker = marker;
            project.mock.placement = placement;
            let preview = project.in_sandbox(Operation::Preview);
            let context = format!("{marker} as {placement:?}, with the {packages:?} SDK:\n{}", preview.transcript);
            assert!(preview.assert_clean().output.contains(&r#"known "plain""#.to_owned()), "{context}");
            assert!(!preview.output.iter().any(|line| UNKNOWN_MARKERS.iter().any(|it| line.contains(it))), "{context}");
            if placement == Placement::Bare {
                assert_eq!(preview.output.len(), 1, "{context}");
            }
        }
    }
}

/// The control: the SDK knows only one of the engine's seven markers.
#[test]
fn natively_a_marker_does_reach_an_apply() {
    let mut project = stack_program("applies.ts", Packages::Current);
    project.mock.marker = UNKNOWN_MARKERS[1];
    let preview = project.natively_cached(Operation::Preview);
    assert!(preview.output.contains(&format!("direct \"{}\"", UNKNOWN_MARKERS[1])), "{preview}");
}

fn open() -> RealStack {
    RealStack::new(stack_program("inside-apply.ts", Packages::Current), Runtime::Sandbox)
}

#[test]
fn a_first_preview_does_not_warn() {
    let preview = open().cli.preview();
    preview.assert_ok().assert_changes(&["create first", "create other"]);
    assert_eq!(preview.text, "");
}

/// The engine crashes if it is asked for the resources of a stack that has no checkpoint.
#[test]
fn no_command_crashes_on_a_stack_that_was_never_deployed() {
    for command in ["refresh", "destroy"] {
        open().cli.run([command, "--run-program", "--yes"]).assert_ok();
        open().cli.run([command, "--run-program", "--yes", "--skip-preview"]).assert_ok();
    }
    let mut stack = open();
    let outcome = stack.cli.env("PULUMI_SKIP_CHECKPOINTS", "true").up_with(&Flags::targets(&["other"]));
    outcome.assert_failed().assert_says("[incomplete]");
    assert_eq!(stack.names(), ["other"]);
}

#[test]
fn a_first_update_keeps_to_its_plan() {
    let mut stack = open();
    let program = "import { Gen } from './test'; new Gen('gen').value.apply((value) => console.log(value));";
    stack.project.write("index.ts", program);
    stack.cli.env("PULUMI_EXPERIMENTAL", "true");
    stack.cli.run(["preview", "--save-plan", "plan.json"]).assert_ok();
    stack.cli.run(["up", "--yes", "--plan", "plan.json"]).assert_ok();
}

#[test]
fn a_targeted_update_may_skip_an_apply_when_nothing_would_be_deleted() {
    let stack = open();
    let outcome = stack.cli.up_with(&Flags::targets(&["other"]));
    outcome.assert_ok().assert_changes(&["create other"]);
    assert_eq!(outcome.text, "");
}

#[test]
fn a_targeted_update_that_would_delete_what_an_apply_declares_is_stopped() {
    let mut stack = open();
    stack.cli.up().assert_ok();
    let flags = Flags::targets(&["inner", "other"]);

    // `inner` now waits for a resource that the update does not create.
    let outcome = stack.cli.config("source", "second").up_with(&flags);
    outcome.assert_failed().assert_says("[incomplete]").assert_says("index.ts:10").assert_says("inner");
    assert_eq!(stack.names(), ["first", "inner", "other"]);

    stack.under(Runtime::Native).up_with(&flags).assert_ok().assert_changes(&["delete inner"]);
}

#[test]
fn a_preview_that_shows_a_false_deletion_warns() {
    let mut stack = open();
    stack.cli.up().assert_ok();
    let preview = stack.cli.config("source", "second").preview();
    preview.assert_ok().assert_says("warning: ").assert_says("index.ts:10").assert_says("inner");
}
