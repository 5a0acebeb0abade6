//! An unknown never reaches an `apply`, and an `apply` that it skips never costs a resource.

use wardian_control::{Operation, Packages, RealStack, Runtime};
use wardian_engine_mock::Placement;
use wardian_harness::Flags;
use wardian_proto::UNKNOWN_MARKERS;

use crate::stack_program;

#[test]
fn no_marker_reaches_an_apply() {
    for packages in Packages::ALL {
        let mut project = stack_program("applies.py", packages);
        assert_eq!(project.in_sandbox(Operation::Update).assert_clean().output.len(), 10);

        // The SDK knows only the first of the markers.
        for placement in Placement::ALL {
            project.mock.marker = UNKNOWN_MARKERS[1];
            project.mock.placement = placement;
            let preview = project.in_sandbox(Operation::Preview);
            let context = format!("{placement:?}, with the {packages:?} SDK:\n{}", preview.transcript);
            assert!(preview.assert_clean().output.contains(&"known 'plain'".to_owned()), "{context}");
            let is_marked =
                |line: &String| line.contains("Unknown") || UNKNOWN_MARKERS.iter().any(|it| line.contains(it));
            assert!(!preview.output.iter().any(is_marked), "{context}");
            if placement == Placement::Bare {
                assert_eq!(preview.output.len(), 1, "{context}");
            }
        }
    }
}

#[test]
fn a_targeted_update_that_would_delete_what_an_apply_declares_is_stopped() {
    for packages in [Packages::Current, Packages::Oldest] {
        let mut stack = RealStack::new(stack_program("inside-apply.py", packages), Runtime::Sandbox);
        assert_eq!(stack.cli.preview().assert_ok().text, "");
        stack.cli.up().assert_ok();

        // `inner` now waits for a resource that the update does not create.
        let flags = Flags::targets(&["inner", "other"]);
        let outcome = stack.cli.config("source", "second").up_with(&flags);
        outcome.assert_failed().assert_says("[incomplete]").assert_says("__main__.py:11").assert_says("inner");
        assert_eq!(stack.names(), ["first", "inner", "other"]);
    }
}
