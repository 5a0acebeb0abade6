//! From bytes to a value.

use wardian_value::{MAX_DEPTH, Node, Value};

use super::error::{DecodeError, Malformed, Place, Step};
use super::is_marker;
use super::reader::{self, Entries, Kind};
use super::special::{self, Meaning};
use crate::Intern;

pub(crate) struct Decoder<'a, 'n> {
    names: &'n mut dyn Intern,
    nodes: Vec<Node>,
    /// The values still to be read, the next one last.
    pending: Vec<Pending<'a>>,
    /// The way to the value being read.
    path: Vec<Step<'a>>,
}

struct Pending<'a> {
    bytes: &'a [u8],
    /// How many nodes lie above it.
    depth: usize,
    /// The length of its parent's path, and the step from there.
    parent_path: usize,
    step: Option<Step<'a>>,
}

impl<'a, 'n> Decoder<'a, 'n> {
    pub(crate) fn new(names: &'n mut dyn Intern) -> Self {
        Self { names, nodes: Vec::new(), pending: Vec::new(), path: Vec::new() }
    }

    /// Reads the body of a `Struct`.
    pub(crate) fn properties(mut self, bytes: &'a [u8], wanted: &dyn Fn(&str) -> bool) -> Result<Value, DecodeError> {
        let mut entries = special::plain_entries(bytes).map_err(|problem| self.error(problem))?;
        entries.0.retain(|(key, _)| wanted(key));
        self.keyed(Node::Map, entries, 0);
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
            self.path.extend(next.step);
            self.read(next.bytes, next.depth).map_err(|problem| self.error(problem))?;
        }
        // Every node was given its children, so only the depth can be wrong.
        Value::from_nodes(std::mem::take(&mut self.nodes)).map_err(|_| self.error(Malformed::TooDeep))
    }

    /// Reads one value's root, and defers its children.
    fn read(&mut self, bytes: &'a [u8], depth: usize) -> Result<(), Malformed> {
        within_limit(depth)?;
        match Kind::read(bytes)? {
            Kind::Null => self.nodes.push(Node::Null),
            Kind::Bool(value) => self.nodes.push(Node::Bool(value)),
            Kind::Number(value) => self.nodes.push(Node::Number(value)),
            Kind::String(text) if is_marker(text) => self.nodes.push(Node::Unknown),
            Kind::String(text) => self.nodes.push(Node::Text(text.to_owned())),
            Kind::List(items) => {
                let items = reader::items(items)?;
                self.nodes.push(Node::List(items.len().try_into().map_err(|_| Malformed::Protobuf)?));
                for (index, item) in items.into_iter().enumerate().rev() {
                    self.defer(item, depth + 1, Some(Step::Index(index)));
                }
            }
            Kind::Struct(entries) => match Meaning::read(entries)? {
                Meaning::Leaf(node) => self.nodes.push(node),
                Meaning::Map(entries) => self.keyed(Node::Map, entries, depth),
                Meaning::ArchiveOf(members) => self.keyed(Node::ArchiveOf, members, depth),
                Meaning::Marked { urns, secret, value } => {
                    let depth = within_limit(depth + usize::from(!urns.is_empty()) + usize::from(secret))?;
                    if !urns.is_empty() {
                        self.nodes.push(Node::Depends(urns.into_iter().map(|urn| self.names.intern(urn)).collect()));
                    }
                    self.nodes.extend(secret.then_some(Node::Secret));
                    match value {
                        Some(value) => self.defer(value, depth, secret.then_some(Step::Secret)),
                        None => self.nodes.push(Node::Unknown),
                    }
                }
            },
        }
        Ok(())
    }

    fn keyed(&mut self, node: fn(Vec<String>) -> Node, entries: Entries<'a>, depth: usize) {
        self.nodes.push(node(entries.0.iter().map(|&(key, _)| key.to_owned()).collect()));
        for (key, value) in entries.0.into_iter().rev() {
            self.defer(value, depth + 1, Some(Step::Key(key)));
        }
    }

    fn defer(&mut self, bytes: &'a [u8], depth: usize, step: Option<Step<'a>>) {
        self.pending.push(Pending { bytes, depth, parent_path: self.path.len(), step });
    }

    fn error(&self, problem: Malformed) -> DecodeError {
        DecodeError { place: Place::new(self.path.iter().copied()), problem }
    }
}

fn within_limit(depth: usize) -> Result<usize, Malformed> {
    if depth > MAX_DEPTH { Err(Malformed::TooDeep) } else { Ok(depth) }
}
