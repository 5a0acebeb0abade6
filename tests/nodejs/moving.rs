//! On the real CLI, a stack that Node.js made moves into the sandbox and back with no changes.

use std::fs;

use serde_json::json;
use wardian_harness::{Cli, Running, Tools};
use wardian_nodejs_tests::{Packages, RealStack, Runtime};

use crate::stack_program;

/// Runs `wardian adopt`, and gives what it printed.
fn adopt(cli: &Cli) -> String {
    Running::start(cli.command(Tools::wardian()).arg("adopt")).finish().assert_ok().text()
}

/// `--expect-no-changes` looks only at the steps, so this compares the state too.
#[track_caller]
fn assert_up_changes_nothing(cli: &Cli) {
    let before = cli.stored();
    let finished = cli.run(["up", "--yes", "--expect-no-changes"]).assert_ok();
    assert!(!finished.text().contains("warning: ["), "{finished}");
    assert_eq!(cli.stored(), before);
}

fn the_estate_moves(packages: Packages) {
    let mut stack = RealStack::new(stack_program("estate.ts", packages), Runtime::Node);
    stack.cli.config("region", "north").secret("password", "pw-19c7e4b2a8").env("SHARD_SIZE", "large");
    stack.cli.up().assert_ok();
    assert_eq!(stack.names().len(), 12, "{:?}", stack.names());
    assert_eq!(stack.cli.outputs()["leaseId"], "lease-in-north");

    let proposal = adopt(&stack.cli);
    assert!(proposal.contains("dynamic-providers"), "{proposal}");
    stack.project.case.grant("dynamic-providers", "*").grant("env", "SHARD_SIZE");
    assert_up_changes_nothing(stack.under(Runtime::Sandbox));

    // What the sandbox has changed is also what Node.js would have made.
    stack.cli.config("region", "south").up().assert_ok();
    let site = stack.cli.resources().into_iter().find(|resource| resource.name == "site").unwrap();
    assert_eq!(site.inputs["value"][1], json!("south"));
    assert_up_changes_nothing(stack.under(Runtime::Node));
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
    let stack = RealStack::new(stack_program("certificates.ts", Packages::Current), Runtime::Node);
    let cli = &stack.cli;
    for name in ["random", "tls"] {
        let package = cli.terraform_provider(name);
        let source = format!("{}@{}", package.base_name, package.base_version);
        let out = format!("sdks/{name}");
        let binary = package.binary.to_str().unwrap();
        cli.run(["package", "gen-sdk", "--language", "nodejs", "--out", &out, &source, binary]).assert_ok();
    }
    let manifest = cli.folder().join("Pulumi.yaml");
    let original = "name: project\n# The team's own note.\nruntime: nodejs\n";
    fs::write(&manifest, original).unwrap();
    cli.up().assert_ok().assert_changes(&["create admin", "create authority", "create authority", "create host"]);

    adopt(cli);
    assert_eq!(fs::read_to_string(&manifest).unwrap(), original.replace("nodejs", "wasm"));
    assert_up_changes_nothing(cli);

    fs::write(&manifest, original).unwrap();
    assert_up_changes_nothing(cli);
}
