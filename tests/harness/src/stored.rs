//! A stack's stored resources, in one form for the real CLI and the mock.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use wardian_engine_mock::{Properties, State};
use wardian_proto::UNKNOWN;
use wardian_value::{Content, Identity, Node, Value};

const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
const REFERENCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
const BYTES: &str = "803fd3297a5875dc03ca845dda5d2a98";

/// Values are as `pulumi stack export --show-secrets` has them, but a secret's `plaintext` is parsed (see [`secret`]),
/// and assets and archives have no hash.
#[derive(Debug, Clone, PartialEq)]
pub struct Resource {
    pub urn: String,
    pub kind: String,
    pub name: String,
    /// A Stash's or a provider's is a UUID, which differs between engines.
    pub id: String,
    pub parent: String,
    /// The URN of an explicit provider. Empty for a default one.
    pub provider: String,
    pub inputs: Json,
    pub outputs: Json,
    /// Sorted.
    pub dependencies: Vec<String>,
    /// Sorted, and only for inputs that have some.
    pub property_dependencies: BTreeMap<String, Vec<String>>,
    pub protect: bool,
    pub retain_on_delete: bool,
    pub external: bool,
    /// It has been replaced, and not deleted yet.
    pub replaced: bool,
}

/// How a secret with this content looks in a [`Resource`] or in a stack's outputs.
pub fn secret(plaintext: impl Into<Json>) -> Json {
    json!({SIGNATURE: SECRET, "plaintext": plaintext.into()})
}

/// The last part of a URN.
pub fn name_of(urn: &str) -> &str {
    urn.splitn(4, "::").nth(3).unwrap_or_default()
}

/// Whether the program itself asked for this resource. It did not for the root or a default provider.
pub(crate) fn is_declared(urn: &str) -> bool {
    let kind = urn.split("::").nth(2).unwrap_or_default();
    let is_default = name_of(urn) == "default" || name_of(urn).starts_with("default_");
    !(kind == "pulumi:pulumi:Stack" || kind.starts_with("pulumi:providers:") && is_default)
}

pub(crate) fn declared(mut resources: Vec<Resource>) -> Vec<Resource> {
    resources.retain(|resource| is_declared(&resource.urn));
    resources.sort_by(|a, b| (&a.urn, a.replaced).cmp(&(&b.urn, b.replaced)));
    resources
}

pub(crate) fn stack_outputs(resources: Vec<Resource>) -> Json {
    let root = resources.into_iter().find(|resource| resource.kind == "pulumi:pulumi:Stack");
    root.map_or(json!({}), |root| root.outputs)
}

/// Parses JSON of any depth.
pub(crate) fn parse(text: &str) -> Json {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    Json::deserialize(&mut reader).expect("the CLI writes JSON")
}

impl Resource {
    pub(crate) fn from_checkpoint(stored: &Json) -> Self {
        let text = |key: &str| stored[key].as_str().unwrap_or_default().to_owned();
        let urns = |list: &Json| {
            let urns = list.as_array().into_iter().flatten().filter_map(Json::as_str);
            let mut urns: Vec<String> = urns.map(str::to_owned).collect();
            urns.sort();
            urns
        };
        let properties = |key: &str| stored.get(key).cloned().map_or(json!({}), normalize);
        let mut inputs = properties("inputs");
        // The engine keeps notes of its own among a provider's inputs.
        inputs.as_object_mut().unwrap().remove("__internal");
        let by_input = stored["propertyDependencies"].as_object().into_iter().flatten();
        Self {
            urn: text("urn"),
            kind: text("type"),
            name: name_of(&text("urn")).to_owned(),
            id: text("id"),
            parent: text("parent"),
            provider: explicit_provider(&text("provider")),
            inputs,
            outputs: properties("outputs"),
            dependencies: urns(&stored["dependencies"]),
            property_dependencies: nonempty(by_input.map(|(key, list)| (key.clone(), urns(list)))),
            protect: stored["protect"] == true,
            retain_on_delete: stored["retainOnDelete"] == true,
            external: stored["external"] == true,
            replaced: stored["delete"] == true,
        }
    }

