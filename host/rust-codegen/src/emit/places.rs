//! Where in its values a schema has secrets, or optional constants.
//!
//! Types may hold one another in circles, so the SDK is given an automaton over the keys on the way to such a field.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::literal;
use crate::schema::{Function, ItemId, Kind, Package, Property, Returns, Type};

/// The state in which the SDK has come to a wanted field.
const FOUND: usize = 0;

/// What a map in a value can be. A list is no step, since each of its items is where the list is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State<'a> {
    /// The fields of an object, the inputs of a resource or the result of a function, in the package of this name.
    Fields(&'a str, ItemId),
    /// A map of this type's values.
    Map(&'a str, &'a Type),
}

pub(super) struct Places<'a> {
    /// That of the static which holds the edges.
    name: &'static str,
    own: &'a str,
    packages: BTreeMap<&'a str, &'a Package>,
    /// Only the states from which a wanted field can be reached have one.
    numbers: HashMap<State<'a>, usize>,
    /// No key stands for any key.
    edges: BTreeSet<(usize, Option<&'a str>, usize)>,
}

impl<'a> Places<'a> {
    /// The secret fields in what a program reads.
    pub fn of_secrets(own: &'a Package, foreign: impl Iterator<Item = &'a Package>) -> Self {
        let mut places = Self::new("SECRETS", own, foreign);
        let mut starts = Vec::new();
        for (id, item) in own.items.iter().enumerate() {
            match &item.kind {
                Kind::Function(Function { returns: Returns::Fields(_), .. }) => {
                    starts.push(State::Fields(own.name(), id))
                }
                Kind::Function(_) | Kind::Resource(_) => {
                    item.output_types().for_each(|of| places.add_states(own.name(), of, &mut starts));
                }
                _ => {}
            }
        }
        places.explore(starts, |field| field.secret);
        places
    }

    /// The optional constants in the inputs of resources that a provider compares with their last inputs.
    pub fn of_constants(own: &'a Package, foreign: impl Iterator<Item = &'a Package>) -> Self {
        let mut places = Self::new("CONSTANTS", own, foreign);
        let is_custom = |id: &ItemId| matches!(&own.items[*id].kind, Kind::Resource(it) if !it.is_component);
        let starts = (0..own.items.len()).filter(is_custom).map(|id| State::Fields(own.name(), id));
        places.explore(starts.collect(), |field| field.optional_constant.is_some());
        places
    }

    /// The SDK's arguments for a value of this type, if it can hold a wanted field.
    pub fn in_type(&self, of: &'a Type) -> Option<String> {
        let mut states = Vec::new();
        self.add_states(self.own, of, &mut states);
        self.arguments(&states)
    }

    /// The same for a resource's inputs or a function's result.
    pub fn in_item(&self, id: ItemId) -> Option<String> {
        self.arguments(&[State::Fields(self.own, id)])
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

    fn arguments(&self, states: &[State<'a>]) -> Option<String> {
        let numbers = Vec::from_iter(states.iter().filter_map(|state| self.numbers.get(state)));
        (!numbers.is_empty()).then(|| format!("crate::plugin::{}, &{numbers:?}", self.name))
    }

    /// A union gives a state for each member. Unions are written in place, so the JSON parser bounds the recursion.
    fn add_states(&self, home: &'a str, of: &'a Type, states: &mut Vec<State<'a>>) {
        let (home, id) = match of {
            Type::List(item) => return self.add_states(home, item, states),
            Type::Map(value) => return states.push(State::Map(home, value)),
            Type::Item(id) => (home, *id),
            Type::Foreign { package, section, token } => {
                let Some(id) = self.packages.get(&**package).and_then(|it| it.find(*section, token)) else { return };
                (&**package, id)
            }
            _ => return,
        };
        match &self.packages[home].items[id].kind {
            Kind::Object(_) => states.push(State::Fields(home, id)),
            Kind::Union(union) => union.members.iter().for_each(|member| self.add_states(home, member, states)),
            _ => {}
        }
    }

    /// The edges from a state. One that leads to no state leads to a wanted field.
    fn ways(&self, from: State<'a>, is_wanted: fn(&Property) -> bool) -> Vec<(Option<&'a str>, Option<State<'a>>)> {
        let into = |home, key, of| {
            let mut states = Vec::new();
            self.add_states(home, of, &mut states);
            Vec::from_iter(states.into_iter().map(|state| (key, Some(state))))
        };
        let (home, fields) = match from {
            State::Map(home, value) => return into(home, None, value),
            State::Fields(home, id) => match &self.packages[home].items[id].kind {
                Kind::Object(fields) | Kind::Function(Function { returns: Returns::Fields(fields), .. }) => {
                    (home, fields)
                }
                Kind::Resource(resource) => (home, &resource.inputs),
                _ => return Vec::new(),
            },
        };
        let from_field = |field: &'a Property| match is_wanted(field) {
            true => vec![(Some(&*field.name), None)],
            false => into(home, Some(&*field.name), &field.of),
        };
        fields.iter().flat_map(from_field).collect()
    }

    fn explore(&mut self, mut pending: Vec<State<'a>>, is_wanted: fn(&Property) -> bool) {
        let (mut seen, mut leading_to) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
        while let Some(from) = pending.pop() {
            if seen.insert(from) {
                for (key, to) in self.ways(from, is_wanted) {
                    leading_to.entry(to).or_default().push((from, key));
                    pending.extend(to);
                }
            }
        }
        // Going back from the wanted fields leaves out the edges that lead to none.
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

/// The call that tells a `Part` of its secret fields, which is nothing if it has none.
pub(super) fn with_secrets(arguments: Option<String>) -> String {
    arguments.map(|arguments| format!(".with_secrets({arguments})")).unwrap_or_default()
}
