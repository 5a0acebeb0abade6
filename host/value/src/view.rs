//! A borrowed part of a value.

use crate::{Content, EntityId, Identity, Node, Value};

/// About what the wire takes for a node or a key, besides its text.
const NODE_BYTES: usize = 4;

/// One node of a value together with everything below it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View<'a>(&'a [Node]);

impl<'a> View<'a> {
    pub(crate) fn new(tree: &'a [Node]) -> Self {
        Self(tree)
    }

    pub fn root(self) -> &'a Node {
        &self.0[0]
    }

    /// Every node, in pre-order.
    pub fn nodes(self) -> &'a [Node] {
        self.0
    }

    pub fn to_value(self) -> Value {
        Value::from_tree(self.0.to_vec())
    }

    /// The root's children. Finding each costs its size, so a whole tree is walked through [`View::nodes`] instead.
    pub fn children(self) -> impl Iterator<Item = View<'a>> {
        let mut rest = &self.0[1..];
        (0..self.root().arity()).map(move |_| {
            let (child, after) = rest.split_at(tree_len(rest));
            rest = after;
            Self(child)
        })
    }

    /// The value below any marks of secrecy and dependency at the root.
    pub fn unmarked(self) -> Self {
        let marks = self.0.iter().take_while(|node| matches!(node, Node::Secret | Node::Depends(_)));
        Self(&self.0[marks.count()..])
    }

    /// The keys of a map. Any other value has no keys.
    pub fn keys(self) -> &'a [String] {
        match self.root() {
            Node::Map(keys) => keys,
            _ => &[],
        }
    }

    /// The entries of a map. Any other value has no entries.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, View<'a>)> {
        self.keys().iter().map(String::as_str).zip(self.children())
    }

    pub fn get(self, key: &str) -> Option<View<'a>> {
        self.entries().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn as_str(self) -> Option<&'a str> {
        match self.root() {
            Node::Text(text) => Some(text),
            _ => None,
        }
    }

    /// About how many bytes this value takes on the wire.
    pub fn size(self) -> usize {
        let content = |node: &Node| match node {
            Node::Text(text) => text.len(),
            Node::Bytes(bytes) => bytes.len(),
            Node::Map(keys) | Node::ArchiveOf(keys) => keys.iter().map(|key| key.len() + NODE_BYTES).sum(),
            Node::Depends(ids) => size_of_val(&ids[..]),
            Node::Asset(content) | Node::Archive(content) => match content {
                Content::Text(text) | Content::Path(text) | Content::Uri(text) => text.len(),
            },
            Node::Reference(reference) => {
                let id = if let Identity::Known(id) = &reference.id { id.len() } else { 0 };
                reference.urn.len() + id + reference.package_version.len()
            }
            _ => 0,
        };
        self.0.iter().map(|node| content(node) + NODE_BYTES).sum()
    }

    /// How many levels lie below the root.
    pub fn depth(self) -> usize {
        // The children still to come at each open level.
        let mut open = Vec::new();
        let mut deepest = 0;
        for node in self.0 {
            deepest = deepest.max(open.len());
            if let Some(left) = open.last_mut() {
                *left -= 1;
            }
            open.push(node.arity());
            while open.pop_if(|left| *left == 0).is_some() {}
        }
        deepest
    }

    pub fn contains_unknown(self) -> bool {
        self.0.contains(&Node::Unknown)
    }

    pub fn contains_secret(self) -> bool {
        self.0.contains(&Node::Secret)
    }

    /// Every entity that this value refers to or depends on.
    pub fn entities(self) -> impl Iterator<Item = EntityId> + 'a {
        let ids = |node: &'a Node| match node {
            Node::Entity(id) => std::slice::from_ref(id),
            Node::Depends(ids) => ids,
            _ => &[],
        };
        self.0.iter().flat_map(ids).copied()
    }

    /// A copy in which each part for which `replace` returns a value is replaced by that value.
    ///
    /// `replace` is called in pre-order, and is not called for the nodes inside a part that it has replaced.
    pub fn replacing(self, mut replace: impl FnMut(&Node, &dyn Fn() -> View<'a>) -> Option<Value>) -> Value {
        let mut nodes = Vec::with_capacity(self.0.len());
        let mut rest = self.0;
        while let Some(node) = rest.first() {
            // Finding the end of a part costs its size, so that is done only on request.
            match replace(node, &|| Self(&rest[..tree_len(rest)])) {
                Some(value) => {
                    nodes.extend(value.into_nodes());
                    rest = &rest[tree_len(rest)..];
                }
                None => {
                    nodes.push(node.clone());
                    rest = &rest[1..];
                }
            }
        }
        Value::from_tree(nodes)
    }

    /// The outermost secrets in this value, without their marks.
    pub fn secrets(self) -> impl Iterator<Item = View<'a>> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            rest = &rest[rest.iter().position(|node| *node == Node::Secret)? + 1..];
            let (secret, after) = rest.split_at(tree_len(rest));
            rest = after;
            Some(Self(secret))
        })
    }

    /// The nodes that are in no secret.
    pub fn nodes_in_the_clear(self) -> impl Iterator<Item = &'a Node> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            while *rest.first()? == Node::Secret {
                rest = &rest[tree_len(rest)..];
            }
            rest.split_off_first()
        })
    }
}

/// How many nodes the first tree in `nodes` has.
fn tree_len(nodes: &[Node]) -> usize {
    let mut len = 0;
    let mut remaining = 1;
    while remaining > 0 {
        remaining = remaining - 1 + nodes[len].arity();
        len += 1;
    }
    len
}
