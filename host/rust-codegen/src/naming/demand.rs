//! Which items of a large package a program asks for: those that its source names, and those of its cargo features.
//!
//! The source is taken as a set of words, and is not parsed. So aliases, globs, re-exports and macros all work, and a
//! word that is an item's name by chance only has that item written too.

use std::collections::{BTreeSet, HashSet};

use super::{FeatureSelection, ItemPath, module_feature};
use crate::schema::{Function, Item, ItemKind, Package, Type};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Demand {
    /// Each is a word of [`words_in`].
    pub words: BTreeSet<String>,
    pub features: BTreeSet<String>,
}

/// The identifiers in Rust source. One that starts a path is there a second time, with its `::`.
pub fn words_in(source: &str) -> impl Iterator<Item = &str> {
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let words = source.split(move |letter| !is_word(letter)).filter(|word| !word.is_empty());
    words.flat_map(move |word| {
        let start = word.as_ptr().addr() - source.as_ptr().addr();
        let with_colons = source.get(start..start + word.len() + 2).filter(|text| text.ends_with("::"));
        [word].into_iter().chain(with_colons)
    })
}

/// Every word that can bear on what [`Demand::items`] gives.
pub fn vocabulary(package: &Package, item_paths: &[ItemPath]) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for (item, item_path) in package.items.iter().zip(item_paths) {
        words.extend(names_of(item, item_path));
        words.extend(item_path.module.iter().cloned());
    }
    words
}

/// The words that name an item: its own name, and the start of a path into its module. A method has none.
fn names_of(item: &Item, ItemPath { file, name, .. }: &ItemPath) -> Vec<String> {
    match item.kind {
        ItemKind::Function(Function { receiver: Some(_), .. }) => Vec::new(),
        ItemKind::Function(_) => vec![file.clone()],
        _ => vec![name.clone(), format!("{file}::")],
    }
}

impl Demand {
    /// For each item, whether it is asked for or is needed by one that is.
    pub(crate) fn items(&self, package: &Package, item_paths: &[ItemPath], selection: &FeatureSelection) -> Vec<bool> {
        let mut features: HashSet<&str> = self.features.iter().map(String::as_str).collect();
        for (item_path, feature) in item_paths.iter().zip(&selection.features) {
            if self.enables_module(&item_path.module) {
                features.insert(feature);
            }
        }
        let is_asked_for = |id: &usize| {
            features.contains(selection.features[*id].as_str()) || self.names(&package.items[*id], &item_paths[*id])
        };
        let mut pending = Vec::from_iter((0..package.items.len()).filter(is_asked_for));
        let mut needed = vec![false; package.items.len()];
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut needed[id], true) {
                continue;
            }
            let item = &package.items[id];
            let ungated = item.types().filter(|ty| selection.gating_feature(id, ty).is_none());
            pending.extend(ungated.chain(item.own_types()).filter_map(Type::item));
            if let ItemKind::Resource(resource) = &item.kind {
                pending.extend(resource.methods.iter().map(|(_, function)| function));
            }
        }
        needed
    }

    fn enables_module(&self, module: &[String]) -> bool {
        let is_enabled = |depth| self.features.contains(&module_feature(&module[..depth]));
        (0..=module.len()).any(is_enabled) || (module.is_empty() && self.features.contains("index"))
    }

    fn names(&self, item: &Item, item_path: &ItemPath) -> bool {
        let is_used = |word: &String| self.words.contains(word);
        item_path.module.iter().all(is_used) && names_of(item, item_path).iter().any(is_used)
    }
}
