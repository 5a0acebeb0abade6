//! The old and new values of a step, as a reviewer sees them.
//!
//! Both sides are taken apart into leaves, and a leaf is shown if it differs and the provider counts it as a change.

mod leaves;
mod path;
mod states;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use self::leaves::{Leaf, leaves_of};
use self::path::{Path, Segment};
pub use self::states::steps_between;
use crate::sanitizer::clip;

const MAX_VALUE_BYTES: usize = 16 << 10;
const MAX_PATH_BYTES: usize = 1 << 10;
const MAX_STEP_BYTES: usize = 256 << 10;
const MAX_OPERATION_BYTES: usize = 32 << 20;

const HIDDEN: &str = "[hidden]";

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Diff {
    pub properties: Vec<PropertyDiff>,
    /// How many more differ, for which there was no room.
    pub omitted: u32,
}

/// Each side is JSON text or a word in brackets, and is empty if that side has no value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PropertyDiff {
    pub path: String,
    pub old: String,
    pub new: String,
    pub replaces: bool,
}

/// What a provider says of one path.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ProviderDiff {
    /// Such as `update` or `add-replace`.
    diff_kind: String,
    /// Whether it has compared with the old inputs. Otherwise it has compared with the old outputs.
    input_diff: bool,
}

#[derive(Default)]
pub(crate) struct Side<'a> {
    pub values: Option<&'a RawValue>,
    pub outputs: Option<&'a RawValue>,
}

#[derive(Default)]
pub(crate) struct Comparison<'a> {
    pub old: Side<'a>,
    pub new: Option<&'a RawValue>,
    /// The top-level keys that differ, and those that force a replacement. `detailed` says more, if it is there.
    pub changed: &'a [String],
    pub replacing: &'a [String],
    pub detailed: Option<&'a BTreeMap<String, ProviderDiff>>,
    /// The paths whose values the program has asked not to show. Each is a list of keys and indices.
    pub hidden: &'a [Json],
}

#[derive(Clone, Copy)]
struct Change {
    replaces: bool,
    is_against_outputs: bool,
}

/// Compares the steps of one operation.
pub(crate) struct Differ<'a> {
    mask: &'a (dyn Fn(&str) -> String + Sync),
    bytes_left: usize,
}

impl<'a> Differ<'a> {
    pub fn new(mask: &'a (dyn Fn(&str) -> String + Sync)) -> Self {
        Self { mask, bytes_left: MAX_OPERATION_BYTES }
    }

    pub fn compare(&mut self, comparison: &Comparison) -> Diff {
        let changes = comparison.changes();
        let new = leaves_of(comparison.new);
        let old = leaves_of(comparison.old.values);
        let needs_outputs = changes.values().any(|change| change.is_against_outputs);
        let outputs = leaves_of(if needs_outputs { comparison.old.outputs } else { None });
        let hidden = Vec::from_iter(comparison.hidden.iter().map(path::of_list));

        let mut diff = Diff::default();
        let mut step_bytes = 0;
        for path in BTreeSet::from_iter(old.keys().chain(new.keys())) {
            let change = change_at(&changes, path);
            if change.is_none() && !changes.is_empty() {
                continue;
            }
            let after = new.get(path);
            let mut before = old.get(path);
            // The resource may have drifted from inputs that are still the same.
            let is_in_outputs = outputs.contains_key(path) || changes.contains_key(path);
            if change.is_some_and(|change| change.is_against_outputs) && before == after && is_in_outputs {
                before = outputs.get(path);
            }
            // Two secrets look alike, and only the provider knows whether they differ.
            let is_changed_secret = change.is_some() && after == Some(&Leaf::Secret(None));
            if before == after && !is_changed_secret {
                continue;
            }
            let is_hidden = hidden.iter().any(|hidden| path::starts_with(path, hidden));
            let show = |leaf: Option<&Leaf>| match leaf {
                None => String::new(),
                Some(_) if is_hidden => HIDDEN.into(),
                Some(leaf) => leaf.show(self.mask),
            };
            let (old, new) = clip_pair(show(before), show(after));
            let path = clip(path::show(path, self.mask), MAX_PATH_BYTES);
            let bytes = path.len() + old.len() + new.len() + size_of::<PropertyDiff>();
            if step_bytes + bytes > MAX_STEP_BYTES.min(self.bytes_left) {
                diff.omitted += 1;
                continue;
            }
            step_bytes += bytes;
            diff.properties.push(PropertyDiff { path, old, new, replaces: change.is_some_and(|it| it.replaces) });
        }
        self.bytes_left -= step_bytes;
        diff
    }
}

impl Comparison<'_> {
    /// Empty if the provider has not said what differs.
    fn changes(&self) -> BTreeMap<Path, Change> {
        let mut changes = BTreeMap::new();
        for (text, ProviderDiff { diff_kind, input_diff }) in self.detailed.into_iter().flatten() {
            let change = Change { replaces: diff_kind.ends_with("-replace"), is_against_outputs: !input_diff };
            changes.insert(path::parse(text), change);
        }
        if changes.is_empty() {
            for key in self.changed.iter().chain(self.replacing) {
                let change = Change { replaces: self.replacing.contains(key), is_against_outputs: false };
                changes.insert(vec![Segment::Key(key.clone())], change);
            }
        }
        changes
    }
}

/// The change that a leaf is part of. A secret or an unknown is one leaf, so a change may also be inside it.
fn change_at(changes: &BTreeMap<Path, Change>, path: &Path) -> Option<Change> {
    if let Some(around) = (1..=path.len()).rev().find_map(|length| changes.get(&path[..length])) {
        return Some(*around);
    }
    let (next, change) = changes.range(path.clone()..).next()?;
    if next.starts_with(path) { Some(*change) } else { None }
}

/// Cuts two long texts so that their first difference still shows.
fn clip_pair(old: String, new: String) -> (String, String) {
    if old.len().max(new.len()) <= MAX_VALUE_BYTES {
        return (old, new);
    }
    let common = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    let start = old.floor_char_boundary(common.saturating_sub(MAX_VALUE_BYTES / 64));
    let cut = |text: &str| {
        let rest = if start == 0 { text.to_owned() } else { format!("[cut] {}", &text[start..]) };
        clip(rest, MAX_VALUE_BYTES)
    };
    (cut(&old), cut(&new))
}
