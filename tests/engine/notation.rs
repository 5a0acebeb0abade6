//! Values as JSON, for writing scripts and reading transcripts.
//!
//! `"?"` is unknown, and `{"$secret": v}`, `{"$from": [urn], "$value": v}`, `{"$bytes": [255]}`, `{"$asset": text}`
//! and `{"$resource": urn, "$id": id}` are what JSON lacks.

use serde_json::{Value as Json, json};
use wardian_harness::name_of;
use wardian_proto::{Dependencies, Intern, Struct, UNKNOWN, UrnTable};
use wardian_value::{Content, Identity, Node, Reference, Value, View};

pub fn encode(properties: Json) -> Option<Struct> {
    let mut names = UrnTable::default();
    let value = to_value(&properties, &mut names);
    Some(Struct::encode(value.view(), &names, Dependencies::Keep).unwrap())
}

pub fn decode(properties: &Option<Struct>) -> Json {
    let Some(properties) = properties else { return Json::Null };
    let mut names = UrnTable::default();
    let value = properties.decode(&mut names).unwrap();
    to_json(value.view(), &names)
}

fn to_value(json: &Json, names: &mut UrnTable) -> Value {
    let text = |json: &Json| json.as_str().unwrap().to_owned();
    match json {
        Json::String(text) if text == "?" => Value::unknown(),
        Json::Array(items) => Value::list(items.iter().map(|item| to_value(item, names)).collect::<Vec<_>>()),
        Json::Object(entries) if entries.contains_key("$secret") => to_value(&json["$secret"], names).secret(),
        Json::Object(entries) if entries.contains_key("$from") => {
            let resources = json["$from"].as_array().unwrap().iter().map(|urn| names.intern(&text(urn))).collect();
            to_value(&json["$value"], names).depending_on(resources)
        }
        Json::Object(entries) if entries.contains_key("$bytes") => {
            Value::bytes(serde_json::from_value(json["$bytes"].clone()).unwrap())
        }
        Json::Object(entries) if entries.contains_key("$asset") => {
            Value::from_nodes(vec![Node::Asset(Content::Text(text(&json["$asset"])))]).unwrap()
        }
        Json::Object(entries) if entries.contains_key("$resource") => {
            let id = match json["$id"].as_str() {
                None => Identity::Absent,
                Some("" | "?") => Identity::Unknown,
                Some(id) => Identity::Known(id.to_owned()),
            };
            Reference { urn: text(&json["$resource"]), id, package_version: String::new() }.into()
        }
        Json::Object(entries) => Value::map(entries.iter().map(|(key, value)| (key, to_value(value, names)))),
        leaf => leaf.clone().into(),
    }
}

fn to_json(value: View, names: &UrnTable) -> Json {
    let mut children = value.children().map(|child| to_json(child, names));
    match value.root() {
        Node::Unknown => json!("?"),
        Node::List(_) => children.collect(),
        Node::Map(keys) => keys.iter().cloned().zip(children).collect(),
        Node::Secret => json!({"$secret": children.next()}),
        Node::Depends(resources) => {
            let mut urns: Vec<_> = resources.iter().filter_map(|&resource| names.urn(resource)).collect();
            urns.sort();
            json!({"$from": urns, "$value": children.next()})
        }
        Node::Bytes(bytes) => json!({"$bytes": bytes}),
        Node::Asset(Content::Text(text)) => json!({"$asset": text}),
        Node::Reference(to) => match &to.id {
            Identity::Absent => json!({"$resource": to.urn}),
            Identity::Unknown => json!({"$resource": to.urn, "$id": "?"}),
            Identity::Known(id) => json!({"$resource": to.urn, "$id": id}),
        },
        _ => value.to_json().unwrap(),
    }
}

/// The names in a list of URNs, sorted.
pub fn names(urns: &[String]) -> String {
    let mut names: Vec<_> = urns.iter().map(|urn| name_of(urn)).collect();
    names.sort();
    format!("[{}]", names.join(", "))
}

/// Shortens what every URN and special value repeats, and hides the IDs that the engine makes up.
pub fn tidy(transcript: &str) -> String {
    let mut text = transcript
        .replace(UNKNOWN, "?")
        .replace("urn:pulumi:dev::story::", "")
        .replace("\"4dabf18193072939515e22adb298388d\":", "")
        .replace("\"1b47061264138c4ac30d75fd1eb44270\"", "SECRET")
        .replace("\"5cf8f73096256a8f31e491e813e4eb8e\"", "RESOURCE")
        .replace("\"c44067f5952c0a294b673a41bacd8c17\"", "ASSET")
        .replace("\"803fd3297a5875dc03ca845dda5d2a98\"", "BYTES");
    let is_uuid = |window: &[u8]| {
        let fits = |(index, byte): (usize, &u8)| match index {
            8 | 13 | 18 | 23 => *byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        };
        window.iter().enumerate().all(fits)
    };
    while let Some(start) = text.as_bytes().windows(36).position(is_uuid) {
        text.replace_range(start..start + 36, "UUID");
    }
    text
}
