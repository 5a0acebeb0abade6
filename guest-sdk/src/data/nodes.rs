//! Converts data to and from the flat list of nodes that the host exchanges.
//!
//! A `Depends` node that lists no resources is never a dependency. It is a marker with one meaning in each direction:
//! from the host it marks the digits of a large number, and in a call of `conceal` it marks an output's value.

use std::vec::IntoIter;

use super::{Data, Properties};
use crate::Resource;
use crate::boundary::wit::Node;
use crate::output::{Absence, Marks};

impl Data {
    /// Any part that has no value yet becomes an unknown.
    pub fn into_nodes(self) -> Vec<Node> {
        let mut nodes = Vec::new();
        let mut pending = vec![self];
        while let Some(data) = pending.pop() {
            let mut keys_of = |map: Properties| {
                let (keys, values): (Vec<_>, Vec<_>) = map.0.into_iter().unzip();
                pending.extend(values.into_iter().rev());
                keys
            };
            let node = match data {
                Data::Null => Node::Null,
                Data::Bool(flag) => Node::Bool(flag),
                Data::Number(number) => Node::Number(number),
                Data::Text(text) | Data::Digits(text) => Node::Text(text),
                Data::Bytes(bytes) => Node::Bytes(bytes),
                Data::Map(map) => Node::Map(keys_of(map)),
                Data::ArchiveOf(members) => Node::ArchiveOf(keys_of(members)),
                Data::List(items) => {
                    let list = Node::List(items.len() as u32);
                    pending.extend(items.into_iter().rev());
                    list
                }
                Data::Asset(content) => Node::Asset(content),
                Data::Archive(content) => Node::Archive(content),
                Data::Resource(resource) => resource.to_node(),
                Data::Entity(id) => Node::Entity(id),
                Data::Absent(_) | Data::Pending(_) | Data::Invalid(_) => Node::Unknown,
                Data::Marked(Marks { secret, dependencies, .. }, inner) => {
                    if !dependencies.is_empty() {
                        nodes.push(Node::Depends(dependencies.to_vec()));
                    }
                    if secret {
                        nodes.push(Node::Secret);
                    }
                    pending.push(*inner);
                    continue;
                }
            };
            nodes.push(node);
        }
        nodes
    }

    /// The nodes for `conceal`, marked as an output's value. The host then lets the value stay plain where the program
    /// uses the original, plain output.
    pub fn into_output_value_nodes(self) -> Vec<Node> {
        let output_value_marker = Node::Depends(Vec::new());
        let mut nodes = vec![output_value_marker];
        nodes.extend(self.into_nodes());
        nodes
    }

    /// The host bounds a value's depth, so this may recurse.
    pub fn from_nodes(nodes: Vec<Node>) -> Self {
        next(&mut nodes.into_iter())
    }
}

fn next(nodes: &mut IntoIter<Node>) -> Data {
    let map = |keys: Vec<String>, nodes: &mut IntoIter<Node>| {
        let mut map = Properties::new();
        for key in keys {
            map.0.insert(key, next(nodes));
        }
        map
    };
    match nodes.next().unwrap_or(Node::Null) {
        Node::Null => Data::Null,
        Node::Bool(flag) => Data::Bool(flag),
        Node::Number(number) => Data::Number(number),
        Node::Text(text) => Data::Text(text),
        Node::Bytes(bytes) => Data::Bytes(bytes),
        Node::List(count) => Data::List((0..count).map(|_| next(nodes)).collect()),
        Node::Map(keys) => Data::Map(map(keys, nodes)),
        Node::Secret => next(nodes).marked(&Marks::secret()),
        Node::Depends(dependencies) => {
            // The host sends a whole number beyond 2^53 as the text of its digits, under an empty `Depends`.
            let is_large_number_marker = dependencies.is_empty();
            match next(nodes) {
                Data::Text(digits) if is_large_number_marker => Data::Digits(digits),
                data => data.marked(&Marks::depending_on(dependencies)),
            }
        }
        Node::Unknown => Data::Absent(Absence::Unknown(None)),
        Node::Asset(content) => Data::Asset(content),
        Node::Archive(content) => Data::Archive(content),
        Node::ArchiveOf(names) => Data::ArchiveOf(map(names, nodes)),
        Node::Entity(id) => Data::Entity(id),
        Node::Reference(reference) => Data::Resource(Resource::referenced(reference)),
    }
}
