//! On the real CLI, a stack that Node.js made moves into the sandbox and back with no changes.

use std::fs;

use serde_json::json;
use wardian_control::{Packages, RealStack, Runtime};

use crate::stack_program;

fn the_estate_moves(packages: Packages) {
    let mut stack = RealStack::new(stack_program("estate.ts", packages), Runtime::Native);
    stack.cli.config("region", "north").secret("password", "pw-19c7e4b2a8").env("SHARD_SIZE", "large");
    stack.cli.up().assert_ok();
    assert_eq!(stack.names().len(), 12, "{:?}", stack.names());
    assert_eq!(stack.cli.outputs()["leaseId"], "lease-in-north");

    let proposal = stack.adopt();
    assert!(proposal.contains("dynamic-providers"), "{proposal}");
    stack.project.case.grant("dynamic-providers", "*").grant("env", "SHARD_SIZE");
    stack.under(Runtime::Sandbox);
    stack.assert_up_changes_nothing();

    // What the sandbox has changed is also what Node.js would have made.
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
    let stack = RealStack::new(stack_program("certificates.ts", Packages::Current), Runtime::Native);
    let cli = &stack.cli;
    stack.generate_sdks(&["random", "tls"]);
    let manifest = cli.folder().join("Pulumi.yaml");
    let original = "name: project\n# The team's own note.\nruntime: nodejs\n";
    fs::write(&manifest, original).unwrap();
    cli.up().assert_ok().assert_changes(&["create admin", "create authority", "create authority", "create host"]);

    stack.adopt();
    assert_eq!(fs::read_to_string(&manifest).unwrap(), original.replace("nodejs", "wasm"));
    stack.assert_up_changes_nothing();

    fs::write(&manifest, original).unwrap();
    stack.assert_up_changes_nothing();
}
