//! What a schema says of constants, defaults and secrets, through a generated crate and the real CLI.

use std::path::PathBuf;
use std::sync::OnceLock;

use serde_json::{Value as Json, json};
use wardian_harness::{Engine, Stack, secret};

use crate::project::Project;

const PROGRAM: &str = r#"
use pulumi_test::{Claim, Gen, Provider, Vault, lookup};
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let untyped = |claim| {
        let set = Resource::custom("test:index:Gen", "set").input("kind", "Set").input("claims", [claim]);
        set.options(|o| o.version("1.0.0")).create()
    };
    match stack.config().require::<String>("case")?.as_str() {
        "as go" => _ = untyped(object! { "size" => 1 }),
        "as 0.1.0" => _ = untyped(object! { "size" => 1, "apiVersion" => "v1" }),
        "typed" => _ = Gen::new("set").claims([Claim::new().size(1)]).create(),
        "provider" => _ = Provider::new("enterprise").create(),
        "untyped input" => _ = Gen::new("set").extra(object! { "any" => [1] }).create(),
        _ => {
            let file = lookup().content("the-files-own-text").size(4).call();
            stack.export("whole", &file);
            stack.export("mapped", file.map(|file| file.content().to_uppercase()));
            stack.export("size", file.size());
            file.map(|file| log::info(format!("it holds {}", file.content())));

            let vault = Vault::new("vault").logins(object! { "app" => object! { "key" => "the-apps-own-key" } }).create();
            stack.export("logins", vault.logins());
            stack.export("login", vault.logins().at("app"));
        }
    }
    Ok(())
}
"#;

fn schema() -> Json {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let hidden = json!({"type": "string", "secret": true});
    let prefix = json!({"type": "string", "default": "public", "defaultInfo": {"environment": ["TEST_PREFIX"]}});
    let logins = json!({"type": "object", "additionalProperties": {"$ref": "#/types/test:index:Login"}});
    json!({
        "name": "test",
        "version": "1.0.0",
        "provider": {"inputProperties": {"prefix": prefix}},
        "resources": {
            "test:index:Gen": {"inputProperties": {
                "kind": {"type": "string", "const": "Set"},
                "claims": {"type": "array", "items": {"$ref": "#/types/test:index:Claim"}},
                "extra": {"$ref": "#/types/other:index:Missing"},
            }},
            "test:index:Vault": {
                "inputProperties": {"logins": {"$ref": "pulumi.json#/Any"}},
                "properties": {"logins": logins},
                "required": ["logins"],
            },
        },
        "functions": {"test:index:lookup": {
            "inputs": {"properties": {"content": text, "size": number}},
            "outputs": {"properties": {"content": hidden, "size": number}, "required": ["content", "size"]},
        }},
        "types": {
            "test:index:Claim": {
                "type": "object",
                "properties": {"apiVersion": {"type": "string", "const": "v1"}, "size": number},
            },
            "test:index:Login": {"type": "object", "properties": {"key": hidden}},
        },
    })
}

fn open(case: &str) -> Stack {
    static COMPONENT: OnceLock<PathBuf> = OnceLock::new();
    let component = COMPONENT.get_or_init(|| {
        let project = Project::new("typed-defaults");
        project.write("src/lib.rs", PROGRAM);
        project.write("schemas/test.json", schema().to_string());
        let added = project.run(["package", "add", "schemas/test.json"]).assert_ok();
        added.assert_says("refers to \"other:index:Missing\", which it does not define, so it is untyped");
        project.build()
    });
    let mut stack = Stack::new(Engine::Real, component);
    stack.config("case", case);
    stack
}

#[test]
fn a_nested_constant_is_not_sent_and_replaces_nothing_whoever_made_the_stack() {
    let mut stack = open("typed");
    stack.up().assert_ok();
    assert_eq!(stack.resource("set").inputs, json!({"kind": "Set", "claims": [{"size": 1}]}));
    for maker in ["as go", "as 0.1.0"] {
        let mut stack = open(maker);
        stack.up().assert_ok();
        for _ in 0..2 {
            stack.config("case", "typed").up().assert_ok().assert_changes(&[]);
        }
    }
}

#[test]
fn a_variable_wins_over_the_schemas_fixed_default() {
    let mut stack = open("provider");
    let inputs = |stack: &mut Stack| {
        stack.up().assert_ok();
        stack.resource("enterprise").inputs
    };
    assert_eq!(inputs(&mut stack)["prefix"], "public");
    // The provider reads the variable itself.
    stack.cli().env("TEST_PREFIX", "private");
    assert_eq!(inputs(&mut stack).get("prefix"), None);
    assert_eq!(inputs(stack.option("grants", json!({"env": ["TEST_PREFIX"]})))["prefix"], "private");
}

#[test]
fn a_type_that_the_schema_does_not_define_takes_any_value() {
    let mut stack = open("untyped input");
    stack.up().assert_ok();
    assert_eq!(stack.resource("set").inputs["extra"], json!({"any": [1]}));
}

#[test]
fn what_the_schema_calls_secret_is_so_on_every_path() {
    let mut stack = open("secrets");
    stack.up().assert_ok().assert_says("it holds [secret]").assert_never_says("own-text");
    let outputs = stack.outputs();
    for key in ["whole", "logins", "login"] {
        assert!(outputs[key]["plaintext"].is_object(), "{key}: {outputs}");
    }
    assert_eq!([&outputs["mapped"], &outputs["size"]], [&secret("THE-FILES-OWN-TEXT"), &json!(4)]);
    assert!(!stack.cli().checkpoint().to_lowercase().contains("own-text"));
}
