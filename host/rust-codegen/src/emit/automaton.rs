//! Finds the fields of a schema's values that are secrets, or optional constants.
//!
//! Types may be recursive, so the paths to such fields cannot be listed. Instead the SDK is given an automaton that
//! follows a path key by key.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::literal;
use crate::schema::{Function, ItemId, ItemKind, Package, Property, Returns, Type};

/// The state in which the SDK has come to a wanted field.
const FOUND: usize = 0;

/// What a map inside a value can be. A list has no state of its own: its items are in the same state as the list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum AutomatonState<'a> {
    /// The fields of an object, the inputs of a resource or the result of a function, in the package of this name.
    Fields(&'a str, ItemId),
    /// A map of this type's values.
    Map(&'a str, &'a Type),
}

pub(super) struct FieldAutomaton<'a> {
    /// The name of the generated static that holds the edges.
    name: &'static str,
    own: &'a str,
    packages: BTreeMap<&'a str, &'a Package>,
    /// Each state's number. Only the states from which a wanted field can be reached are numbered.
    numbers: HashMap<AutomatonState<'a>, usize>,
    /// Each edge's start, key and end. A key of `None` matches any key.
    edges: BTreeSet<(usize, Option<&'a str>, usize)>,
}

impl<'a> FieldAutomaton<'a> {
    /// The secret fields in what a program reads.
    pub fn of_secrets(own: &'a Package, foreign: impl Iterator<Item = &'a Package>) -> Self {
        let mut automaton = Self::new("SECRETS", own, foreign);
        let mut starts = Vec::new();
        for (id, item) in own.items.iter().enumerate() {
            match &item.kind {
                ItemKind::Function(Function { returns: Returns::Fields(_), .. }) => {
                    starts.push(AutomatonState::Fields(own.name(), id))
                }
                ItemKind::Function(_) | ItemKind::Resource(_) => {
                    for ty in item.output_types() {
                        automaton.add_states(own.name(), ty, &mut starts);
                    }
                }
                _ => {}
            }
        }
        automaton.explore(starts, |field| field.secret);
        automaton
    }

    /// The optional constants in the inputs of resources that a provider compares with their last inputs.
    pub fn of_constants(own: &'a Package, foreign: impl Iterator<Item = &'a Package>) -> Self {
        let mut automaton = Self::new("CONSTANTS", own, foreign);
        let is_custom =
            |id: &ItemId| matches!(&own.items[*id].kind, ItemKind::Resource(resource) if !resource.is_component);
        let starts = (0..own.items.len()).filter(is_custom).map(|id| AutomatonState::Fields(own.name(), id));
        automaton.explore(starts.collect(), |field| field.optional_constant.is_some());
        automaton
    }

    /// The SDK's arguments for a value of this type, if it can hold a wanted field.
    pub fn in_type(&self, ty: &'a Type) -> Option<String> {
        let mut states = Vec::new();
        self.add_states(self.own, ty, &mut states);
        self.arguments(&states)
    }

    /// Like `in_type`, for a resource's inputs or a function's result.
    pub fn in_item(&self, id: ItemId) -> Option<String> {
        self.arguments(&[AutomatonState::Fields(self.own, id)])
    }

    /// The static for the module `plugin`, which is empty if no value has such a field.
    pub fn table(&self) -> String {
        if self.edges.is_empty() {
            return String::new();
        }
        let mut text = format!("\n#[allow(dead_code)]\npub static {}: &[support::Edge] = &[\n", self.name);
        for (from, key, to) in &self.edges {
            let key = key.map_or("None".into(), |key| format!("Some({})", literal::text(key)));
            text += &format!("    ({from}, {key}, {to}),\n");
        }
        text + "];\n"
    }

    fn new(name: &'static str, own: &'a Package, foreign: impl Iterator<Item = &'a Package>) -> Self {
        let packages = foreign.chain([own]).map(|package| (package.name(), package)).collect();
        Self { name, own: own.name(), packages, numbers: HashMap::new(), edges: BTreeSet::new() }
    }

    fn arguments(&self, states: &[AutomatonState<'a>]) -> Option<String> {
        let numbers = Vec::from_iter(states.iter().filter_map(|state| self.numbers.get(state)));
        if numbers.is_empty() {
            return None;
        }
        Some(format!("crate::plugin::{}, &{numbers:?}", self.name))
    }

    /// A union gives a state for each member. Unions are written inline, so the JSON parser bounds the recursion.
    fn add_states(&self, krate: &'a str, ty: &'a Type, states: &mut Vec<AutomatonState<'a>>) {
        let (krate, id) = match ty {
            Type::List(item) => return self.add_states(krate, item, states),
            Type::Map(value) => return states.push(AutomatonState::Map(krate, value)),
            Type::Item(id) => (krate, *id),
            Type::Foreign { package, section, token } => {
                let Some(other) = self.packages.get(&**package) else { return };
                let Some(id) = other.find(*section, token) else { return };
                (&**package, id)
            }
            _ => return,
        };
        match &self.packages[krate].items[id].kind {
            ItemKind::Object(_) => states.push(AutomatonState::Fields(krate, id)),
            ItemKind::Union(union) => {
                for member in &union.members {
                    self.add_states(krate, member, states);
                }
            }
            _ => {}
        }
    }

    /// The edges from a state, each as its key and its end. An end of `None` is a wanted field.
    fn edges_from(
        &self,
        from: AutomatonState<'a>,
        is_wanted: fn(&Property) -> bool,
    ) -> Vec<(Option<&'a str>, Option<AutomatonState<'a>>)> {
        let into = |krate, key, ty| {
            let mut states = Vec::new();
            self.add_states(krate, ty, &mut states);
            Vec::from_iter(states.into_iter().map(|state| (key, Some(state))))
        };
        let (krate, fields) = match from {
            AutomatonState::Map(krate, value) => return into(krate, None, value),
            AutomatonState::Fields(krate, id) => match &self.packages[krate].items[id].kind {
                ItemKind::Object(fields) | ItemKind::Function(Function { returns: Returns::Fields(fields), .. }) => {
                    (krate, fields)
                }
                ItemKind::Resource(resource) => (krate, &resource.inputs),
                _ => return Vec::new(),
            },
        };
        let from_field = |field: &'a Property| {
            let key = Some(&*field.name);
            if is_wanted(field) { vec![(key, None)] } else { into(krate, key, &field.ty) }
        };
        fields.iter().flat_map(from_field).collect()
    }

    fn explore(&mut self, mut pending: Vec<AutomatonState<'a>>, is_wanted: fn(&Property) -> bool) {
        let mut seen = HashSet::new();
        let mut leading_to = HashMap::<_, Vec<_>>::new();
        while let Some(from) = pending.pop() {
            if seen.insert(from) {
                for (key, to) in self.edges_from(from, is_wanted) {
                    leading_to.entry(to).or_default().push((from, key));
                    pending.extend(to);
                }
            }
        }
        // Going back from the wanted fields leaves out the edges that lead to no such field.
        let mut reached = vec![(None, FOUND)];
        while let Some((state, to)) = reached.pop() {
            for (from, key) in leading_to.remove(&state).unwrap_or_default() {
                let next = self.numbers.len() + 1;
                let number = *self.numbers.entry(from).or_insert(next);
                self.edges.insert((number, key, to));
                reached.push((Some(from), number));
            }
        }
    }
}

/// The call that tells a `Part` of its secret fields, or an empty string if it has none.
pub(super) fn with_secrets(arguments: Option<String>) -> String {
    arguments.map(|arguments| format!(".with_secrets({arguments})")).unwrap_or_default()
}
