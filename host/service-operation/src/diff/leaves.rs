//! Takes a resource's properties apart into single values.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use serde_json::value::RawValue;
use wardian_checkpoint::COMPARED;
use wardian_proto::{UNKNOWN_MARKERS, signature};

use super::path::{Path, Segment};

const SECRET: &str = "[secret]";

/// JSON in a text is not taken apart below this depth. Each such text could otherwise nest another 128 levels.
const MAX_DEPTH_OF_TEXTS: usize = 64;

#[derive(Debug, PartialEq)]
pub(super) enum Leaf {
    /// Its value is known only when two states are compared, and is never shown.
    Secret(Option<Json>),
    Unknown,
    /// The JSON text of a property that is nested too deeply to parse. It may hold secrets, so it is only compared.
    TooDeep(String),
    /// A text, a number, a flag, or an empty list or map.
    Plain(Json),
}

impl Leaf {
    pub fn show(&self, mask: &dyn Fn(&str) -> String) -> String {
        match self {
            Self::Secret(_) => SECRET.into(),
            Self::Unknown => "[unknown]".into(),
            Self::TooDeep(_) => "[too deeply nested to show]".into(),
            Self::Plain(Json::String(text)) => Json::String(mask(text)).to_string(),
            Self::Plain(other) if mask(&other.to_string()) == other.to_string().as_str() => other.to_string(),
            Self::Plain(_) => SECRET.into(),
        }
    }
}

/// A null counts as no value. A text that holds a JSON object, such as a policy, is taken apart too.
pub(super) fn leaves_of(properties: Option<&RawValue>) -> BTreeMap<Path, Leaf> {
    let mut leaves = BTreeMap::new();
    let Some(properties) = properties else { return leaves };
    // Each property is parsed on its own, so that one that is too deep does not hide the others.
    let properties: BTreeMap<String, &RawValue> = serde_json::from_str(properties.get()).unwrap_or_default();
    let mut pending = Vec::new();
    for (key, raw) in properties {
        // The engine and providers keep notes of their own under such keys.
        if key.starts_with("__") {
            continue;
        }
        let path = vec![Segment::Key(key)];
        match serde_json::from_str::<Json>(raw.get()) {
            Ok(value) => pending.push((path, value, false)),
            Err(_) => _ = leaves.insert(path, Leaf::TooDeep(raw.get().to_owned())),
        }
    }
    while let Some((path, value, is_in_text)) = pending.pop() {
        let child = |segment| [&path[..], &[segment]].concat();
        match value {
            Json::Null if !is_in_text => {}
            Json::Object(map) if map.get(signature::KEY).is_some_and(|it| it == signature::SECRET) => {
                leaves.insert(path, Leaf::Secret(map.get(COMPARED).cloned()));
            }
            Json::Object(map) if !map.is_empty() => {
                let entries = map.into_iter().filter(|(key, _)| is_in_text || key != signature::KEY);
                pending.extend(entries.map(|(key, value)| (child(Segment::Key(key)), value, is_in_text)));
            }
            Json::Array(items) if !items.is_empty() => {
                let items = items.into_iter().enumerate();
                pending.extend(items.map(|(index, value)| (child(Segment::Index(index)), value, is_in_text)));
            }
            Json::String(text) if UNKNOWN_MARKERS.contains(&text.as_str()) => _ = leaves.insert(path, Leaf::Unknown),
            Json::String(text)
                if path.len() < MAX_DEPTH_OF_TEXTS
                    && let Ok(object @ Json::Object(_)) = serde_json::from_str(&text) =>
            {
                pending.push((path, object, true));
            }
            plain => _ = leaves.insert(path, Leaf::Plain(plain)),
        }
    }
    leaves
}
