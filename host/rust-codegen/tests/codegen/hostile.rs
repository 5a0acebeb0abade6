//! No text in a schema can escape into code, TOML or a path.

use proc_macro2::{TokenStream, TokenTree};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Map, Value as Json, json};
use wardian_rust_codegen::naming::Demand;
use wardian_rust_codegen::{Layout, Package, generate, generate_on_demand};

use crate::workspace::{Workspace, cache};
use crate::{file, succeed};

/// The generator spells no name like this, so it is an identifier only if it has escaped.
const CANARY: &str = "ESCAPED_here";

#[rustfmt::skip]
const PIECES: &[&str] = &[
    CANARY, CANARY, "\"", "\"#", "'", "\\", "\n", "\n\n", "\r", "\t", "\0", " ", "    ", "*/", "/*", "//", "/", "..",
    "../", ".", "{", "}", "(", ")", "[", "]", "[a]", "<", ">", "<b>", "`", "```", "```rust\n", "~~~", "#", "- ",
    "1. ", "> ", "*", "_", "|", "=", ";", "%", "$", "&#10;", "\u{202e}", "\u{2028}", "é", "日", "🦀", "self",
    "Self", "crate", "mod", "type", "lib", "con", "new", "String", "0", "a", "A", "https://a.example/b", "{{% ref ",
    " %}}",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..8).prop_map(|pieces| pieces.concat())
}

/// A schema with these texts in every place that takes any text.
fn schema(texts: &[String]) -> Json {
    let mut schema = json!({"name": "a", "description": texts.concat(), "pluginDownloadURL": texts[0]});
    for (index, text) in texts.iter().enumerate() {
        let other = &texts[(index + 1) % texts.len()];
        let token = format!("a:{}:{}", other.replace(':', ";"), text.replace(':', ";"));
        let prose = format!("{text}{other}{text}");
        let encoded = percent_encoding::utf8_percent_encode(&token, percent_encoding::NON_ALPHANUMERIC);
        let own = json!({"$ref": format!("#/types/{encoded}")});
        let mut properties = Map::new();
        properties
            .insert(other.clone(), json!({"type": "string", "default": text, "defaultInfo": {"environment": [text]}}));
        properties
            .insert(format!("{text}{other}"), json!({"type": "string", "const": text, "deprecationMessage": prose}));
        let discriminator = json!({"propertyName": text, "mapping": {other: token}});
        let union = json!({"oneOf": [own, {"type": "boolean"}], "discriminator": discriminator});
        properties.insert(format!("{other}{text}"), union);
        properties.insert(
            text.clone(),
            json!({"type": "string", "description": prose, "secret": true, "replaceOnChanges": true}),
        );

        let object = json!({"description": prose, "properties": properties, "required": [text]});
        let cases = [json!({"value": text, "description": prose}), json!({"value": other, "name": text})];
        schema["types"][format!("{token}e")] = json!({"type": "string", "enum": cases});
        schema["types"][&token] = object.clone();
        schema["functions"][&token] = json!({"description": prose, "inputs": object, "outputs": object});
        schema["resources"][&token] = json!({
            "description": prose, "deprecationMessage": text, "aliases": [text],
            "methods": {text: format!("{token}/m")},
            "properties": properties, "inputProperties": properties, "requiredInputs": [text], "stateInputs": object,
        });
        schema["functions"][format!("{token}/m")] = json!({"inputs": object});
        schema["config"]["variables"][text] = json!({"type": "string"});
    }
    schema
}

fn has_canary(code: TokenStream) -> bool {
    code.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_canary(group.stream()),
        TokenTree::Ident(name) => name.to_string().contains(CANARY),
        _ => false,
    })
}

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn text_stays_text(texts in prop::collection::vec(text(), 2..4), sdk_path in text()) {
        let package = Package::parse(&schema(&texts).to_string()).unwrap();
        let generated = generate(&package, &Layout { sdk_path: sdk_path.clone(), ..Layout::default() }).unwrap();
        for path in generated.files.keys().filter(|path| path.starts_with("src/")) {
            let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
            let is_safe = |part: &str| !part.is_empty() && part.bytes().all(is_plain);
            prop_assert!(path.strip_suffix(".rs").unwrap().split('/').all(is_safe), "{path}");
            let code = file(&generated, path);
            prop_assert!(!has_canary(code.parse().unwrap()), "{code}");
        }
        prop_assert_eq!(generated.files.keys().filter(|path| !path.starts_with("src/")).count(), 3);

        let placeholders = generate_on_demand(&package, &Layout::default(), &Demand::default()).unwrap();
        prop_assert!(!has_canary(file(&placeholders, "src/lib.rs").parse().unwrap()));

        let manifest: toml_edit::DocumentMut = file(&generated, "Cargo.toml").parse().unwrap();
        let tables: Vec<_> = manifest.iter().map(|(key, _)| key).collect();
        prop_assert_eq!(tables, ["package", "lib", "dependencies", "features"]);
        prop_assert_eq!(manifest["dependencies"]["wardian"]["path"].as_str(), Some(&*sdk_path));
        let record = file(&generated, "wardian-package.json");
        prop_assert_eq!(record.matches('\n').count(), 1);
        let record: Json = serde_json::from_str(record).unwrap();
        prop_assert_eq!(record["server"].as_str().unwrap_or_default(), &*texts[0]);
    }
}

#[test]
fn a_hostile_schema_compiles_and_has_no_doctests() {
    let mut texts = prop::collection::vec(text(), 60).new_tree(&mut TestRunner::new(config(1))).unwrap().current();
    texts.extend(PIECES.iter().map(|piece| (*piece).into()).chain(["Long".repeat(100), "Long".repeat(101)]));
    let mut workspace = Workspace::at(cache().join("sdks/hostile")).with_sdk();
    workspace.sdk("a", &schema(&texts).to_string(), &Layout::default());
    workspace.write();
    succeed(workspace.command("cargo", "clippy --package pulumi-a --all-features"));
    succeed(workspace.command("cargo", "doc --no-deps --package pulumi-a --all-features"));
    let doctests = succeed(workspace.command("cargo", "test --doc --package pulumi-a --all-features -- --list"));
    assert!(doctests.contains("0 tests"), "{doctests}");
}
