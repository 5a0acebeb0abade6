//! The runtime options of `Pulumi.yaml`, and the environment variables that override them.

mod entry;
mod language;
mod permissions;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use wardian_grants::RequestedPermissions;

pub(crate) use self::entry::describe_yaml_error;
use self::entry::{Entry, entries, parse_flag};
pub use self::language::LanguageName;
pub use self::permissions::{PermissionsError, PolicyError, operators_policy};

/// Reads other settings files in the way that the runtime options are read.
pub mod settings_file {
    pub use super::entry::{Entry, entries, parse};
    pub use super::permissions::{absent, grants, host, limit_caps, limits};
}

pub(crate) const OPTIONS: &[&str] =
    &["absent", "allow-incomplete", "answers-dir", "binary", "grants", "language", "limits", "record", "report-dir"];
const ABSENT: &[&str] = &["env", "files"];
const RECORD: &[&str] = &["dir", "max-size", "recipients"];

/// How to build and run a program.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// A built component to run, in place of building the project.
    pub binary: Option<PathBuf>,
    /// `None` leaves the language to be found from the project's files.
    pub language: Option<LanguageName>,
    /// The options that are among some language's own [`LanguageName::options`]. The language reads them.
    pub of_language: Map<String, Value>,
    /// Whether an update may go on to its delete phase although it skipped a callback.
    pub allow_incomplete: bool,
    /// The folder that reports are also written to.
    pub report_dir: Option<PathBuf>,
    /// The folder that has each stack's answers to its invokes, which a run writes and a check reads.
    pub answers_dir: Option<PathBuf>,
    /// The requested grants and limits. [`Project::permissions`](crate::Project::permissions) gives the effective ones.
    pub permissions: RequestedPermissions,
    pub record: Option<RecordOptions>,
}

/// Where to record runs, and for whom.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordOptions {
    pub dir: PathBuf,
    pub recipients: Vec<String>,
    /// In bytes.
    pub max_size: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    #[error(
        "unknown key `{}` in {file}{}; the valid keys there are `{}`",
        key.escape_debug(),
        nearest.as_ref().map(|nearest| format!(" (did you mean `{nearest}`?)")).unwrap_or_default(),
        valid.join("`, `")
    )]
    Unknown { file: String, key: String, nearest: Option<String>, valid: &'static [&'static str] },
    #[error("`{key}` in {file} is {found}, but must be {expected}")]
    Mistyped { file: String, key: String, found: String, expected: &'static str },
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
        let mut parsed = Self::from_file(root, options)?;
        parsed.apply_environment(root, environment)?;
        Ok(parsed)
    }

    fn from_file(root: &Path, options: &Map<String, Value>) -> Result<Self, OptionError> {
        let mut parsed = Self::default();
        for entry in entries("Pulumi.yaml", "runtime.options.", options) {
            match entry.name {
                "absent" => {
                    parsed.permissions.absent = entry.get(|entry| permissions::absent(entry, root))?.unwrap_or_default()
                }
                "allow-incomplete" => parsed.allow_incomplete = entry.get(Entry::flag)?.unwrap_or_default(),
                "answers-dir" => parsed.answers_dir = entry.get(|entry| entry.path(root))?,
                "binary" => parsed.binary = entry.get(|entry| entry.path(root))?,
                "grants" => {
                    parsed.permissions.grants = entry.get(|entry| permissions::grants(entry, root))?.unwrap_or_default()
                }
                "language" => parsed.language = entry.get(LanguageName::read)?,
                "limits" => parsed.permissions.limits = entry.get(permissions::limits)?.unwrap_or_default(),
                "record" => parsed.record = entry.get(|entry| record_options(entry, root))?,
                "report-dir" => parsed.report_dir = entry.get(|entry| entry.path(root))?,
                name if LanguageName::with_option(name).is_some() => {
                    parsed.of_language.insert(name.to_owned(), entry.value.clone());
                }
                _ => return Err(entry.unknown(OPTIONS)),
            }
        }
        Ok(parsed)
    }

    fn apply_environment(
        &mut self,
        root: &Path,
        environment: impl Fn(&str) -> Option<OsString>,
    ) -> Result<(), OptionError> {
        let variable = |name| environment(name).filter(|value| !value.is_empty());
        let name = "WARDIAN_ALLOW_INCOMPLETE";
        if let Some(found) = variable(name) {
            self.allow_incomplete = found.to_str().and_then(parse_flag).ok_or(OptionError::Variable { name, found })?;
        }
        if let Some(directory) = variable("WARDIAN_REPORT_DIR") {
            self.report_dir = Some(root.join(directory));
        }
        if let Some(directory) = variable("WARDIAN_ANSWERS_DIR") {
            self.answers_dir = Some(root.join(directory));
        }
        if let Some(directory) = variable("WARDIAN_RECORD_DIR") {
            self.record.get_or_insert_default().dir = root.join(directory);
        }
        if let Some(list) = variable("WARDIAN_RECORD_RECIPIENTS")
            && let Some(record) = &mut self.record
        {
            let list = list.to_string_lossy().replace(',', " ");
            record.recipients = list.split_whitespace().map(Into::into).collect();
        }
        Ok(())
    }
}

fn record_options(option: &Entry, root: &Path) -> Result<RecordOptions, OptionError> {
    const EXPECTED: &str = "a map with a folder, such as `{ dir: recordings }`";
    let mut dir = None;
    let mut max_size = None;
    let mut recipients = Vec::new();
    for entry in option.entries(EXPECTED)? {
        match entry.name {
            "dir" => dir = entry.get(|entry| entry.path(root))?,
            "max-size" => {
                let size = |entry: &Entry| entry.size().ok_or_else(|| entry.mistyped("a size, such as `256MiB`"));
                max_size = entry.get(size)?;
            }
            "recipients" => {
                let recipient = |item: &Entry| item.text("a public key, such as `age1...`");
                recipients = entry.items().iter().map(recipient).collect::<Result<_, _>>()?;
            }
            _ => return Err(entry.unknown(RECORD)),
        }
    }
    let dir = dir.ok_or_else(|| option.mistyped(EXPECTED))?;
    Ok(RecordOptions { dir, recipients, max_size })
}

/// Joins a path from `Pulumi.yaml` to `root`. The file may have been written on Windows, so `\` separates too.
pub(crate) fn resolve(root: &Path, path: &str) -> PathBuf {
    let as_written = root.join(path);
    let found = if as_written.exists() { as_written } else { root.join(path.replace('\\', "/")) };
    found.components().collect()
}
