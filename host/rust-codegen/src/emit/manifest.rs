//! `Cargo.toml`, and the two descriptions of the package's plugin: one in JSON for the host, one in Rust for the SDK.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use super::modules::Tree;
use super::{Context, literal};
use crate::naming::{is_small, module_feature};
use crate::schema::{ItemKind, Package, Parameters, Plugin, Type};

/// The version of the shape of `wardian-package.json`.
const FORMAT: u32 = 1;

pub(super) fn files(context: &Context, tree: &Tree) -> [(String, String); 4] {
    let plugin = &context.own.package.header.plugin;
    let tables = inputs_table(context.own.package) + &context.secrets.table() + &context.constants.table();
    [
        ("Cargo.toml".into(), manifest(context, tree)),
        // A workspace's `cargo fmt` takes in its path dependencies, and the next generation would undo that.
        ("rustfmt.toml".into(), "disable_all_formatting = true\n".into()),
        ("wardian-package.json".into(), plugin_json(plugin)),
        ("src/plugin.rs".into(), plugin_source(plugin) + &tables),
    ]
}

fn manifest(context: &Context, tree: &Tree) -> String {
    let package = context.own.package;
    let is_on_demand = context.demanded.is_some();
    let quoted = |text: &str| toml_edit::Value::from(text).to_string();
    // With a path, cargo reads the manifest even before the build script has had the file written.
    let root = if is_on_demand { "path = \"src/lib.rs\"\n" } else { "" };
    let mut text = format!(
        "# Wardian generated this crate, and will overwrite any change to it.\n\
         [package]\nname = \"{}\"\nversion = \"{}\"\nedition = \"2024\"\npublish = false\n\n\
         [lib]\n{root}doctest = false\ntest = false\n\n\
         [dependencies]\n",
        package.crate_name(),
        package.version().unwrap_or("0.0.0"),
    );
    let item_features = item_features(context);
    for (name, other) in &context.foreign {
        let path = quoted(&context.layout.references[*name].1);
        let name = other.package.crate_name();
        // The manifest is written only once, so it asks for all that any item could need.
        let needed = item_features.values().flatten().filter_map(|entry| entry.strip_prefix(&name)?.strip_prefix('/'));
        let needed = BTreeSet::from_iter(needed.map(str::to_owned));
        let features =
            if is_on_demand { format!(", features = {}", &literal::texts(&needed)[1..]) } else { String::new() };
        text += &format!("{name} = {{ path = {path}, default-features = false{features} }}\n");
    }
    text += &format!("wardian = {{ path = {} }}\n\n", quoted(&context.layout.sdk_path));
    if is_on_demand {
        text += "# A program needs none of these. Each has its items written even if the program does not name them.\n";
    }
    text += if is_small(package) { "[features]\ndefault = [\"all\"]\n" } else { "[features]\ndefault = []\n" };
    for (about, features) in [("Whole modules.", module_features(context, tree)), ("Single items.", item_features)] {
        text += &format!("\n# {about}\n");
        for (feature, mut enabled) in features {
            if is_on_demand {
                enabled.clear();
            }
            text += &format!("{feature} = {}\n", &literal::texts(&enabled)[1..]);
        }
    }
    text
}

type Features = BTreeMap<String, BTreeSet<String>>;

fn module_features(context: &Context, tree: &Tree) -> Features {
    let mut features = Features::new();
    for (path, module) in tree {
        let mut items: BTreeSet<_> =
            module.items.values().map(|id| context.own.selection.features[*id].clone()).collect();
        if path.is_empty() {
            features.insert("index".into(), items);
            items = BTreeSet::from(["index".into()]);
        }
        items.extend(module.children.iter().map(|child| module_feature(child)));
        features.insert(module_feature(path), items);
    }
    features
}

fn item_features(context: &Context) -> Features {
    let own = &context.own;
    let mut features = Features::new();
    for (id, item) in own.package.items.iter().enumerate() {
        let feature = &own.selection.features[id];
        let enabled = features.entry(feature.clone()).or_default();
        let ungated = item.types().filter(|ty| own.selection.gating_feature(id, ty).is_none()).chain(item.own_types());
        for ty in ungated.map(Type::element) {
            let Some(target) = context.target(ty) else { continue };
            let needed = &target.krate.selection.features[target.id];
            if matches!(ty, Type::Foreign { .. }) {
                enabled.insert(format!("{}/{needed}", target.krate.package.crate_name()));
            } else if needed != feature {
                enabled.insert(needed.clone());
            }
        }
    }
    features
}

/// The names of every resource type's inputs, sorted by token. A transform may meet any type of the package.
fn inputs_table(package: &Package) -> String {
    let mut rows = BTreeMap::new();
    for item in &package.items {
        if let ItemKind::Resource(resource) = &item.kind {
            rows.insert(
                &item.token,
                Vec::from_iter(resource.inputs.iter().map(|input| input.name.as_str())).join("\n"),
            );
        }
    }
    let mut text = String::from("\npub static INPUTS: support::InputTable = &[\n");
    for (token, names) in rows {
        text += &format!("    ({}, {}),\n", literal::text(token), literal::text(&names));
    }
    text + "];\n"
}

/// The text of `wardian-package.json`. It is one line, since a linker joins the custom sections of all crates.
fn plugin_json(plugin: &Plugin) -> String {
    let json = |text: &String| serde_json::Value::from(text.as_str()).to_string();
    let parameters = |Parameters { name, version, value }: &Parameters| {
        format!(r#"{{"name":{},"version":{},"value":"{}"}}"#, json(name), json(version), BASE64_STANDARD.encode(value))
    };
    let fields = [
        ("name", Some(json(&plugin.name))),
        ("version", plugin.version.as_ref().map(json)),
        ("server", plugin.server.as_ref().map(json)),
        ("parameterization", plugin.parameterization.as_ref().map(parameters)),
        ("extension", plugin.extension.as_ref().map(parameters)),
    ];
    let fields: String = fields.into_iter().filter_map(|(key, value)| Some(format!(",\"{key}\":{}", value?))).collect();
    format!("{{\"format\":{FORMAT}{fields}}}\n")
}

fn plugin_source(plugin: &Plugin) -> String {
    let text =
        |text: &Option<String>| text.as_ref().map_or("None".into(), |text| format!("Some({})", literal::text(text)));
    let parameters = |parameters: &Option<Parameters>| match parameters {
        None => "None".into(),
        Some(Parameters { name, version, value }) => format!(
            "Some(support::Parameters {{\n        name: {},\n        version: {},\n        value: {},\n    }})",
            literal::text(name),
            literal::text(version),
            literal::bytes(value)
        ),
    };
    format!(
        r#"use wardian::typed::support;

/// The plugin that serves this package.
pub static PLUGIN: support::Plugin = support::Plugin {{
    name: {},
    version: {},
    server: {},
    parameterization: {},
    extension: {},
}};

/// Tells the host which plugin a built program needs. It is linked in along with `PLUGIN`.
#[cfg(target_arch = "wasm32")]
#[unsafe(link_section = "wardian-packages")]
static _RECORD: [u8; include_bytes!("../wardian-package.json").len()] = *include_bytes!("../wardian-package.json");
"#,
        literal::text(&plugin.name),
        text(&plugin.version),
        text(&plugin.server),
        parameters(&plugin.parameterization),
        parameters(&plugin.extension),
    )
}
