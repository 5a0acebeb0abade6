//! Data to and from the flat form in which it crosses the boundary.

use std::vec::IntoIter;

use super::{Data, Properties};
use crate::Resource;
use crate::boundary::wit::Node;
use crate::output::{Absence, Marks};

impl Data {
    /// Whatever has no value yet goes as unknown.
    pub fn into_nodes(self) -> Vec<Node> {
        let (mut nodes, mut pending) = (Vec::new(), vec![self]);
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
                    nodes.extend((!dependencies.is_empty()).then(|| Node::Depends(dependencies.to_vec())));
                    nodes.extend(secret.then_some(Node::Secret));
                    pending.push(*inner);
                    continue;
                }
            };
            nodes.push(node);
        }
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
        Node::Depends(dependencies) => match next(nodes) {
            Data::Text(digits) if dependencies.is_empty() => Data::Digits(digits),
            data => data.marked(&Marks::depending_on(dependencies)),
        },
        Node::Unknown => Data::Absent(Absence::Unknown(None)),
        Node::Asset(content) => Data::Asset(content),
        Node::Archive(content) => Data::Archive(content),
        Node::ArchiveOf(names) => Data::ArchiveOf(map(names, nodes)),
        Node::Entity(id) => Data::Entity(id),
        Node::Reference(reference) => Data::Resource(Resource::referenced(reference)),
    }
}
