//! From a value to its bytes.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use wardian_value::{Content, EntityId, Identity, MAX_DEPTH, Node, Reference, Urn, View};

use super::error::{EncodeError, PathSegment, PropertyPath, Unsendable};
use super::writer::{Writer, WriterPosition};
use super::{is_marker, signature, tag};
use crate::Names;

/// What becomes of [`Node::Depends`] on the wire.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dependencies {
    /// The mark becomes an output value, which absorbs the marks next to it and an unknown below it.
    Keep,
    /// The mark is left out.
    Drop,
}

pub(crate) struct Encoder<'a> {
    /// The nodes that are still to be written.
    rest: &'a [Node],
    names: &'a dyn Names,
    dependencies: Dependencies,
    marker: &'a str,
    writer: Writer,
    parents: Vec<Parent<'a>>,
}

/// A list, map or archive whose children are being written.
struct Parent<'a> {
    node: &'a Node,
    /// How many children have been started.
    started: usize,
    seen: HashSet<&'a str>,
    /// The writer's level between children.
    level: usize,
    /// How many nodes lie above each child.
    depth: usize,
    secret: bool,
    /// Set for an archive that was sent as unknown, whose members are written only to be checked.
    discard: Option<WriterPosition>,
}

/// The marks on a value: its secrecy, its dependencies, and whether it is unknown.
#[derive(Default)]
struct Marks {
    secret: bool,
    unknown: bool,
    resources: Vec<EntityId>,
}

impl Marks {
    fn add(&mut self, node: &Node) {
        match node {
            Node::Secret => self.secret = true,
            Node::Unknown => self.unknown = true,
            Node::Depends(resources) => self.resources.extend(resources),
            _ => {}
        }
    }
}

impl<'a> Encoder<'a> {
    pub(crate) fn new(value: View<'a>, names: &'a dyn Names, dependencies: Dependencies, marker: &'a str) -> Self {
        Self { rest: value.nodes(), names, dependencies, marker, writer: Writer::default(), parents: Vec::new() }
    }

    /// The body of a `Struct`.
    pub(crate) fn properties(mut self) -> Result<Vec<u8>, EncodeError> {
        let left_out = |node: &&Node| self.dependencies == Dependencies::Drop && matches!(node, Node::Depends(_));
        let depth = self.rest.iter().take_while(left_out).count();
        let root = &self.rest[depth];
        self.rest = &self.rest[depth + 1..];
        let started = match root {
            Node::Map(_) => self.enter(root, depth, false, None),
            _ => Err(Unsendable::NotMap(root.kind())),
        };
        self.finish(started)
    }

    /// The body of a `Value`.
    pub(crate) fn value(mut self) -> Result<Vec<u8>, EncodeError> {
        let started = self.start(0, false);
        self.finish(started)
    }

    fn finish(mut self, started: Result<(), Unsendable>) -> Result<Vec<u8>, EncodeError> {
        match started.and_then(|()| self.children()) {
            Ok(()) => Ok(self.writer.finish()),
            Err(problem) => Err(EncodeError { path: self.path(), problem }),
        }
    }

    fn children(&mut self) -> Result<(), Unsendable> {
        while let Some(parent) = self.parents.last_mut() {
            self.writer.close_to(parent.level);
            if parent.started == parent.node.arity() {
                if let Some(position) = parent.discard {
                    self.writer.rewind(position);
                }
                self.parents.pop();
                continue;
            }
            parent.started += 1;
            match parent.segment() {
                PathSegment::Key(key) if !parent.seen.insert(key) => return Err(Unsendable::DuplicateKey),
                PathSegment::Key(key) => self.writer.open_entry(key),
                _ => self.writer.open(tag::ITEM),
            }
            let depth = parent.depth;
            let is_member = matches!(parent.node, Node::ArchiveOf(_));
            self.start(depth, is_member)?;
        }
        Ok(())
    }

    /// Writes the next value's marks and its root. Children are left to [`Self::children`].
    fn start(&mut self, depth: usize, is_member: bool) -> Result<(), Unsendable> {
        let mark_count = self.rest.iter().take_while(|node| matches!(node, Node::Secret | Node::Depends(_))).count();
        let (head, rest) = self.rest.split_at(mark_count + 1);
        let root = &head[mark_count];
        let depth = depth + mark_count;
        let mut marks = Marks::default();
        for node in head {
            marks.add(node);
        }
        let secret = marks.secret;
        self.rest = rest;
        if depth > MAX_DEPTH {
            return Err(Unsendable::TooDeep);
        }

        if !is_member {
            // The engine takes nothing but bare assets and archives as members, so a member's marks go on the
            // outermost archive instead.
            if let Node::ArchiveOf(members) = root {
                for node in trees(rest, members.len()) {
                    marks.add(node);
                }
            }
            self.marks(&marks);
        } else if !matches!(root, Node::Asset(_) | Node::Archive(_) | Node::ArchiveOf(_) | Node::Unknown) {
            return Err(Unsendable::Member(root.kind()));
        }

        match root {
            Node::Unknown | Node::Secret | Node::Depends(_) => {}
            Node::Null => self.writer.null(),
            Node::Bool(value) => self.writer.bool(*value),
            Node::Number(value) if !value.is_finite() => return Err(Unsendable::NotFinite),
            Node::Number(value) => self.writer.number(*value),
            Node::Text(text) => self.writer.string(literal(text)?),
            Node::Bytes(bytes) => self.bytes(bytes)?,
            Node::Archive(Content::Text(_)) => return Err(Unsendable::TextArchive),
            Node::Archive(content) => self.content(signature::ARCHIVE, content)?,
            Node::Asset(content) => self.content(signature::ASSET, content)?,
            Node::Entity(entity) => self.reference(&self.names.reference(*entity).ok_or(Unsendable::NoReference)?)?,
            Node::Reference(reference) => self.reference(reference)?,
            Node::List(_) | Node::Map(_) => {
                self.writer.open(if matches!(root, Node::List(_)) { tag::LIST } else { tag::STRUCT });
                self.enter(root, depth, secret, None)?;
            }
            Node::ArchiveOf(_) => {
                let discard = if marks.unknown { Some(self.writer.position()) } else { None };
                self.writer.open_special(signature::ARCHIVE);
                self.writer.open_entry("assets");
                self.writer.open(tag::STRUCT);
                self.enter(root, depth, secret, discard)?;
            }
        }
        Ok(())
    }

