//! Which cargo feature turns each item on, so that rustc parses only what a program uses.
//!
//! Each resource and function has a feature, which turns on the types that it reaches. Cargo pays for each feature in
//! every build, so a type that only one item uses shares that item's feature.

use std::collections::HashSet;

use super::ItemPath;
use crate::schema::{Function, ItemId, ItemKind, Package, Type};

/// A type that reaches more types than this stays off until it is asked for by name. A few resources nest thousands of
/// types, of which a program uses a handful.
const HEAVY: usize = 300;

/// Whether a package is small enough to turn on all its features by default. All of it compiles in a few seconds.
pub fn is_small(package: &Package) -> bool {
    package.items.len() <= 150
}

/// The cargo features of a package's items. Each list is indexed by `ItemId`.
pub struct FeatureSelection {
    /// The feature that turns the item on.
    pub features: Vec<String>,
    /// Whether the item is used by another, and reaches more than [`HEAVY`] types.
    heavy: Vec<bool>,
    /// Whether the item may be an input. An object that is only ever read needs no builder.
    pub buildable: Vec<bool>,
}

/// The feature that turns on all of a module.
pub(crate) fn module_feature(module: &[String]) -> String {
    if module.is_empty() { "all".into() } else { module.join("-") }
}

impl FeatureSelection {
    pub fn of(package: &Package, item_paths: &[ItemPath]) -> Self {
        let items = &package.items;
        let mut uses: Vec<Vec<ItemId>> =
            items.iter().map(|item| item.types().filter_map(Type::item).collect()).collect();
        let mut users = vec![Vec::new(); items.len()];
        for (id, used) in uses.iter_mut().enumerate() {
            used.sort_unstable();
            used.dedup();
            for &other in used.iter().filter(|other| **other != id) {
                users[other].push(id);
            }
        }
        let heavy: Vec<_> = (0..items.len()).map(|id| !users[id].is_empty() && is_heavy(&uses, id)).collect();

        // A method shares its resource's feature, and a light type shares the feature of its only user.
        let shares_with = |id: ItemId| match (&items[id].kind, &users[id][..]) {
            (ItemKind::Function(Function { receiver, .. }), _) => *receiver,
            (_, [only]) if items[id].is_type() && !heavy[id] => Some(*only),
            _ => None,
        };
        let mut owners: Vec<Option<ItemId>> = vec![None; items.len()];
        for start in 0..items.len() {
            let mut chain = HashSet::new();
            let mut id = start;
            // In a cycle of types that nothing else uses, the owner is the first type that the walk reaches twice.
            while let Some(next) = shares_with(id)
                && owners[id].is_none()
                && chain.insert(id)
            {
                id = next;
            }
            let owner = owners[id].unwrap_or(id);
            owners[id] = Some(owner);
            for member in chain {
                owners[member] = Some(owner);
            }
        }
        let features = owners.iter().flatten().map(|owner| item_paths[*owner].path("-")).collect();

        let roots = || items.iter().filter(|item| !item.is_type());
        let read = reachable(&uses, roots().flat_map(|item| item.output_types()).filter_map(Type::item));
        let unread = (0..items.len()).filter(|id| items[*id].is_type() && !read[*id]);
        let inputs = roots().flat_map(|item| item.input_types()).filter_map(Type::item);
        let buildable = reachable(&uses, inputs.chain(unread));
        Self { features, heavy, buildable }
    }

    /// The extra feature that a property of `user` needs if it has this type. `None` if the property is always there.
    pub fn gating_feature(&self, user: ItemId, ty: &Type) -> Option<&str> {
        let heavy_type = ty.item().filter(|id| self.heavy[*id])?;
        let feature = self.features[heavy_type].as_str();
        if feature == self.features[user] { None } else { Some(feature) }
    }
}

fn is_heavy(uses: &[Vec<ItemId>], start: ItemId) -> bool {
    let mut seen = HashSet::from([start]);
    let mut pending = vec![start];
    while let Some(id) = pending.pop() {
        for used in &uses[id] {
            if seen.insert(*used) {
                pending.push(*used);
            }
            if seen.len() > HEAVY {
                return true;
            }
        }
    }
    false
}

/// For each item, whether it is one of `roots` or is used by one, directly or not.
fn reachable(uses: &[Vec<ItemId>], roots: impl Iterator<Item = ItemId>) -> Vec<bool> {
    let mut reached = vec![false; uses.len()];
    let mut pending = roots.collect::<Vec<_>>();
    while let Some(id) = pending.pop() {
        if !reached[id] {
            reached[id] = true;
            pending.extend(&uses[id]);
        }
    }
    reached
}
