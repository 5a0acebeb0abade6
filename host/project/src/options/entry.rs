//! One key of a file of options, read in the ways that people write it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use serde_json::{Map, Value};
use wardian_grants::{Grant, Limit};

use super::{ABSENT, OPTIONS, OptionError, RECORD, resolve};

/// One key of a map, with what an error needs to name it.
pub struct Entry<'a> {
    /// The file, and the key that holds the options in it, with its dot.
    source: (&'a str, &'a str),
    pub key: String,
    pub name: &'a str,
    pub value: &'a Value,
}

pub fn entries<'a>(file: &'a str, top: &'a str, map: &'a Map<String, Value>) -> impl Iterator<Item = Entry<'a>> {
    map.iter().map(move |(name, value)| Entry { source: (file, top), key: format!("{top}{name}"), name, value })
}

/// The keys of one of Wardian's own YAML files, which may be empty. An error quotes none of its text.
pub fn parse(file: &[u8]) -> Result<Map<String, Value>, String> {
    // Unlike `from_slice`, `from_reader` decodes the UTF-16 that Windows PowerShell writes.
    let keys = serde_saphyr::from_reader::<_, Option<_>>(file);
    keys.map(Option::unwrap_or_default).map_err(explain)
}

/// In a user's words, and not those of the YAML reader's options.
pub(crate) fn explain(error: serde_saphyr::Error) -> String {
    error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter)
}

impl<'a> Entry<'a> {
    /// The keys of a map, of which `expected` gives an example.
    pub fn entries(&self, expected: &'static str) -> Result<Vec<Entry<'a>>, OptionError> {
        let map = self.value.as_object().ok_or_else(|| self.mistyped(expected))?;
        let entry =
            |(name, value): (&'a String, _)| Entry { key: format!("{}.{name}", self.key), name, value, ..*self };
        Ok(map.iter().map(entry).collect())
    }

    /// The items of a list. One that stands alone needs no brackets.
    pub fn items(&self) -> Vec<Entry<'a>> {
        let item = |key, value| Entry { key, value, ..*self };
        match self.value {
            Value::Null => Vec::new(),
            Value::Array(items) => {
                items.iter().enumerate().map(|(i, it)| item(format!("{}[{i}]", self.key), it)).collect()
            }
            alone => vec![item(self.key.clone(), alone)],
        }
    }

    pub fn text(&self, expected: &'static str) -> Result<String, OptionError> {
        let text =
            self.value.as_str().map(str::trim).filter(|text| !text.is_empty() && !text.contains(char::is_control));
        text.map(str::to_owned).ok_or_else(|| self.mistyped(expected))
    }

    pub fn get<T>(&self, read: impl FnOnce(&Self) -> Result<T, OptionError>) -> Result<Option<T>, OptionError> {
        (!self.value.is_null()).then(|| read(self)).transpose()
    }

    pub fn flag(&self) -> Result<bool, OptionError> {
        match self.value {
            Value::Bool(value) => Some(*value),
            Value::String(text) => flag(text),
            Value::Number(_) => flag(&describe(self.value)),
            _ => None,
        }
        .ok_or_else(|| self.mistyped("`true` or `false`"))
    }

    pub fn path(&self, root: &Path) -> Result<PathBuf, OptionError> {
        let text = self.value.as_str().filter(|text| !text.trim().is_empty());
        let text = text.ok_or_else(|| self.mistyped("a path"))?;
        if text.contains(char::is_control) {
            // Between double quotes YAML reads `out\release` as holding a carriage return.
            return Err(self.mistyped("a path without control characters; write `/` in place of `\\`"));
        }
        let has_drive = matches!(text.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
        if has_drive && !cfg!(windows) {
            return Err(self.mistyped("a path on this machine; write it relative to the project's folder"));
        }
        Ok(resolve(root, text))
    }

    /// A whole number that is not negative. The engine sends every number as a double.
    pub fn number(&self) -> Option<u64> {
        self.value.as_f64().filter(|number| number.fract() == 0.0 && *number >= 0.0).map(|number| number as u64)
    }

    pub fn size(&self) -> Option<u64> {
        self.number().or_else(|| self.value.as_str()?.trim().parse::<ByteSize>().ok().map(|size| size.as_u64()))
    }

    pub fn duration(&self) -> Option<Duration> {
        humantime::parse_duration(self.value.as_str()?.trim()).ok()
    }

    pub fn mistyped(&self, expected: &'static str) -> OptionError {
        OptionError::Mistyped {
            file: self.source.0.into(),
            key: self.key.clone(),
            found: describe(self.value),
            expected,
        }
    }

    /// The error for a key of the runtime options that is none of `valid`.
    pub(super) fn unknown(&self, valid: &'static [&'static str]) -> OptionError {
        let levels = [
            ("", OPTIONS),
            ("absent.", ABSENT),
            ("record.", RECORD),
            ("grants.", Grant::KEYS),
            ("limits.", Limit::KEYS),
        ];
        self.unknown_among(valid, &levels)
    }

    /// Looks for the nearest key at every level, because a wrong indentation is as common as a wrong letter.
    pub fn unknown_among(&self, valid: &'static [&'static str], levels: &[(&str, &[&str])]) -> OptionError {
        let letters = |name: &str| name.to_lowercase().replace(['-', '_', '.', ' '], "");
        let typed = letters(self.name);
        let (file, top) = self.source;
        let nearest = levels
            .iter()
            .flat_map(|(level, names)| names.iter().map(move |name| (*name, format!("{top}{level}{name}"))))
            .map(|(name, key)| (strsim::jaro_winkler(&typed, &letters(name)), name, key))
            .filter(|(likeness, ..)| *likeness > 0.8)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, name, key)| if valid.contains(&name) { name.to_owned() } else { key });
        OptionError::Unknown { file: file.into(), key: self.key.clone(), nearest, valid }
    }
}

pub(super) fn flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "a map".to_owned(),
        Value::String(text) => format!("{text:?}"),
        // Shown as it was typed: `512`, not the engine's `512.0`.
        Value::Number(number) => number.as_f64().map_or_else(|| number.to_string(), |number| number.to_string()),
        Value::Bool(_) => value.to_string(),
        Value::Null => "empty".to_owned(),
    }
}
