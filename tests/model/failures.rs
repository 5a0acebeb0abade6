//! A program that fails or dies gets one report, at its own line.

use serde_json::json;
use wardian_engine_mock::{Effect, Fault};
use wardian_harness::{Engine, Flags, on_engines};
use wardian_proto::StatusCode;

use crate::case::open;
use crate::report::{self, Report};

fn failed(engine: Engine, case: &str, code: &str) -> Report {
    report::failure(&mut open(engine, &format!("failures::{case}")), code)
}

on_engines! {
    fn an_unavailable_read_is_one_error_that_counts_its_users(engine) on [mock, grpc] {
        let mut stack = open(engine, "failures::unreadable_stack");
        let fault = Fault::named("organization/model/network", Effect::Refused(StatusCode::Unavailable));
        stack.setup().faults.push(fault);
        report::failure(&mut stack, "registration-failed")
            .on("organization/model/network")
            .at("StackReference::new")
            .says("UNAVAILABLE")
            .says("100 resources");
    }

    fn a_reference_to_no_stack_is_one_error_that_counts_its_users(engine) {
        let mut stack = open(engine, "failures::unreadable_stack");
        let outcome = stack.up_with(Flags::continue_on_error());
        report::sole(&stack, &outcome, "registration-failed").at("StackReference::new").says("100 resources");
    }

    fn a_failed_callback_names_what_it_skipped(engine) {
        failed(engine, "callback", "callback-failed")
            .at("text.parse().context(")
            .marks(".try_map(", "callback")
            .says("the port is no number: invalid digit")
            .says("2 resources (`a` and `b`)");
    }

    fn an_error_that_nobody_looks_at_still_fails_the_run(engine) on [mock] {
        failed(engine, "task", "program-failed").at("nobody awaits this");
        failed(engine, "logged", "program-failed").at("log::error(");
        failed(engine, "swallowed", "program-failed").at("half of the site is missing");
    }

    fn a_failed_invoke_quotes_its_provider(engine) {
        failed(engine, "invoke", "invoke-failed").at("test:index:fail").says("failed on purpose").says("`user`");
        failed(engine, "rejected_invoke", "invoke-failed").at("test:index:reject").says("`value`: rejected on purpose");
    }

    fn a_mistake_is_caught_before_the_engine_sees_it(engine) on [mock] {
        failed(engine, "twice", "invalid").on("twin").at("echo(\"twin\", 2)").marks("echo(\"twin\", 1)", "here");
        failed(engine, "mistyped", "invalid").at("output::<u16>").says("output `value` of resource `source`");
        failed(engine, "declared_in_map", "invalid").at("echo(\"hidden\"").says("`then`");
    }

    fn a_panic_has_its_text_its_line_and_its_task(engine) {
        failed(engine, "panicking", "panic").at(".expect(\"a port\")").marks("source.map(", "callback").says("a port");
    }

    fn a_panic_in_a_library_is_traced_to_the_programs_line(engine) on [mock] {
        failed(engine, "out_of_bounds", "panic").at("with_capacity(").says("capacity overflow");
    }

    fn an_abort_is_a_trap_at_its_line(engine) {
        failed(engine, "aborting", "trap").at("process::abort()");
    }

    fn a_stack_overflow_is_a_limit_at_the_recursion(engine) {
        failed(engine, "overflowing", "limit").at("depth(").says("overflowed its stack");
    }

    fn an_exit_with_status_zero_is_a_failure(engine) {
        failed(engine, "exiting", "exit").at("process::exit(0)").says("exit(0)");
    }

    fn too_much_memory_is_a_limit(engine) on [mock] {
        let mut stack = open(engine, "failures::greedy");
        report::failure(stack.option("limits", json!({"memory": "64MiB"})), "limit").at("vec![").says("memory");
    }

    fn secrets_are_masked_in_output_logs_and_reports(engine) {
        let mut stack = open(engine, "failures::indiscreet");
        stack.secret("token", "tr0ub4dor");
        for (variant, code) in [("panic", "panic"), ("error", "callback-failed")] {
            let outcome = stack.config("variant", variant).up();
            report::sole(&stack, &outcome, code).says("withheld");
            outcome
                .assert_says("printed [secret] in two")
                .assert_says("complained of [secret]")
                .assert_says("logged [secret]");
            for secret in ["tr0ub4dor", "vault-p", "assword in two"] {
                outcome.assert_never_says(secret);
                assert!(["json", "dot", "mmd"].iter().all(|it| !report::file(&stack, it).contains(secret)));
            }
        }
    }

    fn a_secret_in_a_resources_name_is_masked_in_the_graph(engine) on [mock] {
        let mut stack = open(engine, "failures::secretly_named");
        stack.up().assert_failed().assert_says("resource `[secret]`").assert_never_says("vault-password");
        for text in ["json", "dot", "mmd"].map(|extension| report::file(&stack, extension)) {
            assert!(text.contains("secret") && !text.contains("vault-password"), "{text}");
        }
    }
}
