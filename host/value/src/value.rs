//! An owned value, and the ways to make one.

use crate::{EntityId, Node, Reference, View};

/// How deep a value may nest, counting marks of secrecy and dependency.
pub const MAX_DEPTH: usize = 1024;

/// Why a list of nodes is not a value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    #[error("the value's nodes end before its last child")]
    Truncated,
    #[error("the value has nodes left over after its last child")]
    Trailing,
    #[error("the value nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
}

/// A tree of nodes in pre-order. Every node has exactly the children that it announces.
#[derive(Debug, Clone, PartialEq)]
pub struct Value(Vec<Node>);

impl Value {
    /// Checks that nodes from outside form exactly one tree, of no more than [`MAX_DEPTH`] levels.
    pub fn from_nodes(nodes: Vec<Node>) -> Result<Self, ShapeError> {
        // The children still to come at each open level.
        let mut open = vec![1];
        for node in &nodes {
            *open.last_mut().ok_or(ShapeError::Trailing)? -= 1;
            open.push(node.arity());
            while open.pop_if(|left| *left == 0).is_some() {}
            if open.len() > MAX_DEPTH + 1 {
                return Err(ShapeError::TooDeep);
            }
        }
        if open.is_empty() { Ok(Self(nodes)) } else { Err(ShapeError::Truncated) }
    }

    pub(crate) fn from_tree(nodes: Vec<Node>) -> Self {
        Self(nodes)
    }

    pub fn into_nodes(self) -> Vec<Node> {
        self.0
    }

    pub fn view(&self) -> View<'_> {
        View::new(&self.0)
    }

    pub fn null() -> Self {
        Self(vec![Node::Null])
    }

    pub fn unknown() -> Self {
        Self(vec![Node::Unknown])
    }

    pub fn bytes(bytes: Vec<u8>) -> Self {
        Self(vec![Node::Bytes(bytes)])
    }

    pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let mut nodes = vec![Node::Null];
        let mut count = 0;
        for item in items {
            nodes.extend(item.into().0);
            count += 1;
        }
        nodes[0] = Node::List(count);
        Self(nodes)
    }

    pub fn map<K: Into<String>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        let mut nodes = vec![Node::Null];
        let mut keys = Vec::new();
        for (key, value) in entries {
            keys.push(key.into());
            nodes.extend(value.0);
        }
        nodes[0] = Node::Map(keys);
        Self(nodes)
    }

    pub fn empty_map() -> Self {
        Self(vec![Node::Map(Vec::new())])
    }

    /// This map with the entries of another after its own. If either value is not a map, `self` is returned
    /// unchanged.
    pub fn merged(mut self, other: Value) -> Self {
        let mut rest = other.0.into_iter();
        if let (Node::Map(keys), Some(Node::Map(more))) = (&mut self.0[0], rest.next()) {
            keys.extend(more);
            self.0.extend(rest);
        }
        self
    }

    /// This value, made secret.
    pub fn secret(mut self) -> Self {
        if self.0[0] != Node::Secret {
            self.0.insert(0, Node::Secret);
        }
        self
    }

    /// This value, marked as computed from the outputs of `resources`.
    pub fn depending_on(mut self, resources: Vec<EntityId>) -> Self {
        if !resources.is_empty() {
            self.0.insert(0, Node::Depends(resources));
        }
        self
    }
}

macro_rules! leaf_from {
    ($($source:ty => $make:expr),* $(,)?) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self(vec![$make(source)])
            }
        }
    )*};
}

leaf_from! {
    bool => Node::Bool,
    f64 => Node::Number,
    String => Node::Text,
    &str => |text: &str| Node::Text(text.to_owned()),
    EntityId => Node::Entity,
    Reference => |reference| Node::Reference(Box::new(reference)),
}
