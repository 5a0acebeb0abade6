//! On the real CLI, a stack that CPython made moves into the sandbox and back with no changes.

use std::fs;

use serde_json::json;
use wardian_control::{Packages, RealStack, Runtime};

use crate::{in_suite, stack_program};

fn the_estate_moves(packages: Packages) {
    let project = stack_program("estate.py", packages);
    project.write("leases.py", &fs::read_to_string(in_suite("stacks/leases.py")).unwrap());
    let mut stack = RealStack::new(project, Runtime::Native);
    stack.cli.config("region", "north").secret("password", "pw-19c7e4b2a8").env("SHARD_SIZE", "large");
    stack.cli.up().assert_ok();
    assert_eq!(stack.names().len(), 12, "{:?}", stack.names());
    assert_eq!(stack.cli.outputs()["lease"], "lease-in-north");

    let proposal = stack.adopt();
    assert!(proposal.contains("dynamic-providers: [python]"), "{proposal}");
    stack.project.case.grant("dynamic-providers", "python").grant("env", "SHARD_SIZE");
    stack.under(Runtime::Sandbox);
    stack.assert_up_changes_nothing();

    // What the sandbox has changed is also what CPython would have made.
    stack.cli.config("region", "south").up().assert_ok();
    let site = stack.cli.resources().into_iter().find(|resource| resource.name == "site").unwrap();
    assert_eq!(site.inputs["value"][1], json!("south"));
    stack.under(Runtime::Native);
    stack.assert_up_changes_nothing();
}

#[test]
fn a_stack_moves_with_the_current_sdk() {
    the_estate_moves(Packages::Current);
}

#[test]
fn a_stack_moves_with_the_oldest_sdk() {
    the_estate_moves(Packages::Oldest);
}

#[test]
fn a_stack_of_real_providers_moves_by_one_line() {
    let stack = RealStack::new(stack_program("certificates.py", Packages::Current), Runtime::Native);
    let cli = &stack.cli;
    stack.generate_sdks(&["random", "tls"]);
    let manifest = cli.folder().join("Pulumi.yaml");
    let original = fs::read_to_string(&manifest).unwrap();
    cli.up().assert_ok().assert_changes(&["create admin", "create authority", "create authority", "create host"]);

    stack.adopt();
    assert_eq!(fs::read_to_string(&manifest).unwrap(), original.replace("name: python", "name: wasm"));
    stack.assert_up_changes_nothing();

    fs::write(&manifest, original).unwrap();
    stack.assert_up_changes_nothing();
}

/// The engine runs the provider in the project's own interpreter, which cannot run the sandbox's bytecode.
#[test]
fn a_provider_that_is_pickled_by_value_runs_in_each_python() {
    for packages in Packages::ALL {
        let mut project = stack_program("inline-provider.py", packages);
        project.case.grant("dynamic-providers", "python");
        let stack = RealStack::new(project, Runtime::Sandbox);
        stack.cli.up().assert_ok();
        assert!(stack.cli.outputs()["ticket"].as_str().unwrap().starts_with("ticket-ops-"), "{packages:?}");
        stack.assert_up_changes_nothing();
    }
}
