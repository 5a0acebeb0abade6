//! Resource hooks and error hooks.

use wardian_harness::{Engine, Flags, Outcome, Stack, name_of, on_engines};

use crate::case::{lines, open};
use crate::report;

fn misbehaving(engine: Engine, variant: &str, flags: Flags) -> (Stack, Outcome) {
    let mut stack = open(engine, "hooks::misbehaving");
    let outcome = stack.config("variant", variant).up_with(flags);
    outcome.assert_failed().assert_never_says("[cancelled]");
    (stack, outcome)
}

/// What was displayed under the resource of this name.
fn shown_under<'a>(outcome: &'a Outcome, name: &str) -> &'a str {
    outcome.text_by_urn.iter().find(|(urn, _)| name_of(urn) == name).map_or("", |(_, text)| text)
}

on_engines! {
    fn each_hook_runs_at_its_moment_with_its_step(engine) {
        let mut stack = open(engine, "hooks::lifecycle");
        assert_eq!(lines(stack.preview().assert_ok(), "hook"), ["hook previewed on watched"]);
        // The numbers are `value` in the old inputs, the old outputs, the new inputs and the new outputs.
        assert_eq!(
            lines(stack.up().assert_ok(), "hook"),
            [
                "hook previewed on watched",
                r#"hook bc on watched "" [0, 0, 1, 0]"#,
                r#"hook ac on watched "watched-id" [0, 0, 1, 1]"#,
                "hook finished on group",
            ]
        );
        assert_eq!(
            lines(stack.config("stage", 2).up().assert_ok(), "hook"),
            [r#"hook bu on watched "watched-id" [1, 1, 2, 0]"#, r#"hook au on watched "watched-id" [1, 1, 2, 2]"#,]
        );
        assert_eq!(
            lines(stack.destroy().assert_ok(), "hook"),
            [r#"hook bd on watched "watched-id" [2, 2, 0, 0]"#, r#"hook ad on watched "watched-id" [2, 2, 0, 0]"#,]
        );
        assert_eq!((stack.resources(), report::all(&stack)), (vec![], vec![]));
    }

    fn a_delete_hook_outlives_its_resource_and_can_save_it(engine) {
        let mut stack = open(engine, "hooks::leaving");
        stack.up().assert_ok();
        stack.config("stage", 2);

        let refused = stack.config("variant", "error").up();
        report::sole(&stack, &refused, "hook-failed").on("guest").at("it is still in use");
        let panicked = stack.config("variant", "panic").up();
        report::sole(&stack, &panicked, "panic").on("guest").at("the pager is off");
        assert_eq!(stack.names(), ["guest", "pager"]);

        stack
            .unset("variant")
            .up()
            .assert_ok()
            .assert_says("telling ops about guest")
            .assert_changes(&["delete guest"]);
    }

    fn a_delete_hook_has_its_needs_in_a_destroy(engine) {
        let mut stack = open(engine, "hooks::leaving");
        stack.up().assert_ok();
        stack.destroy().assert_ok().assert_says("telling ops about guest");
        assert_eq!(stack.resources(), []);
    }

    fn ignored_errors_are_warnings(engine) {
        let mut stack = open(engine, "hooks::lenient");
        let outcome = stack.up();
        outcome.assert_ok().assert_changes(&["create checked", "create user"]).assert_never_says("error:");
        assert_eq!(outcome.text.matches("the check did not pass").count(), 2, "{outcome}");
    }

    fn an_error_hook_retries_until_the_step_works(engine) {
        let mut stack = open(engine, "hooks::retrying");
        stack.up().assert_ok().assert_says("create of flaky failed 1 times").assert_says("of flaky failed 2 times");
        assert_eq!(stack.resource("user").inputs["value"], "flaky");
        assert_eq!(report::all(&stack), []);
    }

    fn an_error_hook_that_gives_up_or_fails_fails_the_run(engine) {
        let mut stack = open(engine, "hooks::retrying");
        let outcome = stack.config("variant", "never").up_with(Flags::continue_on_error());
        outcome.assert_says("failed 1 times").assert_never_says("failed 2 times");
        report::sole(&stack, &outcome, "registration-failed").on("flaky").says("`user`");

        let mut stack = open(engine, "hooks::retrying");
        let outcome = stack.config("variant", "error").up_with(Flags::continue_on_error());
        report::sole(&stack, &outcome, "hook-failed").on("flaky").at("cannot decide");
    }

    fn an_error_before_a_step_prevents_it(engine) {
        for flags in [Flags::default(), Flags::continue_on_error()] {
            let (stack, outcome) = misbehaving(engine, "before", flags);
            report::sole(&stack, &outcome, "hook-failed").on("victim").at("the check did not pass").says("`check`");
            assert_eq!(stack.resources(), []);
        }
    }

    fn an_error_after_a_step_fails_the_run_and_keeps_the_resource(engine) {
        let (stack, outcome) = misbehaving(engine, "after", Flags::default());
        report::sole(&stack, &outcome, "hook-failed").on("victim").at("the check did not pass");
        assert_eq!(stack.resource("victim").id, "victim-id");
    }

    fn a_panic_in_a_hook_is_an_error_on_its_resource(engine) {
        for flags in [Flags::default(), Flags::continue_on_error()] {
            let (stack, outcome) = misbehaving(engine, "panic", flags);
            assert!(shown_under(&outcome, "victim").contains("the check blew up"), "{outcome}");
            report::sole(&stack, &outcome, "panic").on("victim").at("the check blew up");
        }
    }

    fn a_hook_cannot_declare_invoke_or_wait_for_the_engine(engine) {
        for (variant, code) in
            [("declare", "echo(\"extra\""), ("invoke", "lookup(\"x\")"), ("await-own", "own.clone()")]
        {
            let (stack, outcome) = misbehaving(engine, variant, Flags::continue_on_error());
            report::sole(&stack, &outcome, "hook-failed").on("victim").at(code).says("needs");
            assert!(!stack.names().contains(&"extra".to_owned()));
        }
    }

    fn two_hooks_cannot_share_a_name(engine) {
        report::failure(&mut open(engine, "hooks::twins"), "invalid")
            .at("let other = announcer")
            .marks("let one = announcer", "first")
            .says("`twin`");
    }

    fn a_half_created_stack_can_be_destroyed_as_its_report_says(engine) {
        let mut stack = open(engine, "hooks::half_created");
        stack.up().assert_failed();
        assert_eq!(stack.names(), ["first"]);

        let refused = stack.destroy();
        report::sole(&stack, &refused, "incomplete")
            .at("value(&broken).then(")
            .says("destroy")
            .says("WARDIAN_ALLOW_INCOMPLETE=true");
        assert_eq!(stack.names(), ["first"]);

        if engine == Engine::Real {
            stack.cli().env("WARDIAN_ALLOW_INCOMPLETE", "true");
        } else {
            stack.option("allow-incomplete", true);
        }
        stack.destroy().assert_ok().assert_says("hook farewell on first");
        assert_eq!(stack.resources(), []);
    }

    fn a_step_under_way_keeps_its_hook_when_another_fails(engine) on [real] {
        let mut stack = open(engine, "hooks::sibling");
        stack.up().assert_failed().assert_says("hook created on database").assert_never_says("after hook");
        assert_eq!(stack.names(), ["database", "delay"]);
    }

    fn a_hook_sees_options_and_secrets_that_the_program_has_not(engine) {
        open(engine, "hooks::curious").up().assert_ok().assert_says("saw [secret], secret: true, retained: Some(true)");
    }
}
