//! The values in a stack's state.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value as Json};
use wardian_proto::signature::{self, ARCHIVE, ASSET, BYTES, REFERENCE, SECRET};
use wardian_proto::{UNKNOWN, UNKNOWN_MARKERS};
use wardian_value::{Content, Identity, Node, Reference, Value};

/// Decrypts a secret's ciphertext, or returns `None` if it cannot.
type Decrypt<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

/// Reads a stored value. Any part that cannot be read becomes unknown, so that no comparison rests on that part.
pub fn read_value(json: Json, decrypt: Decrypt) -> Value {
    let mut nodes = Vec::new();
    let mut pending = vec![json];
    while let Some(json) = pending.pop() {
        let (node, children) = match json {
            Json::Null => (Node::Null, Vec::new()),
            Json::Bool(flag) => (Node::Bool(flag), Vec::new()),
            Json::Number(number) => (number.as_f64().map_or(Node::Unknown, Node::Number), Vec::new()),
            Json::String(text) if UNKNOWN_MARKERS.contains(&text.as_str()) => (Node::Unknown, Vec::new()),
            Json::String(text) => (Node::Text(text), Vec::new()),
            Json::Array(items) => (Node::List(items.len() as u32), items),
            Json::Object(map) if map.contains_key(signature::KEY) => {
                read_signed(map, decrypt).unwrap_or((Node::Unknown, vec![]))
            }
            Json::Object(map) => with_entries(Node::Map, map),
        };
        nodes.push(node);
        pending.extend(children.into_iter().rev());
    }
    Value::from_nodes(nodes).unwrap_or_else(|_| Value::unknown())
}

/// Reads an object that has Pulumi's signature key. Returns its node, and the JSON of the node's children.
fn read_signed(mut map: Map<String, Json>, decrypt: Decrypt) -> Option<(Node, Vec<Json>)> {
    let members = map.remove("assets");
    let text = |key: &str| map.get(key)?.as_str().map(str::to_owned);
    let location = || text("path").map(Content::Path).or(text("uri").map(Content::Uri));
    let node = match map[signature::KEY].as_str()? {
        SECRET => {
            let content = text("plaintext").or_else(|| decrypt(&text("ciphertext")?));
            let content = content.and_then(|json| serde_json::from_str(&json).ok());
            return Some((Node::Secret, vec![content.unwrap_or(UNKNOWN.into())]));
        }
        ARCHIVE if let Some(Json::Object(members)) = members => {
            return Some(with_entries(Node::ArchiveOf, members));
        }
        ARCHIVE => Node::Archive(location()?),
        ASSET => Node::Asset(location().unwrap_or_else(|| Content::Text(text("text").unwrap_or_default()))),
        BYTES => Node::Bytes(BASE64_STANDARD.decode(text("value")?).ok()?),
        REFERENCE => Node::Reference(Box::new(Reference {
            urn: text("urn")?,
            id: match text("id") {
                None => Identity::Absent,
                Some(id) if id.is_empty() => Identity::Unknown,
                Some(id) => Identity::Known(id),
            },
            package_version: text("packageVersion").unwrap_or_default(),
        })),
        _ => return None,
    };
    Some((node, Vec::new()))
}

fn with_entries(node: fn(Vec<String>) -> Node, map: Map<String, Json>) -> (Node, Vec<Json>) {
    let (keys, values) = map.into_iter().unzip();
    (node(keys), values)
}
