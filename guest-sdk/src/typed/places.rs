//! The places in a value that a schema says something of, such as those of its secret fields.
//!
//! Types may hold one another in circles, so generated code gives these as an automaton over the keys on the way there.
//! A list is no step: each of its items is where the list is.

use crate::data::Data;
use crate::output::Marks;

/// From a state, a key leads to another state. `None` is any key of a map. Edges are sorted by their first state.
pub type Edge = (u32, Option<&'static str>, u32);

const FOUND: u32 = 0;

/// The places below some point. The default has none.
#[derive(Clone, Default)]
pub(crate) struct Places {
    edges: &'static [Edge],
    /// There are several where the schema has a union.
    states: Vec<u32>,
}

impl Places {
    pub fn new(edges: &'static [Edge], states: &[u32]) -> Self {
        Self { edges, states: states.to_vec() }
    }

    /// The places below a key of the map that is at this point.
    pub fn below(&self, key: &str) -> Self {
        let taken = self.ways().filter(|(_, wanted, _)| wanted.is_none_or(|wanted| wanted == key));
        let mut states = Vec::from_iter(taken.map(|(.., to)| *to));
        states.sort_unstable();
        states.dedup();
        Self { edges: self.edges, states }
    }

    /// The values at these places, apart from nulls.
    pub fn found_in<'a>(&self, data: &'a Data) -> Vec<&'a Data> {
        let mut found = Vec::new();
        self.visit(data, &mut String::new(), &mut |value, _| found.extend(value));
        found.retain(|value| !matches!(value, Data::Null));
        found
    }

    /// The property paths of the places whose objects are in `data`, and which have no value there.
    pub fn missing_from(&self, data: &Data) -> Vec<String> {
        let mut paths = Vec::new();
        self.visit(data, &mut String::new(), &mut |value, path| paths.extend(value.is_none().then(|| path.to_owned())));
        paths
    }

    fn ways(&self) -> impl Iterator<Item = &'static Edge> {
        let edges = self.edges;
        self.states.iter().flat_map(move |&state| {
            edges[edges.partition_point(|(from, ..)| *from < state)..].iter().take_while(move |it| it.0 == state)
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
                for key in self.ways().filter(|(.., to)| *to == FOUND).filter_map(|(_, key, _)| *key) {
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

/// In Pulumi's syntax for property paths.
fn push_key(path: &mut String, key: &str) {
    if key.is_empty() || !key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
        path.push_str(&format!("[\"{}\"]", key.replace('"', "\\\"")));
    } else {
        path.extend([if path.is_empty() { "" } else { "." }, key]);
    }
}
