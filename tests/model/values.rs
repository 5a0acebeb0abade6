//! Values come out the same in each run, and as they went in.

use serde_json::json;
use wardian_harness::{Engine, on_engines};

use crate::case::open;

#[test]
fn hash_tables_have_one_order_in_every_run_and_random_numbers_differ() {
    let mut stack = open(Engine::Real, "values::hashed");
    stack.up().assert_ok();
    let first = stack.outputs();
    stack.config("stage", 2).up().assert_ok().assert_changes(&[]);
    assert_ne!(stack.outputs()["random"], first["random"]);
}

#[test]
fn a_long_whole_number_in_the_configuration_is_exact() {
    const CHANNEL: &str = "1234567890123456789";
    let mut stack = open(Engine::Real, "values::digits");
    stack.config("channel", CHANNEL).cli().run(["config", "set", "--path", "chat.channel", CHANNEL]).assert_ok();
    stack.up().assert_ok();
    assert_eq!(stack.outputs(), json!({"text": CHANNEL, "number": CHANNEL, "lone": CHANNEL}));
}

#[test]
fn in_the_preview_of_an_update_what_a_provider_does_not_preview_is_unknown() {
    let mut stack = open(Engine::Real, "values::updated");
    stack.up().assert_ok().assert_says("changing has the prefix Some(\"eu\")");
    stack.config("stage", 2).cli().env("PULUMI_DISABLE_PROVIDER_PREVIEW", "true");
    let preview = stack.preview();
    preview.assert_ok().assert_changes(&["update changing"]).assert_never_says("changing has the prefix");
    preview.assert_says("steady has the prefix Some(\"eu\")").assert_says("steady lacks None");
}

on_engines! {
    fn another_serializer_takes_an_object_that_has_no_outputs(engine) {
        let mut stack = open(engine, "values::serialized");
        stack.up().assert_ok();
        assert_eq!(stack.outputs(), json!({"json": r#"{"inner":{"x":0.5},"list":["a"],"n":5}"#, "refused": true}));
    }

    /// A copy of the list for each item would take 256 MB.
    fn each_item_of_a_long_list_is_reached_without_a_copy_of_the_list(engine) {
        let mut stack = open(engine, "values::indexed");
        stack.option("limits", json!({"memory": "64MiB"})).up().assert_ok();
        assert_eq!(stack.outputs()["sum"], 8000 * 7999 / 2);
    }
}
