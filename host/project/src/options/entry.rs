//! Reading one key of an options file, in any of the forms in which people write its value.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use serde_json::{Map, Value};
use wardian_grants::{Grant, Limit};

use super::{ABSENT, LanguageName, OPTIONS, OptionError, RECORD, resolve};

/// The Jaro-Winkler similarity above which a valid key is suggested for an unknown key.
const MIN_SIMILARITY: f64 = 0.8;

/// One key of a map, with what an error needs to name it.
pub struct Entry<'a> {
    /// The file's name, for errors.
    file: &'a str,
    /// The key that holds all the options in that file, with its final dot, such as `runtime.options.`.
    prefix: &'a str,
    /// The full key, such as `runtime.options.limits.memory`.
    pub key: String,
    /// The last part of the key, such as `memory`.
    pub name: &'a str,
    pub value: &'a Value,
}

pub fn entries<'a>(file: &'a str, prefix: &'a str, map: &'a Map<String, Value>) -> impl Iterator<Item = Entry<'a>> {
    map.iter().map(move |(name, value)| Entry { file, prefix, key: format!("{prefix}{name}"), name, value })
}

/// The keys of one of Wardian's own YAML files, which may be empty. An error quotes none of its text.
pub fn parse(file: &[u8]) -> Result<Map<String, Value>, String> {
    // Unlike `from_slice`, `from_reader` decodes the UTF-16 that Windows PowerShell writes.
    let keys = serde_saphyr::from_reader::<_, Option<_>>(file);
    keys.map(Option::unwrap_or_default).map_err(describe_yaml_error)
}

/// The error's message for a user. It quotes no line of the file, and does not mention the YAML parser's options.
pub(crate) fn describe_yaml_error(error: serde_saphyr::Error) -> String {
    error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter)
}

impl<'a> Entry<'a> {
    /// The entries of this value, which must be a map. If it is not, the error says that it must be `expected`.
    pub fn entries(&self, expected: &'static str) -> Result<Vec<Entry<'a>>, OptionError> {
        let map = self.value.as_object().ok_or_else(|| self.mistyped(expected))?;
        let entry =
            |(name, value): (&'a String, _)| Entry { key: format!("{}.{name}", self.key), name, value, ..*self };
        Ok(map.iter().map(entry).collect())
    }

    /// The items of a list. A value that is not a list counts as a list of one item.
    pub fn items(&self) -> Vec<Entry<'a>> {
        let item = |key, value| Entry { key, value, ..*self };
        match self.value {
            Value::Null => Vec::new(),
            Value::Array(items) => {
                items.iter().enumerate().map(|(index, value)| item(format!("{}[{index}]", self.key), value)).collect()
            }
            single => vec![item(self.key.clone(), single)],
        }
    }

    pub fn text(&self, expected: &'static str) -> Result<String, OptionError> {
        match self.value.as_str().map(str::trim) {
            Some(text) if !text.is_empty() && !text.contains(char::is_control) => Ok(text.to_owned()),
            _ => Err(self.mistyped(expected)),
        }
    }

    /// Reads the value with `read`, or returns `None` if the key has no value.
    pub fn get<T>(&self, read: impl FnOnce(&Self) -> Result<T, OptionError>) -> Result<Option<T>, OptionError> {
        if self.value.is_null() {
            return Ok(None);
        }
        read(self).map(Some)
    }

    pub fn flag(&self) -> Result<bool, OptionError> {
        let parsed = match self.value {
            Value::Bool(value) => Some(*value),
            Value::String(text) => parse_flag(text),
            Value::Number(_) => parse_flag(&describe(self.value)),
            _ => None,
        };
        parsed.ok_or_else(|| self.mistyped("`true` or `false`"))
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
        let number = self.value.as_f64()?;
        if number.fract() == 0.0 && number >= 0.0 { Some(number as u64) } else { None }
    }

    pub fn size(&self) -> Option<u64> {
        if let Some(bytes) = self.number() {
            return Some(bytes);
        }
        let size: ByteSize = self.value.as_str()?.trim().parse().ok()?;
        Some(size.as_u64())
    }

    pub fn duration(&self) -> Option<Duration> {
        humantime::parse_duration(self.value.as_str()?.trim()).ok()
    }

    pub fn mistyped(&self, expected: &'static str) -> OptionError {
        OptionError::Mistyped { file: self.file.into(), key: self.key.clone(), found: describe(self.value), expected }
    }

    /// The error for a key of the runtime options that is none of `valid`.
    pub(super) fn unknown(&self, valid: &'static [&'static str]) -> OptionError {
        let levels = [
            ("", OPTIONS),
            ("", LanguageName::Nodejs.options()),
            ("", LanguageName::Python.options()),
            ("absent.", ABSENT),
            ("record.", RECORD),
            ("grants.", Grant::KEYS),
            ("limits.", Limit::KEYS),
        ];
        self.unknown_among(valid, &levels)
    }

    /// The error for a key that is none of `valid`. It suggests the most similar key from any of the `levels`, because
    /// a wrong indentation is as common as a wrong letter.
    pub fn unknown_among(&self, valid: &'static [&'static str], levels: &[(&str, &[&str])]) -> OptionError {
        let normalize = |name: &str| name.to_lowercase().replace(['-', '_', '.', ' '], "");
        let typed = normalize(self.name);
        let mut nearest = None;
        let mut best_similarity = 0.0;
        for (level, names) in levels {
            for name in *names {
                let similarity = strsim::jaro_winkler(&typed, &normalize(name));
                if similarity > MIN_SIMILARITY && similarity >= best_similarity {
                    best_similarity = similarity;
                    let is_same_level = valid.contains(name);
                    nearest =
                        Some(if is_same_level { name.to_string() } else { format!("{}{level}{name}", self.prefix) });
                }
            }
        }
        OptionError::Unknown { file: self.file.into(), key: self.key.clone(), nearest, valid }
    }
}

pub(super) fn parse_flag(text: &str) -> Option<bool> {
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
