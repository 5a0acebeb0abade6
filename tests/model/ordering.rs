//! Neither the order of replies, nor other stacks, nor a program's size changes its verdict.

use std::thread;
use std::time::Duration;

use wardian_engine_mock::Delays;
use wardian_harness::{Engine, Stack, on_engines};

use crate::case::{names, open};
use crate::report;

fn shuffled(stack: &mut Stack, seed: u64) -> &mut Stack {
    stack.setup().delays = Delays::Random { seed, longest: Duration::from_millis(5) };
    stack
}

/// New stacks of a case: one on the real CLI, or many on the mock, each with its own order of replies.
fn in_many_orders(engine: Engine, case: &str, check: impl Fn(&mut Stack)) {
    if engine == Engine::Real {
        return check(&mut open(engine, case));
    }
    (0..20).for_each(|seed| check(shuffled(&mut open(engine, case), seed)));
}

#[test]
fn of_fifty_stacks_in_one_process_only_the_one_that_leaks_gets_a_report() {
    let first = open(Engine::Mock, "ordering::network");
    first.sibling("network").config("case", "ordering::network").up().assert_ok();
    let mut stacks: Vec<_> = (0..50).map(|index| first.sibling(&format!("tenant-{index}"))).collect();
    let deploy = |stack: &mut Stack, seed: u64, leaks: bool| {
        stack.config("case", "ordering::tenant").config("variant", if leaks { "leak" } else { "sound" });
        if leaks {
            report::failure(shuffled(stack, seed), "never-resolved").on("leaked");
        } else {
            assert_eq!(shuffled(stack, seed).up().assert_ok().text, "");
        }
        let record = stack.resource("record").outputs;
        assert!(stack.full_name().ends_with(record["value"].as_str().unwrap()) && record["prefix"] == "east");
    };

    stacks.iter_mut().zip(0..).for_each(|(stack, index)| deploy(stack, index, false));
    for (round, leaking) in [(100, None), (200, Some(17))] {
        thread::scope(|scope| {
            for (stack, index) in stacks.iter_mut().zip(0..) {
                scope.spawn(move || deploy(stack, round + index, leaking == Some(index)));
            }
        });
    }
}

on_engines! {
    fn a_child_may_depend_on_its_own_component(engine) {
        in_many_orders(engine, "ordering::own_ancestor", |stack| {
            stack.up().assert_ok();
            let dependencies = ["a", "b", "outsider"].map(|name| names(&stack.resource(name).dependencies).join(" "));
            assert_eq!(dependencies, ["team", "a", "a b"]);
        });
    }

    fn a_stack_transform_is_in_force_for_the_very_next_resource(engine) {
        in_many_orders(engine, "ordering::silent_transform", |stack| {
            stack.up().assert_ok();
            assert_eq!(stack.resource("record").inputs["value"], "transformed");
        });
    }

    fn ten_thousand_resources_in_a_chain_deploy(engine) on [mock] {
        let mut stack = open(engine, "ordering::chain");
        assert_eq!(stack.up().assert_ok().steps.len(), 10_000);
        assert_eq!(stack.outputs()["end"], "passed on");
    }

    fn one_cause_at_the_head_of_a_long_chain_is_one_report(engine) on [mock] {
        let mut stack = open(engine, "ordering::chain");
        report::failure(stack.config("variant", "unset"), "never-resolved").on("link-0").says("9999 resources");
        report::failure(stack.config("variant", "failed"), "callback-failed").says("10000 resources");
        report::failure(stack.config("variant", "loop"), "cycle").on("link-0").says("more steps");
    }

    fn components_nest_a_thousand_deep(engine) on [mock] {
        let mut stack = open(engine, "ordering::nest");
        assert_eq!(stack.up().assert_ok().steps.len(), 1002);
        assert_eq!(names(&stack.resource("outsider").dependencies), ["core"]);
    }
}
