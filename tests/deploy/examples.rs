//! `examples/hello` and `examples/scale`.

use serde_json::json;
use wardian_harness::{Cli, Engine, Stack, on_engines, secret};

use crate::{assert_one_error, fetch_dependencies, names};

const HELLO: [&str; 3] = ["create front-door", "create front-door-audience", "create front-door-token"];

on_engines! {
    fn hello_greets_whoever_is_configured(engine) on [mock, grpc, real] {
        let mut stack = Stack::of(engine, "examples/hello");
        stack.config("name", "Åda").secret("token", "open-sesame");
        stack.up().assert_ok().assert_changes(&HELLO).assert_never_says("open-sesame");
        let expected = json!({"greeting": "Hello, Åda!", "length": 11, "authorization": secret("Bearer open-sesame")});
        assert_eq!(stack.outputs(), expected);
        stack.config("name", "Grace").up().assert_ok().assert_changes(&["update front-door-audience"]);
        assert_eq!(stack.resource("front-door").outputs, json!({"greeting": "Hello, Grace!"}));
    }

    fn scale_puts_resources_side_by_side(engine) {
        let (stack, count) = scale(engine, "flat");
        let last = json!({"index": count - 1, "name": format!("item-{}", count - 1), "tags": {"a": "1", "b": "2"}});
        assert_eq!(stack.outputs(), json!({"last": last}));
        assert!(stack.resources().iter().all(|resource| resource.dependencies.is_empty()));
    }

    fn scale_puts_resources_in_a_chain(engine) {
        let (stack, _) = scale(engine, "chain");
        assert_eq!(stack.outputs(), json!({"last": {"index": 0, "name": "item-0", "tags": {"a": "1", "b": "2"}}}));
        for resource in stack.resources() {
            let index: usize = resource.name.strip_prefix("item-").unwrap().parse().unwrap();
            let previous = index.checked_sub(1).map(|previous| format!("item-{previous}"));
            assert_eq!(names(&resource.dependencies), previous.as_slice());
        }
    }

    fn scale_names_its_shapes(engine) on [mock] {
        let outcome = Stack::of(engine, "examples/scale").config("shape", "ring").up();
        assert_one_error(&outcome, &["`scale:shape` is `ring`", "`flat`, `chain` or `stall`"]);
    }

    fn scale_stalls_a_whole_chain(engine) on [mock] {
        let outcome = Stack::of(engine, "examples/scale").config("shape", "stall").config("count", 50).up();
        assert_one_error(&outcome, &["[never-resolved] resource `item-0`", "49 resources"]);
    }
}

fn scale(engine: Engine, shape: &str) -> (Stack, usize) {
    // The real engine writes its whole state at every step.
    let count = if engine == Engine::Real { 12 } else { 10_000 };
    let mut stack = Stack::of(engine, "examples/scale");
    stack.config("count", count).config("shape", shape).up().assert_ok();
    assert_eq!(stack.resources().len(), count);
    (stack, count)
}

#[test]
fn hello_goes_through_every_command_from_its_source() {
    fetch_dependencies();
    let cli = Cli::for_project("examples/hello");
    cli.run(["install"]).assert_ok();
    cli.preview().assert_ok().assert_changes(&HELLO);
    cli.run(["up", "--yes"]).assert_ok();
    assert_eq!(cli.run(["stack", "output", "greeting"]).assert_ok().stdout, "Hello, world!\n");
    assert!(!cli.checkpoint().contains("change me"));

    let about = cli.run(["about", "--json"]).assert_ok();
    let about: serde_json::Value = serde_json::from_str(&about.stdout).unwrap();
    assert_eq!(about["runtime"]["language"], "wasm", "{about:#}");
    assert!(about["dependencies"].as_array().unwrap().iter().any(|it| it["name"] == "wardian"), "{about:#}");

    cli.run(["refresh", "--yes", "--skip-preview", "--expect-no-changes"]).assert_ok();
    cli.run(["refresh", "--yes", "--skip-preview", "--expect-no-changes", "--run-program"]).assert_ok();
    assert_eq!(cli.resources().len(), 3);
    cli.run(["destroy", "--yes"]).assert_ok();
    assert_eq!(cli.resources(), []);
}

#[test]
fn a_built_component_needs_no_rust() {
    let mut stack = Stack::of(Engine::Real, "examples/hello");
    let cli = stack.cli().without_rust();
    cli.run(["install"]).assert_ok();
    cli.up().assert_ok().assert_changes(&HELLO).assert_never_says("cargo");
    let about = cli.run(["about"]).assert_ok();
    assert!(!about.text().contains("Failed to get information about the project"), "{about}");
}
