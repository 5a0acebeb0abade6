//! A secret stays one in the state, and nothing that comes of it is shown.

use std::fs;

use serde_json::json;
use wardian_harness::{Engine, Stack, secret};

use crate::case::open;
use crate::report;

const PASSWORD: &str = "correct\"horse";

/// Is in every spelling of the password.
const HORSE: &str = "horse";

fn with_password(case: &str) -> Stack {
    let mut stack = open(Engine::Real, case);
    stack.secret("password", PASSWORD);
    stack
}

#[test]
fn an_input_or_export_that_holds_a_secrets_text_is_secret() {
    let mut stack = with_password("secrets::unmarked");
    stack.up().assert_ok().assert_never_says(HORSE);
    let checkpoint = stack.cli().checkpoint();
    assert!(!checkpoint.contains(HORSE) && !checkpoint.contains("made-password"), "{checkpoint}");

    let ((resources, outputs), url) = (stack.cli().stored(), secret(format!("pg://u:{PASSWORD}@h")));
    let inputs = |name: &str| &resources.iter().find(|it| it.name == name).unwrap().inputs;
    assert_eq!([&inputs("app")["input"], &outputs["url"]], [&url, &url]);
    assert_eq!(inputs("nested")["value"], json!({"public": "in the clear", "url": [url]}));
    assert_eq!(inputs("awaited")["value"], secret("<made-password>"));
    stack.preview().assert_ok().assert_changes(&[]);
}

#[test]
fn a_name_that_holds_a_secret_is_an_error() {
    let mut stack = with_password("secrets::named");
    for variant in ["resource", "export", "option"] {
        let outcome = stack.config("variant", variant).up();
        outcome.assert_failed().assert_says("holds the text of a secret").assert_changes(&[]);
        let all = format!("{outcome:?}{}{}", report::file(&stack, "json"), stack.cli().checkpoint());
        assert!(!all.contains(HORSE), "{all}");
    }
}

#[test]
fn a_name_that_is_like_a_weak_secret_by_chance_is_no_error() {
    let mut stack = open(Engine::Real, "secrets::alike");
    stack.secret("password", "password").up().assert_ok();
    assert_eq!(stack.outputs(), json!({"password": secret("password")}));
}

#[test]
fn a_plain_output_stays_plain_beside_its_secret_copy_until_the_program_takes_that() {
    let mut stack = open(Engine::Real, "secrets::copied");
    stack.up().assert_ok();
    let (resources, outputs) = stack.cli().stored();
    assert_eq!(outputs, json!({"secret": secret("only-passed-on"), "plain": "only-passed-on"}));
    assert_eq!(resources[0].inputs["value"], secret("taken-as-text"));
}

#[test]
fn a_secret_that_was_made_plain_stays_plain() {
    let mut stack = with_password("secrets::revealed");
    stack.up().assert_ok();
    assert_eq!(stack.resource("direct").inputs["value"], PASSWORD);
    assert_eq!(stack.outputs()["formatted"], format!("<{PASSWORD}>"));
}

#[test]
fn the_plain_parts_of_a_structured_secret_can_be_names() {
    let mut stack = open(Engine::Real, "secrets::structured");
    let cli = stack.cli();
    cli.run(["config", "set", "--path", "database.name", "orders-main"]).assert_ok();
    cli.run(["config", "set", "--path", "--secret", "database.password", PASSWORD]).assert_ok();
    cli.up().assert_ok().assert_changes(&["create orders-main"]);
    assert_eq!(cli.resources()[0].inputs, json!({"value": "orders-main", "password": secret(PASSWORD)}));

    cli.run(["config", "set", "variant", "misnamed"]).assert_ok();
    cli.up().assert_failed().assert_says("its name holds the text of a secret").assert_changes(&[]);
    assert!(!stack.cli().checkpoint().contains(HORSE));
}

#[test]
fn what_is_recovered_from_a_secrets_failure_is_secret() {
    let mut stack = with_password("secrets::recovered");
    stack.up().assert_ok().assert_never_says("HORSE").assert_never_says("made-password");
    let outputs = stack.outputs();
    assert!(outputs["mistyped"]["plaintext"].is_string() && outputs["failed"]["plaintext"].is_string(), "{outputs}");
}

#[test]
fn a_failure_that_arose_from_a_secret_shows_its_place_and_kind_and_no_text() {
    let mut stack = open(Engine::Real, "secrets::failed");
    let long = "0123456789abcdefghij".repeat(30);
    for (variant, password, hidden, code, place) in [
        ("panic", &*long, "abcdefghij", "panic", "[..1000]"),
        ("error", PASSWORD, "HORSE", "callback-failed", "try_map"),
        ("awaited", PASSWORD, "HORSE", "program-failed", ""),
        ("map", r#"{"private-key-name": "x"}"#, "private-key", "program-failed", ""),
        ("number", "0918273", "918273", "program-failed", ""),
    ] {
        let outcome = stack.config("variant", variant).secret("password", password).up();
        let report = report::sole(&stack, outcome.assert_never_says(hidden), code);
        assert!(!report::file(&stack, "json").contains(hidden), "{report:#?}");
        if !place.is_empty() {
            report.at(place);
        }
    }
}

#[test]
fn a_secret_of_a_stack_with_another_passphrase_is_an_error_and_its_plain_outputs_are_read() {
    let mut exporter = open(Engine::Real, "secrets::exporter");
    exporter.up().assert_ok();
    let mut reader = exporter.sibling("reader");
    let name = exporter.full_name();
    let file = json!({"config": {"model:case": "secrets::reader", "model:other": name}});
    fs::write(reader.folder().join("Pulumi.reader.yaml"), file.to_string()).unwrap();
    let cli = reader.cli().env("PULUMI_CONFIG_PASSPHRASE", "another");
    cli.up().assert_failed().assert_says("`logins`").assert_says("could not be decrypted");

    cli.run(["config", "set", "variant", "plain"]).assert_ok();
    cli.up().assert_ok();
    assert_eq!(cli.outputs(), json!({"zone": "north"}));

    cli.run(["config", "set", "variant", "twice"]).assert_ok();
    cli.up().assert_failed().assert_says(".stack(");
}
