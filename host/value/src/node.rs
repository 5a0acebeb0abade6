//! The nodes that a value is made of. They mirror `node` in the WIT.

/// Names a thing in one run: a resource, query, package, callback, export or timer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub u32);

/// Where the content of an asset or an archive is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Text(String),
    Path(String),
    Uri(String),
}

/// What is known of a resource's ID.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Identity {
    /// The resource is a component.
    Absent,
    Unknown,
    Known(String),
}

/// A resource as the engine refers to it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub urn: String,
    pub id: Identity,
    pub package_version: String,
}

/// One node of a value. Its children follow it, in pre-order.
#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    Bytes(Vec<u8>),
    List(u32),
    Map(Vec<String>),
    Secret,
    /// The one child was computed from the outputs of these resources.
    Depends(Vec<EntityId>),
    Unknown,
    Asset(Content),
    Archive(Content),
    /// An archive of named members, each an asset or an archive.
    ArchiveOf(Vec<String>),
    Entity(EntityId),
    Reference(Box<Reference>),
}

impl Node {
    /// How many values follow this node as its children.
    pub fn arity(&self) -> usize {
        match self {
            Node::List(count) => *count as usize,
            Node::Map(keys) | Node::ArchiveOf(keys) => keys.len(),
            Node::Secret | Node::Depends(_) => 1,
            _ => 0,
        }
    }

    /// What kind of value this is, as it reads after "is" in a message.
    pub fn kind(&self) -> &'static str {
        match self {
            Node::Null => "null",
            Node::Bool(_) => "a boolean",
            Node::Number(_) => "a number",
            Node::Text(_) => "a string",
            Node::Bytes(_) => "a byte string",
            Node::List(_) => "a list",
            Node::Map(_) => "a map",
            Node::Secret => "a secret",
            Node::Depends(_) => "an output",
            Node::Unknown => "unknown",
            Node::Asset(_) => "an asset",
            Node::Archive(_) | Node::ArchiveOf(_) => "an archive",
            Node::Entity(_) | Node::Reference(_) => "a resource",
        }
    }
}
