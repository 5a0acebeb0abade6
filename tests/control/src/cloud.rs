//! What a cloud's providers would add to the mock's replies, which only repeat the inputs.
//!
//! `cloud.json` has the additions by a function's token, a resource's type, or a package's name for all its resources.
//! In them, `$name` is the resource's name, and the string `$arguments` is a function's arguments as JSON.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::{Map, Value as Json};
use wardian_engine_mock::Properties;
use wardian_proto::{Dependencies, Request, Response, Struct, UrnTable};
use wardian_value::{Node, Value, View};

static ADDITIONS: LazyLock<Json> = LazyLock::new(|| serde_json::from_str(include_str!("cloud.json")).unwrap());

pub(crate) fn complete(request: &Request, response: &mut Response, is_preview: bool) {
    match (request, response) {
        // In a preview the SDK takes a missing output to be unknown.
        (Request::Register(request), Response::Register(response))
            if !is_preview && (request.custom || request.remote) =>
        {
            add_to_resource(&mut response.object, &request.r#type, &request.name);
        }
        (Request::Read(request), Response::Read(response)) => {
            add_to_resource(&mut response.properties, &request.r#type, &request.name);
        }
        (Request::Invoke(request), Response::Invoke(response)) if !response.unknown => {
            let arguments = request.args.clone().unwrap_or_default().decode(&mut UrnTable::default()).unwrap();
            let arguments = Json::from(arguments.view().to_json().unwrap_or_default().to_string());
            add(&mut response.r#return, &request.tok, "\"$arguments\"", &arguments.to_string());
        }
        _ => {}
    }
}

fn add_to_resource(outputs: &mut Option<Struct>, kind: &str, name: &str) {
    let name = name.replace(['"', '\\'], "-");
    add(outputs, kind, "$name", &name);
    add(outputs, kind.split(':').next().unwrap(), "$name", &name);
}

fn add(properties: &mut Option<Struct>, key: &str, placeholder: &str, replacement: &str) {
    let Some(addition) = ADDITIONS.get(key) else { return };
    let addition = serde_json::from_str(&addition.to_string().replace(placeholder, replacement)).unwrap();
    let addition = Value::map(properties_of(&addition));
    let mut urns = UrnTable::default();
    let given = properties.take().unwrap_or_default().decode(&mut urns).unwrap();
    let merged = merge(given.view(), addition.view());
    *properties = Some(Struct::encode(merged.view(), &urns, Dependencies::Keep).unwrap());
}

/// Properties from JSON, in which one that is `{"secret": VALUE}` is a secret.
pub(crate) fn properties_of(json: &Map<String, Json>) -> Properties {
    let value_of = |json: &Json| match json.get("secret") {
        Some(secret) => Value::from(secret.clone()).secret(),
        None => Value::from(json.clone()),
    };
    json.iter().map(|(key, json)| (key.clone(), value_of(json))).collect()
}

/// `given`, with the entries that only `addition` has, at any depth.
fn merge(given: View, addition: View) -> Value {
    if !matches!((given.root(), addition.root()), (Node::Map(_), Node::Map(_))) {
        return given.to_value();
    }
    let mut entries: BTreeMap<_, _> = addition.entries().map(|(key, value)| (key, value.to_value())).collect();
    for (key, value) in given.entries() {
        let merged = addition.get(key).map_or_else(|| value.to_value(), |addition| merge(value, addition));
        entries.insert(key, merged);
    }
    Value::map(entries)
}
