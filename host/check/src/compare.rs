//! Compares what a program gives a resource with what the engine stored, which the provider had filled in.

use std::collections::BTreeMap;

use wardian_engine_mock::Resource;
use wardian_value::{Content, Node, Value, View};

/// The list in which a bridged provider names the entries of a map that it added itself.
const DEFAULTS: &str = "__defaults";

/// The input that a provider fills in itself if the program leaves it out.
const NAME: &str = "name";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Comparison {
    Same,
    /// Only the provider, or a value that is unknown here, could tell.
    Unsure,
    Different,
}

use Comparison::{Different, Same, Unsure};

pub(crate) fn input(key: &str, new: &Resource, old: &Resource) -> Comparison {
    // Few providers give the engine the inputs of a remote component that they build.
    if !new.custom && old.inputs.is_empty() && new.remote {
        return Unsure;
    }
    // The engine stores a local component's and a Stash's inputs as they were given.
    let verbatim = !new.custom && !new.remote || new.kind == "pulumi:index:Stash";
    let defaults = old.inputs.get(DEFAULTS).map(Value::view);
    let new_input = new.inputs.get(key).map(Value::view);
    let old_input = old.inputs.get(key).map(Value::view);
    if key == NAME && new_input.is_none() && !verbatim && old_input.is_some_and(is_generated_name) {
        return Same;
    }
    let comparison = entry(key, new_input, old_input, defaults, verbatim);
    // The mock applies `ignoreChanges` to whole inputs only.
    let is_below = |path: &String| path.strip_prefix(key).is_some_and(|rest| rest.starts_with(['.', '[']));
    if new.ignore_changes.iter().any(is_below) { comparison.min(Unsure) } else { comparison }
}

/// Whether a name has the suffix of a provider's auto-naming: a dash and seven or eight hexadecimal digits. The
/// provider keeps such a name, even for a resource that has since been renamed.
fn is_generated_name(name: View) -> bool {
    let suffix = name.as_str().and_then(|name| name.rsplit_once('-')).unwrap_or_default().1;
    (7..=8).contains(&suffix.len()) && suffix.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

fn entry(key: &str, new: Option<View>, old: Option<View>, defaults: Option<View>, verbatim: bool) -> Comparison {
    let is_set = |value: &View| *value.unmarked().root() != Node::Null;
    match (new.filter(is_set), old.filter(is_set)) {
        (Some(new), Some(old)) => values(new, old, verbatim),
        (None, None) => Same,
        (Some(only), None) | (None, Some(only))
            if *only.unmarked().root() == Node::Unknown && (new.is_some() || verbatim) =>
        {
            Unsure
        }
        _ if verbatim => Different,
        // Providers drop what is empty.
        (Some(new), None) if is_empty(new) => Unsure,
        (Some(_), None) => Different,
        (None, Some(_)) if key.starts_with("__") => Same,
        (None, Some(old)) => {
            let Some(defaults) = defaults else { return Unsure };
            if defaults.unmarked().children().any(|name| name.as_str() == Some(key)) {
                Same
            } else if is_empty(old) {
                Unsure
            } else {
                Different
            }
        }
    }
}

fn is_empty(value: View) -> bool {
    let root = value.unmarked().root();
    matches!(root, Node::List(_) | Node::Map(_)) && root.arity() == 0
}

/// This recurses no deeper than the stored value, whose depth its reader has bounded.
fn values(new: View, old: View, verbatim: bool) -> Comparison {
    let new = new.unmarked();
    let old = old.unmarked();
    match (new.root(), old.root()) {
        (Node::Unknown, _) | (_, Node::Unknown) => Unsure,
        (Node::Map(ours), Node::Map(theirs)) | (Node::ArchiveOf(ours), Node::ArchiveOf(theirs)) => {
            let new: BTreeMap<_, _> = ours.iter().map(String::as_str).zip(new.children()).collect();
            let old: BTreeMap<_, _> = theirs.iter().map(String::as_str).zip(old.children()).collect();
            let keys = new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)));
            let defaults = old.get(DEFAULTS).copied();
            keys.map(|key| entry(key, new.get(key).copied(), old.get(key).copied(), defaults, verbatim))
                .max()
                .unwrap_or(Same)
        }
        (Node::List(ours), Node::List(theirs)) if ours == theirs => {
            new.children().zip(old.children()).map(|(new, old)| values(new, old, verbatim)).max().unwrap_or(Same)
        }
        // Even at the same path or URI, the content may have changed.
        (Node::Asset(location) | Node::Archive(location), theirs) if !matches!(location, Content::Text(_)) => {
            if new.root() == theirs { Unsure } else { Different }
        }
        (Node::Reference(ours), Node::Reference(theirs)) if ours.urn == theirs.urn => Same,
        (ours, theirs) if ours == theirs => Same,
        // A provider's configuration is stored as JSON text, or parsed from it.
        (Node::Text(_), Node::Text(_)) => Different,
        (_, Node::Text(text)) if !verbatim => as_json(new, text),
        (Node::Text(text), _) if !verbatim => as_json(old, text),
        _ => Different,
    }
}

fn as_json(value: View, text: &str) -> Comparison {
    let Ok(parsed) = serde_json::from_str::<serde_json::Value>(text) else { return Different };
    values(value, Value::from(parsed).view(), true)
}
