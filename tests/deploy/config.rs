//! Typed, structured and secret configuration.

use serde_json::json;
use wardian_harness::{Engine, on_engines, secret};

use crate::{assert_one_error, case};

on_engines! {
    fn a_value_is_read_as_the_type_that_is_asked_for(engine) on [mock, grpc, real] {
        let servers = json!({
            "a": {"address": "10.0.0.1", "ports": [80], "tier": "free"},
            "b": {"address": "::1", "ports": []},
        });
        let mut expected = json!({
            "count": 7, "ratio": 0.5, "enabled": true, "digits": "007", "empty": "", "tier": "paid", "servers": servers,
        });
        let mut stack = case(engine, "config/typed");
        for (key, value) in expected.as_object().unwrap() {
            stack.config(key, value.clone());
        }
        stack.config("cloud:region", "north").up().assert_ok();
        expected["region"] = json!("north");
        expected["absent"] = json!(true);
        expected["identity"] = json!(["organization", "cases", "dev"]);
        assert_eq!(stack.outputs(), expected);
    }

    fn a_missing_or_mistyped_value_names_its_key_and_the_cure(engine) {
        let mut stack = case(engine, "endings/complete");
        stack.up().assert_ok();
        let missing = ["`cases:count` is missing", "`pulumi config set cases:count VALUE`", "src/config.rs"];
        assert_one_error(&stack.config("case", "config/count").up(), &missing);
        stack.config("Count", 1).up().assert_says("configuration `cases:count` is not set, but `cases:Count` is");
        stack.unset("Count");
        let mistyped = ["`cases:count` is mistyped", "whole number", "\"many\"", "`pulumi config set", "src/config.rs"];
        assert_one_error(&stack.config("count", "many").up(), &mistyped);
        stack.config("case", "config/servers").config("servers", json!({"a": {"address": "::1", "ports": [1, 70000]}}));
        assert_one_error(&stack.up(), &["`cases:servers.a.ports[1]` is mistyped", "70000", "--path"]);
        assert_eq!(stack.names(), ["a", "b", "c"]);
    }

    fn the_plain_getter_refuses_a_secret(engine) {
        let mut stack = case(engine, "config/token-as-plain");
        let refused = stack.secret("token", "hunter2").up();
        assert_one_error(refused.assert_never_says("hunter2"), &["`cases:token` is secret", "`require_secret`"]);
        assert_eq!(stack.outputs(), json!({}));
        assert!(engine != Engine::Real || !stack.cli().checkpoint().contains("hunter2"));

        stack.config("case", "config/token").up().assert_ok().assert_never_says("hunter2");
        assert_eq!(stack.outputs(), json!({"token": secret("hunter2")}));
        assert!(engine != Engine::Real || !stack.cli().checkpoint().contains("hunter2"));
    }

    fn a_mistyped_secret_is_not_shown(engine) on [mock] {
        for token in ["hunter2", "hunter\"2\\", "hunter\t2"] {
            let outcome = case(engine, "config/token-as-number").secret("token", token).up();
            assert_one_error(outcome.assert_never_says("hunter"), &["`cases:token` is mistyped"]);
        }
        let login = r#"{"user": "ada", "password": "pw", "pin": 31415926}"#;
        let outcome = case(engine, "config/login").secret("login", login).up();
        assert_one_error(outcome.assert_never_says("31415926"), &["`cases:login.pin` is mistyped"]);
    }
}

#[test]
fn a_structure_is_read_as_the_cli_stores_it_and_one_secret_field_makes_it_secret() {
    let mut stack = case(Engine::Real, "config/login");
    let cli = stack.cli();
    // The CLI stores digits as a number, unless they are secret.
    cli.run(["config", "set", "--path", "login.user", "1815"]).assert_ok();
    cli.run(["config", "set", "--path", "--secret", "login.pin", "4321"]).assert_ok();
    cli.run(["config", "set", "--path", "--secret", "login.password", "hunter2"]).assert_ok();
    cli.up().assert_ok().assert_never_says("hunter2");
    assert!(!cli.checkpoint().contains("hunter2"));
    assert_eq!(cli.outputs(), json!({"login": secret(json!({"user": "1815", "password": "hunter2", "pin": 4321}))}));
}
