//! A run that can never finish ends at once, with one report for each cause.

use wardian_harness::{Engine, on_engines};

use crate::case::open;
use crate::report::{self, Report};

fn stalled(engine: Engine, case: &str, code: &str) -> Report {
    report::failure(&mut open(engine, &format!("stalls::{case}")), code)
}

on_engines! {
    fn a_cycle_through_inputs_names_its_properties(engine) {
        stalled(engine, "input_cycle", "cycle")
            .on("a")
            .at("echo(\"a\"")
            .marks("echo(\"a\"", "input `peer` waits for ID of resource `b`")
            .marks("echo(\"b\"", "input `value` waits for output `value` of resource `a`")
            .says("`bystander`");
    }

    fn a_cycle_through_a_parent_is_labelled(engine) {
        stalled(engine, "parent_cycle", "cycle")
            .on("elder")
            .marks("echo(\"elder\"", "input `value`")
            .marks("echo(\"child\"", "parent");
    }

    fn a_cycle_through_a_provider_is_labelled(engine) {
        stalled(engine, "provider_cycle", "cycle")
            .on("cloud")
            .marks("provider(\"cloud\"", "input `prefix`")
            .marks("echo(\"token\"", "`provider`");
    }

    fn a_cycle_through_depends_on_is_labelled(engine) {
        stalled(engine, "dependency_cycle", "cycle")
            .on("a")
            .marks("echo(\"a\"", "`dependsOn`")
            .marks("echo(\"b\"", "`dependsOn`");
    }

    fn a_cycle_through_a_component_names_its_member(engine) {
        stalled(engine, "member_cycle", "cycle")
            .on("member")
            .marks("echo(\"member\"", "resource `outsider`")
            .marks("echo(\"outsider\"", "`dependsOn`");
    }

    fn a_value_that_is_never_set_gets_one_report_however_much_it_blocks(engine) {
        stalled(engine, "never_set", "never-resolved")
            .on("www")
            .marks("echo(\"www\"", "input `value`")
            .marks("::deferred()", "never set")
            .says("56 resources");
    }

    fn a_value_that_nothing_waits_for_is_no_leak(engine) on [mock] {
        let mut stack = open(engine, "stalls::never_needed");
        stack.up().assert_ok().assert_changes(&["create www"]);
        assert_eq!(report::all(&stack), []);
    }

    fn a_failure_before_a_value_is_set_is_the_report(engine) {
        stalled(engine, "failed_before_set", "program-failed").at("require::<String>").says("address").says("`www`");
    }

    fn a_setter_in_a_task_that_waits_for_its_value_is_found(engine) {
        stalled(engine, "held_setter", "never-resolved")
            .on("www")
            .marks("::deferred()", "never set")
            .says("held by a `map` callback");
    }

    fn a_setter_in_a_stuck_task_is_not_a_second_cause(engine) {
        stalled(engine, "setter_behind_a_foreign_future", "foreign-future").at("spawn(").says("`www`");
    }

    fn a_channel_whose_sender_is_stuck_is_not_a_second_cause(engine) {
        stalled(engine, "held_sender", "never-resolved").on("www").marks("::deferred()", "never set");
    }

    fn a_foreign_future_is_reported_where_its_task_was_spawned(engine) {
        stalled(engine, "foreign_future", "foreign-future").at("spawn(").says("`www`");
    }

    fn a_sleep_that_never_ends_is_a_stall(engine) {
        stalled(engine, "endless_sleep", "foreign-future").at("spawn(");
        stalled(engine, "blocking_sleep", "foreign-future").at("thread::sleep(");
    }

    fn a_builder_that_is_dropped_or_forgotten_is_abandoned(engine) {
        stalled(engine, "dropped_builder", "abandoned").on("dropped").at("drop(echo(");
        stalled(engine, "forgotten_builder", "abandoned").on("forgotten").at("forget(echo(");
    }

    fn a_builder_in_a_stuck_task_is_not_abandoned(engine) on [mock] {
        stalled(engine, "held_builder", "never-resolved").at("address.await");
    }

    fn two_causes_get_two_reports(engine) on [mock] {
        let mut stack = open(engine, "stalls::two_causes");
        stack.up().assert_failed();
        let [unset, cycle] = &report::all(&stack)[..] else { panic!("{:#?}", report::all(&stack)) };
        assert_eq!([&unset.on("www").code, &cycle.on("selfish").code], ["never-resolved", "cycle"]);
    }
}
