//! A program that first awaits an invoke, in each language: a partial check, and one with a real preview's answers.

use std::fs;

use serde_json::json;
use wardian_control::{Project, RealStack, Runtime};
use wardian_harness::Cli;

use crate::{assert_says, utf16, write};

const KEY: &str = "the-programs-own-key";

const RUST: &str = r#"
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    if let Some(key) = stack.config().get_secret::<String>("key")? {
        Invoke::new("test:index:echo").input("key", key).call::<Value>();
    }
    let found = Invoke::new("test:index:echo").input("zones", ["a", "b"]).call::<Value>().await.known()?;
    for zone in found.value().at("zones")?.to::<Vec<String>>()? {
        Resource::custom("test:index:Echo", zone).create();
    }
    Ok(())
}
"#;

const TYPESCRIPT: &str = r#"// case: {"packages": "previous"}
import * as pulumi from "@pulumi/pulumi";

const key = new pulumi.Config().getSecret("key");
if (key) pulumi.runtime.invokeOutput("test:index:echo", { key });
export = async () => {
  const found = await pulumi.runtime.invoke("test:index:echo", { zones: ["a", "b"] });
  for (const zone of found.zones) new pulumi.CustomResource("test:index:Echo", zone, {});
};
"#;

const PYTHON: &str = r#"# case: {"packages": "previous"}
import pulumi

if (key := pulumi.Config().get_secret("key")) is not None:
    pulumi.runtime.invoke_output("test:index:echo", {"key": key})
for zone in pulumi.runtime.invoke("test:index:echo", {"zones": ["a", "b"]}).value["zones"]:
    pulumi.CustomResource("test:index:Echo", zone, {})
"#;

fn assert_is_answered(cli: &mut Cli) {
    cli.env("WARDIAN_ANSWERS_DIR", "answers");
    let partial = cli.wardian(&["check"]);
    assert!(partial.stdout.starts_with("This check saw only part of the program"), "{partial}");
    assert!(!partial.stdout.contains("Passed"), "{partial}");
    assert_says(&partial, 0, "these invokes have no answer here: `test:index:echo`");
    assert_says(&cli.wardian(&["check", "--complete"]), 1, "Partial: 1 warning, no resources.");

    cli.secret("key", KEY).preview().assert_ok();
    cli.unset("key");
    let saved = fs::read_to_string(cli.folder().join("answers/dev.json")).unwrap();
    let zones = json!({"zones": ["a", "b"]});
    let answer =
        json!({"token": "test:index:echo", "arguments": zones, "result": {"found": true, "zones": ["a", "b"]}});
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&saved).unwrap(),
        json!({"wardian-answers": 1, "invokes": [answer]})
    );
    assert_says(&cli.wardian(&["check", "--complete"]), 0, "Passed: 2 resources.");

    let settings = cli.wardian(&["check", "--format", "tenant", "--config", "test:prefix=north"]);
    assert!(
        settings.stdout.starts_with("grants:\n  providers: [test]\n  provider-config: [\"test:prefix\"]\n"),
        "{settings}"
    );
}

#[test]
fn a_rust_program_is_answered_from_a_preview_or_from_a_file_that_was_typed() {
    let outside = Cli::for_runtime("outside", json!("wasm"));
    let folder = outside.scratch("answered");
    outside.wardian(&["new", folder.to_str().unwrap()]).assert_ok();
    fs::write(folder.join("src/lib.rs"), RUST).unwrap();
    let mut cli = Cli::for_project(&folder);
    assert_is_answered(&mut cli);

    let check = |text: &str| {
        write(&cli, "typed.json", utf16(text));
        cli.wardian(&["check", "--answers", "typed.json"])
    };
    let file = |result: &str| {
        format!("{{\"wardian-answers\": 1,\n\"invokes\": [{{\"token\": \"test:index:echo\", \"result\": {result}}}]}}")
    };
    assert_says(&check(&file(r#"{"zones": ["x", "y", "z"]}"#)), 0, "Passed: 3 resources.");
    assert_says(&check(&file(r#"{"zones": {"$wardian": "secret"}}"#)), 0, "Partial: ");
    assert_says(
        &check(&file("[]")),
        2,
        "typed.json: it is not a file of answers: the result of \"test:index:echo\" is not",
    );
    assert_says(&check(&file("{}").replace(": 1,", ": 2,")), 2, "its version is 2, and Wardian reads 1");
    assert_says(&check(&file("{")), 2, "at line 2");
}

#[test]
fn a_typescript_program_is_answered() {
    assert_is_answered(&mut RealStack::new(Project::typescript(TYPESCRIPT), Runtime::Sandbox).cli);
}

#[test]
fn a_python_program_is_answered() {
    assert_is_answered(&mut RealStack::new(Project::python(PYTHON), Runtime::Sandbox).cli);
}
