//! Callbacks, tasks, timers, formatting and logs.

use serde_json::json;
use wardian_harness::{on_engines, secret};

use crate::{assert_one_error, case, names};

on_engines! {
    fn callbacks_compute_values_and_carry_dependencies(engine) on [mock, grpc, real] {
        let mut stack = case(engine, "outputs/callbacks");
        stack.up().assert_ok();
        let expected = json!({"list": [30, 12, 42], "none": [], "copies": ["aa", "bb", "cc"], "deferred": 5});
        assert_eq!(stack.outputs(), expected);

        let sum = stack.resource("sum");
        assert_eq!(names(&sum.dependencies), ["number", "text"]);
        let by_input = sum.property_dependencies.iter().map(|(input, urns)| (input.as_str(), names(urns)));
        assert_eq!(Vec::from_iter(by_input), [("text", vec!["text"]), ("value", vec!["number", "text"])]);
        assert_eq!(names(&stack.resource("early").dependencies), ["late"]);
    }

    fn tasks_await_outputs_and_timers_and_keep_secrecy(engine) {
        let mut stack = case(engine, "outputs/tasks");
        stack.preview().assert_ok().assert_says("partial-preview").assert_changes(&["create gen"]);
        stack.up().assert_ok();
        let expected = json!({"secrecy": [true, "[secret]"], "spawned": secret(12), "order": ["waiting", "woke"]});
        assert_eq!(stack.outputs(), expected);
        let (kept, after) = (stack.resource("kept"), stack.resource("after-task"));
        assert_eq!((&kept.inputs["value"], names(&kept.dependencies)), (&secret(12), vec!["gen"]));
        assert_eq!((&after.inputs["value"], names(&after.dependencies)), (&json!(14), vec!["gen", "in-task"]));
    }

    fn a_recovered_failure_does_not_fail_the_run(engine) {
        let mut stack = case(engine, "outputs/recover");
        stack.up().assert_ok().assert_never_says("error");
        let expected = json!({"callback": "invalid digit found in string", "invoke": true, "untouched": 1});
        assert_eq!(stack.outputs(), expected);
    }

    fn interpolate_takes_what_format_takes(engine) on [mock] {
        let mut stack = case(engine, "outputs/interpolate");
        stack.up().assert_ok();
        let expected = json!([
            "nothing",
            "",
            "db:255/plain",
            "255db255",
            "db=256",
            "db:255 plain db",
            "0x00ff|  db|\"db\"|0.13|***2***",
            "{db}\t\"é\\255",
            r#"{"host": "\db"}"#,
            " plain    db",
            "<db>",
        ]);
        assert_eq!(stack.outputs()["texts"], expected);
    }

    fn a_callback_that_nothing_uses_runs_before_the_end_and_can_fail_the_run(engine) {
        case(engine, "outputs/late").up().assert_ok().assert_says("the callback got slow-id");
        let words = ["the callback got slow-id", "[callback-failed]", "too late", "src/outputs.rs"];
        assert_one_error(&case(engine, "outputs/late-error").up(), &words);
    }

    fn logs_and_printed_text_reach_the_user(engine) on [mock, grpc, real] {
        let mut stack = case(engine, "outputs/logs");
        let outcome = stack.up();
        outcome.assert_ok().assert_never_says("only for debugging");
        for line in ["plain news", "warning: mind the gap", "to stdout: 100% {é}", "to stderr", "no newline"] {
            assert_eq!(outcome.text.lines().filter(|printed| *printed == line).count(), 1, "{line}:\n{outcome}");
        }
        assert_eq!(outcome.text_by_urn[&stack.resource("subject").urn], "warning: about the subject\n");
    }
}
