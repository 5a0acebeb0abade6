//! Our own schemas, which cover the whole schema language, compiled and used by programs.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value as Json, json};
use wardian_rust_codegen::{Layout, Package};

use crate::succeed;
use crate::workspace::{Workspace, cache, checkout};

const ZOO: &str = include_str!("../fixtures/zoo.json");
const FOOD: &str = include_str!("../fixtures/food.json");
const SPICES: &str = include_str!("../fixtures/spices.json");

/// A resource over a chain of a thousand types.
fn deep() -> String {
    let level = |number: usize| json!({"$ref": format!("#/types/deep:index:Level{number}")});
    let types = (0..1000).map(|number| {
        let properties = json!({"name": {"type": "string"}, "above": level((number + 1).min(999))});
        (format!("deep:index:Level{number}"), json!({"type": "object", "properties": properties}))
    });
    let tower = json!({"inputProperties": {"base": level(0)}, "properties": {"base": level(0)}});
    json!({"name": "deep", "resources": {"deep:index:Tower": tower}, "types": types.collect::<Json>()}).to_string()
}

fn add_sdks(workspace: &mut Workspace, sdk_path: String) {
    let references = [("food".into(), (Package::parse(FOOD).unwrap(), "../food".into()))].into();
    let layout = Layout { sdk_path, references };
    for (name, schema) in [("zoo", ZOO), ("food", FOOD), ("spices", SPICES), ("deep", &deep())] {
        workspace.sdk(name, schema, &layout);
    }
}

/// Runs on the checkout's own SDK, since the mock engine's driver does.
fn native() -> Workspace {
    let mut workspace = Workspace::at(cache().join("sdks/native"));
    let path = |folder: &str| checkout().join(folder).to_str().unwrap().to_owned();
    add_sdks(&mut workspace, path("guest-sdk"));
    let mut manifest =
        format!("[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\nserde_json = \"1\"\n{SDKS}");
    manifest += &format!("wardian = {{ path = {} }}\n", toml_edit::Value::from(path("guest-sdk")));
    for name in ["engine-mock", "run-native", "proto", "value"] {
        let folder = toml_edit::Value::from(path(&format!("host/{name}")));
        let features = if name == "run-native" { r#"["testing"]"# } else { "[]" };
        manifest += &format!("wardian-{name} = {{ path = {folder}, features = {features} }}\n");
    }
    workspace.member("user", &manifest);
    workspace.file("user/tests/running.rs", include_str!("../fixtures/running.rs"));
    workspace.write();
    workspace
}

const SDKS: &str = r#"
acme-spices = { path = "../spices" }
pulumi-deep = { path = "../deep", features = ["tower", "level0"] }
pulumi-food = { path = "../food", default-features = false, features = ["get_price"] }
pulumi-zoo = { path = "../zoo" }
"#;

const RECORDED: &str = r#"
#[wardian::main]
async fn main(_: wardian::Stack) -> wardian::Result<()> {
    pulumi_zoo::Animals::new("a").create();
    pulumi_food::get_price().call();
    Ok(())
}
"#;

fn sandboxed() -> Workspace {
    let mut workspace = Workspace::at(cache().join("sdks/sandboxed")).with_sdk();
    add_sdks(&mut workspace, "../wardian".into());
    workspace.program("program", SDKS, RECORDED);
    workspace.file("program/examples/mistyped.rs", include_str!("../fixtures/mistyped.rs"));
    workspace.file("program/examples/unselected.rs", include_str!("../fixtures/unselected.rs"));
    workspace.write();
    workspace
}

#[test]
fn programs_deploy_on_the_mock_engine() {
    let printed = succeed(native().command("cargo", "test --package user --test running"));
    let tests = include_str!("../fixtures/running.rs").matches("#[test]").count();
    assert!(printed.contains(&format!("{tests} passed")), "{printed}");
}

#[test]
fn clippy_and_rustdoc_have_nothing_to_say() {
    let workspace = sandboxed();
    succeed(workspace.command("cargo", "clippy --package program"));
    succeed(workspace.command("cargo", "clippy --package pulumi-zoo --package pulumi-food --no-default-features"));
    succeed(
        workspace.command("cargo", "doc --no-deps --package pulumi-zoo --package pulumi-food --package acme-spices"),
    );
}

#[test]
fn each_feature_brings_all_that_it_needs() {
    let workspace = sandboxed();
    for feature in ["cage", "park", "kiosk", "get_keeper", "unused", "config_variables", "animals", "core"] {
        succeed(
            workspace
                .command("cargo", &format!("check --package pulumi-zoo --no-default-features --features {feature}")),
        );
    }
}

/// Each diagnostic with its line of source, and the notes that name a feature.
fn diagnostics(example: &str) -> String {
    let arguments = format!("check --package program --example {example} --message-format json");
    let output = sandboxed().command("cargo", &arguments).output().unwrap();
    let mut found = Vec::new();
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        let message = &serde_json::from_str::<Json>(line).unwrap()["message"];
        let mut spans = message["spans"].as_array().into_iter().flatten();
        let Some(span) = spans.find(|span| span["is_primary"] == true) else { continue };
        // Rustc shows a mistake inside `map!` where that is called.
        let span = span.pointer("/expansion/span").unwrap_or(span);
        let text = |json: &Json| json.as_str().unwrap().trim().to_owned();
        let mut entry = format!("{}\n    {}\n", text(&span["text"][0]["text"]), text(&message["message"]));
        for note in text(&message["rendered"]).lines().filter_map(|line| line.split_once("gated behind")) {
            entry += &format!("    gated behind{}\n", note.1);
        }
        found.push((span["line_start"].as_u64(), entry));
    }
    assert!(!found.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    found.sort();
    found.into_iter().map(|(_, entry)| entry).collect()
}

#[test]
fn a_mistake_is_a_compile_error_that_names_it() {
    insta::assert_snapshot!(diagnostics("mistyped"));
}

#[test]
fn an_item_that_is_off_names_its_feature() {
    insta::assert_snapshot!(diagnostics("unselected"));
}

#[test]
fn a_component_records_the_packages_that_it_uses() {
    let workspace = sandboxed();
    let plain = "build --release --target wasm32-wasip2";
    let shrunk = ["lto=true", "opt-level=3", "strip=true"]
        .map(|setting| format!(" --config profile.release.{setting}"))
        .concat();
    let builds = [
        (PathBuf::from("cargo"), plain, "wasm32-wasip2/release"),
        (PathBuf::from("cargo"), &format!("{plain}{shrunk}"), "wasm32-wasip2/release"),
        (cache().join("bin/cargo-component"), "component build --release", "wasm32-wasip1/release"),
    ];
    for (program, arguments, folder) in builds {
        succeed(workspace.command(&program, &format!("{arguments} --package program")));
        let component = fs::read(workspace.target().join(folder).join("program.wasm")).unwrap();
        let text = String::from_utf8_lossy(&component);
        let (_, section) = text.split_once("\x10wardian-packages").expect(arguments);
        let mut records: Vec<_> = section.lines().take_while(|line| line.starts_with("{\"format\"")).collect();
        records.sort_unstable();
        let expected = [
            concat!(
                r#"{"format":1,"name":"bridge","version":"0.9.0","#,
                r#""parameterization":{"name":"food","version":"2.0.0","value":"AP8i"}}"#
            ),
            r#"{"format":1,"name":"zoo","version":"1.2.3","server":"https://example.com/zoo"}"#,
        ];
        assert_eq!(records, expected, "{arguments}");
    }
}
