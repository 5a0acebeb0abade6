//! Shows that a `Stack` behaves alike on all three engines, with guests assembled from text.

#[path = "../../host/sandbox/tests/sandbox/guest.rs"]
mod guest;

use wardian_engine_mock::{Effect, Fault};
use wardian_harness::{Stack, on_engines};

/// Registers one resource, named `Echo`.
const REGISTER: &str = "(call $register)";
/// Prints `hunter2`.
const PRINT: &str = "(call $print)";

fn run_next(stack: &mut Stack, body: &str) {
    let component = guest::write(stack.folder(), body);
    stack.option("binary", component.to_str());
}

on_engines! {
    fn a_stack_keeps_its_state_between_deployments(engine) on [mock, grpc, real] {
        let mut stack = Stack::new(engine, "smoke.wasm");
        stack.secret("password", "hunter2").config("size", 3).config("tags", serde_json::json!({"a": [1]}));
        run_next(&mut stack, &format!("{REGISTER} {PRINT}"));
        stack.preview().assert_ok().assert_changes(&["create Echo"]);
        assert_eq!(stack.resources(), []);
        stack.up().assert_ok().assert_changes(&["create Echo"]).assert_says("[secret]").assert_never_says("hunter2");

        run_next(&mut stack, "unreachable");
        stack.up().assert_failed().assert_says("error: ").assert_never_says("<{%").assert_changes(&[]);
        stack.option("binary", "missing.wasm").up().assert_failed().assert_says("missing.wasm");
        assert_eq!(stack.names(), ["Echo"]);

        run_next(&mut stack, REGISTER);
        stack.destroy().assert_ok().assert_changes(&["delete Echo"]);
        assert_eq!(stack.resources(), []);
    }

    fn a_program_is_cancelled_when_the_mock_gives_up(engine) on [mock, grpc] {
        let mut stack = Stack::new(engine, "smoke.wasm");
        run_next(&mut stack, REGISTER);
        stack.setup().faults.push(Fault::named("Echo", Effect::StepFails));
        stack.up().assert_failed().assert_says("told to fail");
        assert!(stack.deployment().gave_up && !stack.deployment().signalled);
    }

    fn an_interrupt_comes_during_a_step(engine) on [mock, grpc] {
        let mut stack = Stack::new(engine, "smoke.wasm");
        run_next(&mut stack, REGISTER);
        stack.up_interrupted("Echo").assert_failed().assert_says("cancel").assert_changes(&["create Echo"]);
        assert!(!stack.deployment().delete_phase_ran);
    }
}
