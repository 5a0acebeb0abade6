//! Which cargo feature turns each item on, so that rustc parses only what a program uses.
//!
//! Each resource and function has a feature, which turns on the types that it reaches. Cargo pays for each feature in
//! every build, so a type that only one item uses shares that item's.

use std::collections::HashSet;

use super::Place;
use crate::schema::{Function, ItemId, Kind, Package, Type};

/// A type that reaches more types than this stays off until it is asked for by name. A few resources nest thousands of
/// types, of which a program uses a handful.
const HEAVY: usize = 300;

/// Whether a package turns all its features on by default. It then compiles whole in a few seconds.
pub fn is_small(package: &Package) -> bool {
    package.items.len() <= 150
}

pub struct Selection {
    /// By item.
    pub features: Vec<String>,
    heavy: Vec<bool>,
    /// By item: whether it may be an input. An object that is only ever read needs no builder.
    pub buildable: Vec<bool>,
}

/// The feature that turns on all of a module.
pub(crate) fn module_feature(module: &[String]) -> String {
    if module.is_empty() { "all".into() } else { module.join("-") }
}

impl Selection {
    pub fn of(package: &Package, places: &[Place]) -> Self {
        let items = &package.items;
        let mut uses: Vec<Vec<ItemId>> = items.iter().map(|it| it.types().filter_map(Type::item).collect()).collect();
        let mut users = vec![Vec::new(); items.len()];
        for (id, used) in uses.iter_mut().enumerate() {
            used.sort_unstable();
            used.dedup();
            used.iter().filter(|used| **used != id).for_each(|used| users[*used].push(id));
        }
        let heavy: Vec<_> = (0..items.len()).map(|id| !users[id].is_empty() && is_heavy(&uses, id)).collect();

        let host = |id: ItemId| match (&items[id].kind, &users[id][..]) {
            (Kind::Function(Function { receiver, .. }), _) => *receiver,
            (_, [only]) if items[id].is_type() && !heavy[id] => Some(*only),
            _ => None,
        };
        let mut owners: Vec<Option<ItemId>> = vec![None; items.len()];
        for start in 0..items.len() {
            let (mut chain, mut id) = (HashSet::new(), start);
            // A circle of types that nothing else uses ends where it is entered again.
            while let Some(next) = host(id).filter(|_| owners[id].is_none() && chain.insert(id)) {
                id = next;
            }
            let owner = owners[id].unwrap_or(id);
            chain.into_iter().chain([id]).for_each(|id| owners[id] = Some(owner));
        }
        let features = owners.iter().flatten().map(|owner| places[*owner].path("-")).collect();

        let roots = || items.iter().filter(|item| !item.is_type());
        let read = reach(&uses, roots().flat_map(|item| item.output_types()).filter_map(Type::item));
        let unread = (0..items.len()).filter(|id| items[*id].is_type() && !read[*id]);
        let buildable = reach(&uses, roots().flat_map(|item| item.input_types()).filter_map(Type::item).chain(unread));
        Self { features, heavy, buildable }
    }

    /// The feature without which a property of `user` that has this type is left out.
    pub fn gate(&self, user: ItemId, of: &Type) -> Option<&str> {
        let feature = of.item().filter(|id| self.heavy[*id]).map(|id| self.features[id].as_str());
        feature.filter(|feature| *feature != self.features[user])
    }
}

fn is_heavy(uses: &[Vec<ItemId>], start: ItemId) -> bool {
    let (mut seen, mut pending) = (HashSet::from([start]), vec![start]);
    while let Some(id) = pending.pop() {
        for used in &uses[id] {
            pending.extend(seen.insert(*used).then_some(used));
            if seen.len() > HEAVY {
                return true;
            }
        }
    }
    false
}

fn reach(uses: &[Vec<ItemId>], roots: impl Iterator<Item = ItemId>) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; uses.len()], roots.collect::<Vec<_>>());
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut reached[id], true) {
            pending.extend(&uses[id]);
        }
    }
    reached
}
