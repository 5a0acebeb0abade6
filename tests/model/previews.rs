//! A preview explains its gaps, and never takes one for a leak.

use serde_json::json;
use wardian_harness::on_engines;

use crate::case::{lines, names, open};
use crate::report;

const UNKNOWN: &str = "output `value` of resource `source`";

on_engines! {
    fn a_wait_for_a_skipped_callback_makes_the_preview_partial(engine) {
        let mut stack = open(engine, "previews::channel");
        let preview = stack.config("variant", "kept-open").preview();
        preview.assert_ok().assert_changes(&["create source"]);
        report::sole(&stack, &preview, "partial-preview").says("partial").marks("sender.send(text)", UNKNOWN);
        stack.up().assert_ok().assert_changes(&["create source", "create after"]);
    }

    fn a_channel_that_a_skipped_callback_closes_makes_the_preview_partial(engine) {
        let mut stack = open(engine, "previews::channel");
        let preview = stack.preview();
        report::sole(&stack, preview.assert_ok(), "partial-preview").marks("sender.send(text)", UNKNOWN);
    }

    fn a_preview_warns_that_its_deletions_may_come_from_a_skipped_then(engine) {
        let mut stack = open(engine, "previews::one_an_item");
        stack.up().assert_ok();
        stack.preview().assert_ok().assert_changes(&[]).assert_never_says("partial");

        let preview = stack.config("stage", 2).preview();
        preview.assert_changes(&["replace source", "delete item-a", "delete item-b", "delete item-c"]);
        report::sole(&stack, preview.assert_ok(), "partial-preview")
            .marks(".then(|items|", "output `items` of resource `source`")
            .says("deletions");
        stack.up().assert_ok().assert_changes(&["replace source"]);
    }

    fn a_skipped_map_is_only_a_note(engine) on [mock] {
        for case in ["previews::harmless", "previews::deferred"] {
            let mut stack = open(engine, case);
            assert_eq!(stack.preview().assert_ok().assert_changes(&["create source", "create user"]).text, "");
            let [note] = &report::all(&stack)[..] else { panic!("{:#?}", report::all(&stack)) };
            assert_eq!(note.marks(".map(", UNKNOWN).severity, "note");
        }
    }

    fn a_gap_does_not_excuse_a_real_leak(engine) on [mock] {
        let mut stack = open(engine, "previews::leaking");
        stack.preview().assert_failed();
        let [leak, gap] = &report::all(&stack)[..] else { panic!("{:#?}", report::all(&stack)) };
        assert_eq!([&leak.on("leaked").code, &gap.code], ["never-resolved", "partial-preview"]);
    }

    fn no_callback_sees_a_real_providers_unknown(engine) on [real] {
        let mut stack = open(engine, "previews::random");
        let random = stack.cli().terraform_provider("random");
        stack.config("base", random.base_version).config("version", random.version).config("parameters", random.value);
        stack
            .preview()
            .assert_ok()
            .assert_never_says("a callback saw")
            .assert_says("the unknown password is secret: true");

        assert_eq!(lines(stack.up().assert_ok(), "a callback saw").len(), 5);
        let user = stack.resource("user");
        assert_eq!((&user.inputs["value"], &user.inputs["list"]), (&json!(5), &json!(["a"])));
        assert_eq!(user.inputs["map"]["pet"], user.inputs["text"]);
        assert_eq!(user.inputs["password"]["plaintext"].as_str().map(str::len), Some(20));
        let sources =
            ["value", "text", "list", "map", "password"].map(|key| names(&user.property_dependencies[key]).join(" "));
        assert_eq!(sources, ["number", "pet", "list", "keeper", "password"]);
        stack.preview().assert_ok().assert_changes(&[]);
    }
}
