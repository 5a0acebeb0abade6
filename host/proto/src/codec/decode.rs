//! From bytes to a value.

use wardian_value::{MAX_DEPTH, Node, Value};

use super::error::{DecodeError, Malformed, PathSegment, PropertyPath};
use super::is_marker;
use super::reader::{self, Entries, WireKind};
use super::special::{self, StructContent};
use crate::Intern;

pub(crate) struct Decoder<'a, 'n> {
    names: &'n mut dyn Intern,
    nodes: Vec<Node>,
    /// The values still to be read, the next one last.
    pending: Vec<PendingValue<'a>>,
    /// The path to the value being read.
    path: Vec<PathSegment<'a>>,
    /// The encoded `Value` that each node was read from, if the caller wants them.
    bodies: Option<&'n mut Vec<&'a [u8]>>,
}

struct PendingValue<'a> {
    bytes: &'a [u8],
    /// How many nodes lie above it.
    depth: usize,
    /// The length of its parent's path, and the segment that follows.
    parent_path: usize,
    segment: Option<PathSegment<'a>>,
}

impl<'a, 'n> Decoder<'a, 'n> {
    pub(crate) fn new(names: &'n mut dyn Intern) -> Self {
        Self { names, nodes: Vec::new(), pending: Vec::new(), path: Vec::new(), bodies: None }
    }

    pub(crate) fn noting_bodies(self, bodies: &'n mut Vec<&'a [u8]>) -> Self {
        Self { bodies: Some(bodies), ..self }
    }

    /// Reads the body of a `Struct`.
    pub(crate) fn properties(mut self, bytes: &'a [u8], wanted: &dyn Fn(&str) -> bool) -> Result<Value, DecodeError> {
        let mut entries = special::plain_entries(bytes).map_err(|problem| self.error(problem))?;
        entries.0.retain(|(key, _)| wanted(key));
        self.keyed(Node::Map, entries, 0);
        self.note_body(bytes);
        self.finish()
    }

    /// Reads the body of a `Value`.
    pub(crate) fn value(mut self, bytes: &'a [u8]) -> Result<Value, DecodeError> {
        self.defer(bytes, 0, None);
        self.finish()
    }

    fn finish(mut self) -> Result<Value, DecodeError> {
        while let Some(next) = self.pending.pop() {
            self.path.truncate(next.parent_path);
            if let Some(segment) = next.segment {
                self.path.push(segment);
            }
            self.read(next.bytes, next.depth).map_err(|problem| self.error(problem))?;
            self.note_body(next.bytes);
        }
        // Every node was given its children, so only the depth can be wrong.
        Value::from_nodes(std::mem::take(&mut self.nodes)).map_err(|_| self.error(Malformed::TooDeep))
    }

    /// Reads one value's root, and defers its children.
    fn read(&mut self, bytes: &'a [u8], depth: usize) -> Result<(), Malformed> {
        within_limit(depth)?;
        match WireKind::read(bytes)? {
            WireKind::Null => self.nodes.push(Node::Null),
            WireKind::Bool(value) => self.nodes.push(Node::Bool(value)),
            WireKind::Number(value) => self.nodes.push(Node::Number(value)),
            WireKind::String(text) if is_marker(text) => self.nodes.push(Node::Unknown),
            WireKind::String(text) => self.nodes.push(Node::Text(text.to_owned())),
            WireKind::List(items) => {
                let items = reader::items(items)?;
                self.nodes.push(Node::List(items.len().try_into().map_err(|_| Malformed::Protobuf)?));
                for (index, item) in items.into_iter().enumerate().rev() {
                    self.defer(item, depth + 1, Some(PathSegment::Index(index)));
                }
            }
            WireKind::Struct(entries) => match StructContent::read(entries)? {
                StructContent::Leaf(node) => self.nodes.push(node),
                StructContent::Map(entries) => self.keyed(Node::Map, entries, depth),
                StructContent::ArchiveOf(members) => self.keyed(Node::ArchiveOf, members, depth),
                StructContent::Marked { urns, secret, value } => {
                    let depth = within_limit(depth + usize::from(!urns.is_empty()) + usize::from(secret))?;
                    if !urns.is_empty() {
                        self.nodes.push(Node::Depends(urns.into_iter().map(|urn| self.names.intern(urn)).collect()));
                    }
                    if secret {
                        self.nodes.push(Node::Secret);
                    }
                    match value {
                        Some(value) => self.defer(value, depth, secret.then_some(PathSegment::Secret)),
                        None => self.nodes.push(Node::Unknown),
                    }
                }
            },
        }
        Ok(())
    }

    /// Notes that the nodes since the last such call came from `bytes`.
    fn note_body(&mut self, bytes: &'a [u8]) {
        if let Some(bodies) = &mut self.bodies {
            bodies.resize(self.nodes.len(), bytes);
        }
    }

    fn keyed(&mut self, node: fn(Vec<String>) -> Node, entries: Entries<'a>, depth: usize) {
        self.nodes.push(node(entries.0.iter().map(|&(key, _)| key.to_owned()).collect()));
        for (key, value) in entries.0.into_iter().rev() {
            self.defer(value, depth + 1, Some(PathSegment::Key(key)));
        }
    }

    fn defer(&mut self, bytes: &'a [u8], depth: usize, segment: Option<PathSegment<'a>>) {
        self.pending.push(PendingValue { bytes, depth, parent_path: self.path.len(), segment });
    }

    fn error(&self, problem: Malformed) -> DecodeError {
        DecodeError { path: PropertyPath::new(self.path.iter().copied()), problem }
    }
}

fn within_limit(depth: usize) -> Result<usize, Malformed> {
    if depth > MAX_DEPTH { Err(Malformed::TooDeep) } else { Ok(depth) }
}