    fn enter(
        &mut self,
        node: &'a Node,
        depth: usize,
        secret: bool,
        discard: Option<WriterPosition>,
    ) -> Result<(), Unsendable> {
        if matches!(node, Node::Map(keys) | Node::ArchiveOf(keys) if keys.iter().any(|key| key == signature::KEY)) {
            return Err(Unsendable::SignatureKey);
        }
        let level = self.writer.level();
        self.parents.push(Parent { node, started: 0, seen: HashSet::new(), level, depth: depth + 1, secret, discard });
        Ok(())
    }

    /// Opens the wrapper that `marks` call for. If the value is unknown, this writes all of it.
    fn marks(&mut self, marks: &Marks) {
        if self.dependencies == Dependencies::Keep && !marks.resources.is_empty() {
            self.writer.open_special(signature::OUTPUT);
            self.writer.entry("dependencies", |writer| writer.strings(&self.names.urns(&marks.resources)));
            if marks.secret {
                self.writer.entry("secret", |writer| writer.bool(true));
            }
            if !marks.unknown {
                self.writer.open_entry("value");
            }
            return;
        }
        if marks.secret {
            self.writer.open_special(signature::SECRET);
            self.writer.open_entry("value");
        }
        if marks.unknown {
            self.writer.string(self.marker);
        }
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<(), Unsendable> {
        if let Ok(text) = str::from_utf8(bytes) {
            self.writer.string(literal(text)?);
        } else {
            self.writer.open_special(signature::BYTES);
            self.writer.string_entry("value", &BASE64_STANDARD.encode(bytes));
        }
        Ok(())
    }

    fn content(&mut self, kind: &str, content: &Content) -> Result<(), Unsendable> {
        let (key, text) = match content {
            // The engine would take this for empty content.
            Content::Path(location) | Content::Uri(location) if location.is_empty() => {
                return Err(Unsendable::EmptyLocation);
            }
            Content::Path(path) => ("path", path),
            Content::Uri(uri) => ("uri", uri),
            Content::Text(text) => ("text", text),
        };
        self.writer.open_special(kind);
        self.writer.string_entry(key, literal(text)?);
        Ok(())
    }

    fn reference(&mut self, reference: &Reference) -> Result<(), Unsendable> {
        if reference.urn.is_empty() {
            return Err(Unsendable::NoReference);
        }
        self.writer.open_special(signature::REFERENCE);
        self.writer.string_entry("urn", literal(&reference.urn)?);
        match &reference.id {
            Identity::Absent => {}
            // For a call of a provider's method, the engine looks the provider up by exactly this ID.
            Identity::Unknown if reference.urn.contains(Urn::PROVIDER_PREFIX) => {
                self.writer.string_entry("id", crate::UNKNOWN)
            }
            Identity::Unknown => self.writer.string_entry("id", ""),
            Identity::Known(id) => self.writer.string_entry("id", literal(id)?),
        }
        if !reference.package_version.is_empty() {
            self.writer.string_entry("packageVersion", literal(&reference.package_version)?);
        }
        Ok(())
    }

    fn path(&self) -> PropertyPath {
        let mut segments = Vec::new();
        for parent in &self.parents {
            if parent.secret {
                segments.push(PathSegment::Secret);
            }
            segments.push(parent.segment());
        }
        PropertyPath::new(segments)
    }
}

impl<'a> Parent<'a> {
    /// The path segment of the child that was started last.
    fn segment(&self) -> PathSegment<'a> {
        match self.node {
            Node::Map(keys) | Node::ArchiveOf(keys) => PathSegment::Key(&keys[self.started - 1]),
            _ => PathSegment::Index(self.started - 1),
        }
    }
}

/// `text`, if the engine will read it as the text that it is.
fn literal(text: &str) -> Result<&str, Unsendable> {
    if is_marker(text) { Err(Unsendable::Marker) } else { Ok(text) }
}

/// The nodes of the first `count` trees in `nodes`.
pub(super) fn trees(nodes: &[Node], count: usize) -> impl Iterator<Item = &Node> {
    nodes.iter().scan(count, |remaining, node| {
        *remaining = remaining.checked_sub(1)? + node.arity();
        Some(node)
    })
}
