//! A resource's properties, and what the engine does to them on their way in and out.

use std::collections::{BTreeMap, BTreeSet};

use wardian_proto::{CallError, Dependencies, Intern, Struct};
use wardian_value::{Identity, Node, Value};

use crate::Mock;
use crate::mock::refusal;

pub type Properties = BTreeMap<String, Value>;

/// What a caller has said that it understands.
#[derive(Clone, Copy)]
pub(crate) struct Accepts {
    pub secrets: bool,
    pub resources: bool,
    pub bytes: bool,
    pub output_values: bool,
}

impl Accepts {
    /// What a callback understands.
    pub(crate) fn callback(bytes: bool) -> Self {
        Self { secrets: true, resources: true, bytes, output_values: true }
    }
}

impl Mock {
    pub(crate) fn decode(&mut self, encoded: Option<&Struct>) -> Result<Properties, CallError> {
        let Some(encoded) = encoded else { return Ok(Properties::new()) };
        let map = encoded.decode(&mut self.names).map_err(|error| refusal(format!("unmarshal properties: {error}")))?;
        Ok(map.view().entries().map(|(key, value)| (key.to_owned(), value.to_value())).collect())
    }

    pub(crate) fn encode(&self, properties: Properties, accepts: Accepts) -> Result<Struct, CallError> {
        let mut map = Value::map(properties);
        if !accepts.bytes && map.view().nodes().iter().any(|node| matches!(node, Node::Bytes(_))) {
            return Err(refusal("a string is not valid UTF-8, and the receiver does not accept byte strings"));
        }
        if !accepts.secrets || !accepts.resources {
            map = rewrite(map, |node| match node {
                Node::Secret if !accepts.secrets => None,
                Node::Reference(reference) if !accepts.resources => Some(match reference.id {
                    Identity::Absent => Node::Text(reference.urn),
                    Identity::Unknown => Node::Unknown,
                    Identity::Known(id) => Node::Text(id),
                }),
                other => Some(other),
            });
        }
        let dependencies = if accepts.output_values { Dependencies::Keep } else { Dependencies::Drop };
        let marker = self.behavior().unknown_marker(&self.setup);
        Struct::encode_with_marker(map.view(), &self.names, dependencies, marker)
            .map_err(|error| refusal(format!("marshal properties: {error}")))
    }

    /// The URNs in all the output values inside `value`.
    pub(crate) fn inline_dependencies(&self, value: &Value) -> BTreeSet<String> {
        let marks = value.view().nodes().iter().filter_map(|node| match node {
            Node::Depends(resources) => Some(resources),
            _ => None,
        });
        marks.flatten().filter_map(|&resource| self.names.urn(resource)).map(str::to_owned).collect()
    }

    pub(crate) fn depending_on<'a>(&mut self, value: Value, urns: impl IntoIterator<Item = &'a String>) -> Value {
        value.depending_on(urns.into_iter().map(|urn| self.names.intern(urn)).collect())
    }
}

/// Changes leaves and removes marks, neither of which can break a value's shape.
fn rewrite(value: Value, change: impl FnMut(Node) -> Option<Node>) -> Value {
    let mut nodes: Vec<Node> = value.into_nodes().into_iter().filter_map(change).collect();
    nodes.dedup_by(|inner, outer| *inner == Node::Secret && *outer == Node::Secret);
    Value::from_nodes(nodes).unwrap_or_else(|_| Value::null())
}

/// Properties as they are stored, with no output values.
pub(crate) fn without_dependencies(properties: Properties) -> Properties {
    let keep = |node| match node {
        Node::Depends(_) => None,
        other => Some(other),
    };
    properties.into_iter().map(|(key, value)| (key, rewrite(value, keep))).collect()
}

/// Properties as a provider gets them outside a preview: an unknown entry is left out, and an unknown item is null.
pub(crate) fn without_unknowns(mut properties: Properties) -> Properties {
    properties.retain(|_, value| *value.view().unmarked().root() != Node::Unknown);
    for value in properties.values_mut().filter(|value| value.view().contains_unknown()) {
        let mut kept = Vec::new();
        let mut marks = Vec::new();
        // Each open list or map: its index in `kept`, and how many of its children are still to come.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for node in value.clone().into_nodes() {
            if matches!(node, Node::Secret | Node::Depends(_)) {
                marks.push(node);
                continue;
            }
            let parent = open.pop().map(|(index, left)| (index, left - 1));
            if let Some((index, left)) = parent
                && left > 0
            {
                open.push((index, left));
            }
            if let (Node::Unknown, Some((index, left))) = (&node, parent) {
                marks.clear();
                match &mut kept[index] {
                    Node::Map(keys) | Node::ArchiveOf(keys) => drop(keys.remove(keys.len() - 1 - left)),
                    _ => kept.push(Node::Null),
                }
            } else {
                kept.append(&mut marks);
                if node.arity() > 0 {
                    open.push((kept.len(), node.arity()));
                }
                kept.push(node);
            }
        }
        *value = Value::from_nodes(kept).unwrap_or_else(|_| Value::null());
    }
    properties
}

pub(crate) fn text<'a>(properties: &'a Properties, key: &str) -> Option<&'a str> {
    properties.get(key)?.view().unmarked().as_str()
}

pub(crate) fn from_pairs<const N: usize>(entries: [(&str, Value); N]) -> Properties {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
