//! Stack outputs, stack references and Stash.

use serde_json::json;
use wardian_harness::{on_engines, secret};

use crate::{assert_one_error, case, names};

on_engines! {
    fn a_stack_reads_anothers_outputs_and_only_the_secret_ones_are_secret(engine) {
        let mut exporter = case(engine, "stacks/exporter");
        exporter.up().assert_ok();
        let mut reader = exporter.sibling("reader");
        reader.config("case", "stacks/reader").config("other", exporter.full_name());
        reader.up().assert_ok().assert_never_says("shared-secret");
        let expected = json!({"network": {"ports": [80, 443]}, "password": secret("shared-secret"), "absent": true});
        assert_eq!(reader.outputs(), expected);
        assert_eq!(names(&reader.resource("copy").dependencies), [exporter.full_name()]);

        reader.config("case", "stacks/misspelt");
        assert_one_error(&reader.up(), &["there is no stack output `netwrok`", "src/stacks.rs"]);
        // A finished stack's outputs are all there, so a preview can tell too.
        reader.preview().assert_failed().assert_says("there is no stack output `netwrok`");
    }

    fn a_reference_to_a_missing_stack_names_it(engine) {
        let outcome = case(engine, "stacks/reader").config("other", "organization/cases/nowhere").up();
        outcome.assert_failed().assert_says("unknown stack \"organization/cases/nowhere\"").assert_changes(&[]);
        outcome.assert_says("src/stacks.rs").assert_never_says("never-resolved");
    }

    fn a_stash_keeps_its_first_value_and_dropped_stack_outputs_go(engine) {
        let mut stack = case(engine, "stacks/stash");
        stack.config("value", "one").up().assert_ok();
        stack.config("value", "two").up().assert_ok().assert_changes(&["update stash"]);
        assert_eq!(stack.outputs(), json!({"first": "one", "latest": "two"}));
        stack.unset("case").up().assert_ok().assert_changes(&["create name", "delete stash"]);
        assert_eq!(stack.outputs(), json!({"name": "dev"}));
    }
}
