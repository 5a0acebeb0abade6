//! Sets of paths into a value that a schema singles out, such as the paths of its secret fields.
//!
//! Types may be recursive, so generated code describes such a set as an automaton over the keys along a path. A list
//! index is not part of a path: the items of a list are in the same state as the list.

use crate::data::Data;
use crate::output::Marks;

/// A transition of the automaton, as `(from, key, to)`. The key `None` matches any key of a map. Edges are sorted by
/// `from`.
pub type Edge = (u32, Option<&'static str>, u32);

/// The accepting state.
const FOUND: u32 = 0;

/// A set of paths, relative to some point in a value. The default is the empty set.
#[derive(Clone, Default)]
pub(crate) struct SchemaPaths {
    edges: &'static [Edge],
    /// The automaton's current states. There are several where the schema has a union.
    states: Vec<u32>,
}

impl SchemaPaths {
    pub fn new(edges: &'static [Edge], states: &[u32]) -> Self {
        Self { edges, states: states.to_vec() }
    }

    /// The paths that continue below `key` of the map at this point.
    pub fn below(&self, key: &str) -> Self {
        let taken = self.outgoing_edges().filter(|(_, wanted, _)| wanted.is_none_or(|wanted| wanted == key));
        let mut states = Vec::from_iter(taken.map(|(.., to)| *to));
        states.sort_unstable();
        states.dedup();
        Self { edges: self.edges, states }
    }

    /// The values at these paths, apart from nulls.
    pub fn found_in<'a>(&self, data: &'a Data) -> Vec<&'a Data> {
        let mut found = Vec::new();
        self.visit(data, &mut String::new(), &mut |value, _| found.extend(value));
        found.retain(|value| !matches!(value, Data::Null));
        found
    }

    /// The property paths in this set whose parent object is in `data` but lacks the last key.
    pub fn missing_from(&self, data: &Data) -> Vec<String> {
        let mut paths = Vec::new();
        self.visit(data, &mut String::new(), &mut |value, path| {
            if value.is_none() {
                paths.push(path.to_owned());
            }
        });
        paths
    }

    fn outgoing_edges(&self) -> impl Iterator<Item = &'static Edge> {
        let edges = self.edges;
        self.states.iter().flat_map(move |&state| {
            let first = edges.partition_point(|(from, ..)| *from < state);
            edges[first..].iter().take_while(move |(from, ..)| *from == state)
        })
    }

    /// The depth of a value is bounded, so this may recurse.
    fn visit<'a>(&self, data: &'a Data, path: &mut String, reached: &mut dyn FnMut(Option<&'a Data>, &str)) {
        if self.states.is_empty() {
            return;
        }
        let length = path.len();
        match data.unmarked(&mut Marks::default()) {
            Data::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    path.push_str(&format!("[{index}]"));
                    self.visit(item, path, reached);
                    path.truncate(length);
                }
            }
            Data::Map(map) => {
                for key in self.outgoing_edges().filter(|(.., to)| *to == FOUND).filter_map(|(_, key, _)| *key) {
                    push_key(path, key);
                    reached(map.0.get(key), path);
                    path.truncate(length);
                }
                for (key, value) in &map.0 {
                    push_key(path, key);
                    self.below(key).visit(value, path, reached);
                    path.truncate(length);
                }
            }
            _ => {}
        }
    }
}

/// Appends a key to a path, in Pulumi's syntax for property paths.
fn push_key(path: &mut String, key: &str) {
    if key.is_empty() || !key.chars().all(|character| character.is_ascii_alphanumeric() || character == '_') {
        path.push_str(&format!("[\"{}\"]", key.replace('"', "\\\"")));
    } else {
        if !path.is_empty() {
            path.push('.');
        }
        path.push_str(key);
    }
}
