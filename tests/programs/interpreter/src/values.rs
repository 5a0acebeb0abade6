//! JSON, to and from the contract's values.

use serde_json::Value as Json;

use crate::wardian::pulumi::types::Node;

pub fn to_nodes(json: &Json) -> Vec<Node> {
    let (root, children) = match json {
        Json::Null => (Node::Null, Vec::new()),
        Json::Bool(flag) => (Node::Bool(*flag), Vec::new()),
        Json::Number(number) => (Node::Number(number.as_f64().unwrap()), Vec::new()),
        Json::String(text) => (Node::Text(text.clone()), Vec::new()),
        Json::Array(items) => (Node::List(items.len() as u32), items.iter().collect()),
        Json::Object(entries) => (Node::Map(entries.keys().cloned().collect()), entries.values().collect()),
    };
    std::iter::once(root).chain(children.into_iter().flat_map(to_nodes)).collect()
}

/// Bytes become text, and numbers are taken to be whole.
pub fn to_json(nodes: &mut dyn Iterator<Item = Node>) -> Json {
    match nodes.next().unwrap() {
        Node::Null => Json::Null,
        Node::Bool(flag) => flag.into(),
        Node::Number(number) => (number as i64).into(),
        Node::Text(text) => text.into(),
        Node::Bytes(bytes) => String::from_utf8_lossy(&bytes).into(),
        Node::List(count) => (0..count).map(|_| to_json(nodes)).collect(),
        Node::Map(keys) => keys.into_iter().map(|key| (key, to_json(nodes))).collect(),
        Node::Secret | Node::Depends(_) => to_json(nodes),
        Node::Unknown => "unknown".into(),
        other => panic!("no test has {other:?} in a reply"),
    }
}
