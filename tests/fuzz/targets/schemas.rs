//! Providers' schemas: one that is accepted gives a well-formed crate, and always the same one.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use wardian_fuzz::rust::{check_code, check_paths};
use wardian_rust_codegen::{Layout, Package, generate};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "$ref", "additionalProperties", "aliases", "array", "boolean", "config", "const", "default", "defaultInfo",
    "deprecationMessage", "description", "discriminator", "enum", "environment", "functions", "inputProperties",
    "inputs", "integer", "isComponent", "isOverlay", "items", "mapping", "meta", "methods", "moduleFormat", "name",
    "namespace", "number", "object", "oneOf", "outputs", "plain", "pluginDownloadURL", "properties", "propertyName",
    "provider", "replaceOnChanges", "required", "requiredInputs", "resources", "returnType", "secret", "stateInputs",
    "string", "type", "types", "value", "variables", "version", "pulumi.json#/Any", "pulumi.json#/Asset", "#/provider",
    "index", "Config", "Provider", "id", "urn", "new", "get", "create", "options", "self", "Self", "crate", "mod",
    "lib", "__self__", "", "_", "-", ".", "..", "/", ":", "0", "\"", "\\", "\r", "\n", "*/", "```", "é", "\u{202e}",
];

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    wardian_fuzz::json::mutate(data, size, max_size, seed, WORDS)
});

fuzz_target!(|text: &str| {
    let crate_of = || Package::parse(text).and_then(|package| generate(&package, &Layout::default()));
    let outcome = crate_of().map_err(|error| error.to_string());
    assert!(outcome == crate_of().map_err(|error| error.to_string()), "a second try gives something else");
    let Ok(generated) = outcome else { return };

    check_paths(generated.files.keys());
    for (path, bytes) in &generated.files {
        let text = str::from_utf8(bytes).unwrap();
        match path.rsplit('.').next() {
            Some("rs") => check_code(text),
            Some("toml") => check_manifest(text),
            Some("json") => drop(serde_json::from_str::<serde_json::Value>(text).unwrap()),
            _ => {}
        }
    }
});

/// It parses, and every feature that it names exists.
fn check_manifest(text: &str) {
    let manifest: toml_edit::DocumentMut = text.parse().unwrap();
    let Some(features) = manifest.get("features").and_then(|features| features.as_table()) else { return };
    for needed in features.iter().flat_map(|(_, list)| list.as_array().unwrap()) {
        assert!(features.contains_key(needed.as_str().unwrap()), "no feature {needed} in:\n{text}");
    }
}
