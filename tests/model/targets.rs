//! `--target`, `--exclude` and `--continue-on-error`, and a failed step without that.

use serde_json::json;
use wardian_harness::{Engine, Flags, on_engines};

use crate::case::open;
use crate::report;

on_engines! {
    fn a_then_that_a_flag_skips_fails_the_update_unless_that_is_allowed(engine) {
        let mut stack = open(engine, "targets::partial");
        stack.up().assert_ok();
        stack.config("stage", 2).config("variant", "then");
        for flags in [Flags::targets(&["chosen"]), Flags::excludes(&["source"])] {
            let outcome = stack.up_with(flags);
            report::sole(&stack, outcome.assert_failed(), "incomplete")
                .marks("source.then(", "output `value` of resource `source`")
                .says("allow-incomplete");
            assert_eq!(stack.names(), ["chosen", "item"]);
        }

        let allowed = stack.option("allow-incomplete", true).up_with(Flags::excludes(&["source"]));
        report::sole(&stack, allowed.assert_ok().assert_changes(&["delete item"]), "incomplete").at("source.then(");
    }

    fn a_map_that_a_flag_skips_is_harmless(engine) {
        let mut stack = open(engine, "targets::partial");
        stack.up().assert_ok();
        let outcome = stack.config("stage", 2).up_with(Flags::targets(&["chosen"]));
        outcome.assert_ok().assert_changes(&["update chosen"]).assert_never_says("warning: [");
    }

    fn work_that_does_not_depend_on_a_failed_step_finishes(engine) {
        let mut stack = open(engine, "targets::branches");
        stack.up().assert_ok();
        let outcome = stack.config("stage", 2).up_with(Flags::continue_on_error());
        outcome.assert_changes(&["update delay", "update independent"]).assert_says("failed on purpose");
        report::sole(&stack, &outcome, "registration-failed")
            .on("broken")
            .at("failing(\"broken\")")
            .says("`dependant`");
        assert_eq!(stack.names(), ["delay", "dependant", "independent", "obsolete", "sound"]);
        // An output that the engine failed is sent as unknown, which replaces its old value.
        assert_eq!(stack.outputs()["stage"], 2);
        assert_ne!(stack.outputs()["checked"], "sound");
    }

    fn an_output_that_the_program_failed_keeps_its_old_value(engine) {
        let mut stack = open(engine, "targets::branches");
        stack.up().assert_ok();
        report::failure(stack.config("stage", 3), "callback-failed").at("will not do").says("`dependant`");
        assert_eq!(stack.outputs(), json!({"checked": "sound", "stage": 3}));
        assert_eq!(
            [&stack.resource("dependant").inputs["stage"], &stack.resource("independent").inputs["stage"]],
            [1, 3]
        );
    }

    fn a_failed_step_that_stops_the_engine_is_no_leak(engine) on [mock, grpc, real] {
        for refuses_after_giving_up in [false, true] {
            let mut stack = open(engine, "targets::branches");
            if engine != Engine::Real {
                stack.setup().refuses_after_giving_up = refuses_after_giving_up;
            }
            let outcome = stack.config("stage", 2).up();
            outcome.assert_failed().assert_says("failed on purpose");
            for code in ["[never-resolved]", "[foreign-future]", "[stalled]"] {
                outcome.assert_never_says(code);
            }
            // The engine does not say why it stops, so one report may still tell what was under way.
            assert!(outcome.text.matches("error: [").count() <= 1, "{outcome}");
        }
    }

    fn a_providers_failure_is_one_error_with_the_line_of_its_resource(engine) on [real] {
        let outcome = open(engine, "targets::crowded").up();
        outcome.assert_failed().assert_never_says("error: [");
        let (_, text) = outcome.text_by_urn.iter().find(|(urn, _)| urn.ends_with("::broken")).unwrap();
        assert!(text.contains("failed on purpose") && text.contains("src/targets.rs:"), "{outcome}");
        assert!(outcome.text.matches("stopped without finishing").count() <= 3, "{outcome}");
    }

    fn recover_clears_a_failure(engine) {
        for variant in ["callback", "invoke"] {
            let mut stack = open(engine, "targets::recovering");
            stack.config("variant", variant).up().assert_ok().assert_never_says("error: [");
            assert_eq!(stack.resource("user").inputs["value"], "fallback");
        }
    }

    fn recover_goes_on_past_a_failed_step_which_the_engine_still_counts(engine) {
        let mut stack = open(engine, "targets::recovering");
        let outcome = stack.config("variant", "step").up_with(Flags::continue_on_error());
        outcome.assert_failed().assert_says("failed on purpose").assert_changes(&["create user"]);
        assert_eq!(stack.resource("user").inputs["value"], "fallback");
    }

    fn a_failed_member_holds_back_what_depends_on_its_component(engine) {
        let mut stack = open(engine, "targets::team");
        let outcome = stack.up_with(Flags::continue_on_error());
        report::sole(&stack, &outcome, "registration-failed").on("broken").says("`outsider`");
        assert_eq!(stack.names(), ["sound", "team"]);
    }

    fn an_unknown_option_is_a_warning_in_a_preview_and_an_error_in_an_update(engine) {
        let mut stack = open(engine, "targets::unknown_option");
        stack.preview().assert_ok().assert_says("without `retainOnDelete`");
        let outcome = stack.up_with(Flags::excludes(&["source"]));
        report::sole(&stack, &outcome, "invalid").on("user").says("`retainOnDelete` is unknown");
        stack.up().assert_ok();
        assert!(stack.resource("user").retain_on_delete);
    }
}
