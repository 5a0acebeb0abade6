//! The runtime options of `Pulumi.yaml`, and the environment variables that override them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use serde_json::{Map, Value};

const OPTIONS: &[&str] = &["allow-incomplete", "binary", "limits", "report-dir"];
const LIMITS: &[&str] = &["memory"];

/// One WebAssembly page. Nothing runs in less, so a smaller limit is a number whose unit was forgotten.
const LEAST_MEMORY: u64 = 64 * 1024;

/// How to build and run a program.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// A built component to run, in place of building the project.
    pub binary: Option<PathBuf>,
    /// Whether an update may go on to its delete phase although it skipped a callback.
    pub allow_incomplete: bool,
    /// The folder that reports are also written to.
    pub report_dir: Option<PathBuf>,
    pub limits: Limits,
}

/// What the guest may use. `None` leaves a limit at the sandbox's default.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// In bytes.
    pub memory: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    #[error(
        "unknown key `{}` in Pulumi.yaml{}; the valid keys there are `{}`",
        key.escape_debug(),
        nearest.as_ref().map(|nearest| format!(" (did you mean `{nearest}`?)")).unwrap_or_default(),
        valid.join("`, `")
    )]
    Unknown { key: String, nearest: Option<String>, valid: &'static [&'static str] },
    #[error("`{key}` in Pulumi.yaml is {found}, but must be {expected}")]
    Mistyped { key: String, found: String, expected: &'static str },
    #[error("the environment variable {name} is {found:?}, but must be `true` or `false`")]
    Variable { name: &'static str, found: OsString },
}

impl Options {
    /// Reads `runtime.options`, then the overrides in `environment`. Relative paths in either are joined to `root`.
    ///
    /// A key with no value and an empty variable both count as unset.
    pub fn read(
        root: &Path,
        options: &Map<String, Value>,
        environment: impl Fn(&str) -> Option<OsString>,
    ) -> Result<Self, OptionError> {
        let mut read = Self::default();
        for entry in entries("runtime.options", options) {
            match entry.name {
                "allow-incomplete" => read.allow_incomplete = entry.get(Entry::flag)?.unwrap_or_default(),
                "binary" => read.binary = entry.get(|entry| entry.path(root))?,
                "limits" => read.limits = entry.get(Entry::limits)?.unwrap_or_default(),
                "report-dir" => read.report_dir = entry.get(|entry| entry.path(root))?,
                _ => return Err(entry.unknown(OPTIONS)),
            }
        }

        let variable = |name| environment(name).filter(|value| !value.is_empty());
        let name = "WARDIAN_ALLOW_INCOMPLETE";
        if let Some(found) = variable(name) {
            read.allow_incomplete = found.to_str().and_then(flag).ok_or(OptionError::Variable { name, found })?;
        }
        if let Some(directory) = variable("WARDIAN_REPORT_DIR") {
            read.report_dir = Some(root.join(directory));
        }
        Ok(read)
    }
}

/// One key of a map, with what an error needs to name it.
struct Entry<'a> {
    parent: &'a str,
    name: &'a str,
    value: &'a Value,
}

fn entries<'a>(parent: &'a str, map: &'a Map<String, Value>) -> impl Iterator<Item = Entry<'a>> {
    map.iter().map(move |(name, value)| Entry { parent, name, value })
}

impl Entry<'_> {
    fn get<T>(&self, read: impl FnOnce(&Self) -> Result<T, OptionError>) -> Result<Option<T>, OptionError> {
        (!self.value.is_null()).then(|| read(self)).transpose()
    }

    fn flag(&self) -> Result<bool, OptionError> {
        match self.value {
            Value::Bool(value) => Some(*value),
            Value::String(text) => flag(text),
            Value::Number(_) => flag(&describe(self.value)),
            _ => None,
        }
        .ok_or_else(|| self.mistyped("`true` or `false`"))
    }

    fn path(&self, root: &Path) -> Result<PathBuf, OptionError> {
        let text = self.value.as_str().filter(|text| !text.trim().is_empty());
        let text = text.ok_or_else(|| self.mistyped("a path, relative to the project's folder"))?;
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

    fn size(&self) -> Result<u64, OptionError> {
        match self.value {
            // The engine sends every number as a double.
            Value::Number(number) => number.as_f64().filter(|bytes| bytes.fract() == 0.0).map(|bytes| bytes as u64),
            Value::String(text) => text.trim().parse::<ByteSize>().ok().map(|size| size.as_u64()),
            _ => None,
        }
        .filter(|bytes| *bytes >= LEAST_MEMORY)
        .ok_or_else(|| self.mistyped("a size of at least 64KiB, such as `512MiB` (a bare number counts bytes)"))
    }

    fn limits(&self) -> Result<Limits, OptionError> {
        let map = self.value.as_object().ok_or_else(|| self.mistyped("a map, such as `{ memory: 512MiB }`"))?;
        let mut limits = Limits::default();
        for entry in entries(&self.key(), map) {
            match entry.name {
                "memory" => limits.memory = entry.get(Entry::size)?,
                _ => return Err(entry.unknown(LIMITS)),
            }
        }
        Ok(limits)
    }

    fn key(&self) -> String {
        format!("{}.{}", self.parent, self.name)
    }

    fn mistyped(&self, expected: &'static str) -> OptionError {
        OptionError::Mistyped { key: self.key(), found: describe(self.value), expected }
    }

    /// Looks for the nearest key at every level, because a wrong indentation is as common as a wrong letter.
    fn unknown(&self, valid: &'static [&'static str]) -> OptionError {
        let letters = |name: &str| name.to_lowercase().replace(['-', '_', '.', ' '], "");
        let typed = letters(self.name);
        let options = OPTIONS.iter().map(|name| (*name, format!("runtime.options.{name}")));
        let limits = LIMITS.iter().map(|name| (*name, format!("runtime.options.limits.{name}")));
        let nearest = options
            .chain(limits)
            .map(|(name, key)| (strsim::jaro_winkler(&typed, &letters(name)), name, key))
            .filter(|(likeness, ..)| *likeness > 0.8)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, name, key)| if valid.contains(&name) { name.to_owned() } else { key });
        OptionError::Unknown { key: self.key(), nearest, valid }
    }
}

/// Joins a path from `Pulumi.yaml` to `root`. The file may have been written on Windows, so `\` separates too.
pub(crate) fn resolve(root: &Path, path: &str) -> PathBuf {
    let as_written = root.join(path);
    let found = if as_written.exists() { as_written } else { root.join(path.replace('\\', "/")) };
    found.components().collect()
}

fn flag(text: &str) -> Option<bool> {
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
        Value::Bool(_) | Value::Null => value.to_string(),
    }
}
