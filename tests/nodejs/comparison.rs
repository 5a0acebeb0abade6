//! The claims of `docs/comparison.md`, each on the real CLI with real Node.js as the control.

use std::fs;

use serde_json::json;
use wardian_control::{Case, Packages, Project, RealStack, Runtime};
use wardian_harness::{Outcome, Tools};

use crate::stack_program;

fn open(file: &str) -> RealStack {
    RealStack::new(stack_program(file, Packages::Current), Runtime::Sandbox)
}

/// Deploys a program, breaks it, and requires the sandbox to fail and keep the database. Gives that failure.
fn break_in_sandbox(stack: &mut RealStack) -> Outcome {
    stack.cli.up().assert_ok();
    let outcome = stack.cli.config("broken", true).up();
    outcome.assert_failed().assert_changes(&[]);
    assert_eq!(stack.names(), ["database", "network"]);
    outcome
}

#[test]
fn a_promise_that_is_awaited_for_ever_deletes_the_database_only_natively() {
    let mut stack = open("never-awaited.ts");
    break_in_sandbox(&mut stack)
        .assert_says("[never-resolved]")
        .assert_says("index.ts:8")
        .assert_says("new Promise<void>");

    stack.under(Runtime::Native).up().assert_changes(&["delete database"]);
    assert_eq!(stack.names(), ["network"]);
}

#[test]
fn the_readme_shows_the_report_of_its_example_which_succeeds_natively() {
    let source = fs::read_to_string(Tools::checkout().join("examples/deleted-database/index.ts")).unwrap();
    let mut stack = RealStack::new(Project::new(Case::default(), &[("index.ts", &source)]), Runtime::Sandbox);
    stack.cli.config("approved", true).up().assert_ok();

    let outcome = stack.cli.config("approved", false).up();
    outcome.assert_failed().assert_changes(&[]);
    let readme = fs::read_to_string(Tools::checkout().join("README.md")).unwrap();
    let (_, rest) = readme.split_once("```text\nerror: ").unwrap();
    for line in rest.lines().take_while(|line| *line != "```") {
        outcome.assert_says(line);
    }

    stack.under(Runtime::Native).up().assert_ok().assert_changes(&["delete database"]);
}

#[test]
fn an_input_that_is_never_resolved_deletes_its_resource_only_natively() {
    let mut stack = open("never-resolved.ts");
    break_in_sandbox(&mut stack).assert_says("[never-resolved]").assert_says("index.ts:10").assert_says("`database`");

    stack.under(Runtime::Native).up().assert_changes(&["delete database"]).assert_says("exited before");
    assert_eq!(stack.names(), ["network"]);
}

/// The provider `test` has a tagger in Go, whose transform fails with CANCELLED on a resource that has an alias.
#[test]
fn a_cancelled_registration_deletes_its_resource_only_natively() {
    let mut stack = open("tagged.ts");
    stack.cli.config("tagger", "test:index:Tagger").up().assert_ok();

    let outcome = stack.cli.config("type", "test:index:Echo").up();
    outcome.assert_failed().assert_says("[registration-failed]").assert_says("CANCELLED").assert_says("index.ts:12");
    assert_eq!(stack.names(), ["record", "tagger"]);

    stack.under(Runtime::Native).up().assert_ok().assert_changes(&["delete record"]);
    assert_eq!(stack.names(), ["tagger"]);
}

#[test]
fn the_example_tagger_tags_a_resource_that_has_an_alias_under_both() {
    for runtime in [Runtime::Sandbox, Runtime::Native] {
        let mut stack = RealStack::new(stack_program("tagged.ts", Packages::Current), runtime);
        let manifest = stack.cli.folder().join("Pulumi.yaml");
        let packages = json!({"tagger": Tools::checkout().join("examples/tagger")});
        fs::write(&manifest, format!("{}packages: {packages}\n", fs::read_to_string(&manifest).unwrap())).unwrap();

        let cli = stack.cli.config("tagger", "tagger:index:Tagger");
        cli.up().assert_ok().assert_changes(&["create record", "create tagger"]);
        cli.config("type", "test:index:Echo").up().assert_ok().assert_changes(&[]);
        let record = cli.resources().into_iter().find(|resource| resource.name == "record").unwrap();
        assert_eq!(record.kind, "test:index:Echo");
        assert_eq!(record.inputs["tags"], json!({"tier": "cold", "owner": "storage", "stack": "dev"}));
    }
}

#[test]
fn a_file_outside_the_project_is_read_only_natively() {
    let mut stack = open("prying.ts");
    let file = stack.cli.scratch("private-notes");
    fs::write(&file, "not the program's business").unwrap();

    let outcome = stack.cli.config("file", file.to_str()).up();
    outcome.assert_failed().assert_says("[denied]").assert_says("index.ts:5").assert_changes(&[]);

    stack.under(Runtime::Native).up().assert_ok();
    assert_eq!(stack.cli.resources()[0].inputs["value"], "not the program's business");
}