    /// The resources in a mock's state, sorted by URN, without the root.
    pub fn all_in(state: &State) -> Vec<Self> {
        let convert = |resource: &wardian_engine_mock::Resource| Self {
            urn: resource.urn.clone(),
            kind: resource.kind.clone(),
            name: resource.name.clone(),
            id: resource.id.clone(),
            parent: resource.parent.clone(),
            provider: explicit_provider(&resource.provider),
            inputs: to_json(&resource.inputs),
            outputs: to_json(&resource.outputs),
            dependencies: resource.dependencies.clone(),
            property_dependencies: nonempty(resource.property_dependencies.clone()),
            protect: resource.protect,
            retain_on_delete: resource.retain_on_delete,
            external: resource.external,
            replaced: resource.replaced,
        };
        declared(state.resources.iter().map(convert).collect())
    }
}

fn explicit_provider(reference: &str) -> String {
    reference.rsplit_once("::").map(|(urn, _)| urn).filter(|urn| is_declared(urn)).unwrap_or_default().to_owned()
}

fn nonempty(lists: impl IntoIterator<Item = (String, Vec<String>)>) -> BTreeMap<String, Vec<String>> {
    lists.into_iter().filter(|(_, urns)| !urns.is_empty()).collect()
}

fn normalize(stored: Json) -> Json {
    match stored {
        Json::Array(items) => items.into_iter().map(normalize).collect(),
        Json::Object(mut entries) => {
            match entries.get(SIGNATURE).and_then(Json::as_str) {
                Some(SECRET) => return secret(normalize(parse(entries["plaintext"].as_str().unwrap()))),
                Some(_) => entries.retain(|key, value| key != "hash" && *value != ""),
                None => {}
            }
            entries.into_iter().map(|(key, value)| (key, normalize(value))).collect()
        }
        leaf => leaf,
    }
}

/// A mock's properties, in the form that a [`Resource`] has them.
pub fn to_json(properties: &Properties) -> Json {
    properties.iter().map(|(key, value)| (key.clone(), value_to_json(value))).collect()
}

fn value_to_json(value: &Value) -> Json {
    let special = |signature: &str, fields: &[(&str, &str)]| {
        let given = fields.iter().filter(|(_, text)| !text.is_empty()).copied();
        given.chain([(SIGNATURE, signature)]).collect::<Json>()
    };
    let content = |signature, content: &Content| match content {
        Content::Text(text) => special(signature, &[("text", text)]),
        Content::Path(path) => special(signature, &[("path", path)]),
        Content::Uri(uri) => special(signature, &[("uri", uri)]),
    };
    // Going backwards, a node's children are on top of the stack when it is reached, the first uppermost.
    let mut done: Vec<Json> = Vec::new();
    for node in value.view().nodes().iter().rev() {
        let mut children = done.split_off(done.len() - node.arity()).into_iter().rev();
        done.push(match node {
            Node::Null | Node::Entity(_) => Json::Null,
            Node::Bool(flag) => json!(flag),
            Node::Number(number) => Value::from(*number).view().to_json().unwrap(),
            Node::Text(text) => json!(text),
            Node::Bytes(bytes) => special(BYTES, &[("value", &BASE64_STANDARD.encode(bytes))]),
            Node::List(_) => children.collect(),
            Node::Map(keys) => keys.iter().cloned().zip(children).collect(),
            Node::Secret => secret(children.next().unwrap()),
            Node::Depends(_) => children.next().unwrap(),
            Node::Unknown => json!(UNKNOWN),
            Node::Asset(asset) => content(ASSET, asset),
            Node::Archive(archive) => content(ARCHIVE, archive),
            Node::ArchiveOf(names) => {
                json!({SIGNATURE: ARCHIVE, "assets": names.iter().cloned().zip(children).collect::<Map<_, _>>()})
            }
            Node::Reference(to) => {
                let id = if let Identity::Known(id) = &to.id { id.as_str() } else { "" };
                special(REFERENCE, &[("urn", &to.urn), ("id", id), ("packageVersion", &to.package_version)])
            }
        });
    }
    done.pop().unwrap()
}
