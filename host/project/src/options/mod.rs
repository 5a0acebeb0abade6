//! The runtime options of `Pulumi.yaml`, and the environment variables that override them.

mod entry;
mod permissions;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use wardian_grants::RequestedPermissions;

pub(crate) use self::entry::explain;
use self::entry::{Entry, entries, flag};
pub use self::permissions::{PermissionsError, PolicyError, operators_policy};

/// Reads other files of settings in the way that the runtime options are read.
pub mod keys {
    pub use super::entry::{Entry, entries, parse};
    pub use super::permissions::{absent, caps, grants, host, limits};
}

const OPTIONS: &[&str] = &["absent", "allow-incomplete", "binary", "grants", "limits", "record", "report-dir"];
const ABSENT: &[&str] = &["env", "files"];
const RECORD: &[&str] = &["dir", "max-size", "recipients"];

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
    /// The grants and limits that the project asks for. [`permissions`](crate::Project::permissions) has what it gets.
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
        let mut read = Self::default();
        for entry in entries("Pulumi.yaml", "runtime.options.", options) {
            match entry.name {
                "absent" => {
                    read.permissions.absent = entry.get(|entry| permissions::absent(entry, root))?.unwrap_or_default()
                }
                "allow-incomplete" => read.allow_incomplete = entry.get(Entry::flag)?.unwrap_or_default(),
                "binary" => read.binary = entry.get(|entry| entry.path(root))?,
                "grants" => {
                    read.permissions.grants = entry.get(|entry| permissions::grants(entry, root))?.unwrap_or_default()
                }
                "limits" => read.permissions.limits = entry.get(permissions::limits)?.unwrap_or_default(),
                "record" => read.record = entry.get(|entry| record(entry, root))?,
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
        if let Some(directory) = variable("WARDIAN_RECORD_DIR") {
            read.record.get_or_insert_default().dir = root.join(directory);
        }
        if let (Some(record), Some(list)) = (&mut read.record, variable("WARDIAN_RECORD_RECIPIENTS")) {
            record.recipients = list.to_string_lossy().replace(',', " ").split_whitespace().map(Into::into).collect();
        }
        Ok(read)
    }
}

fn record(option: &Entry, root: &Path) -> Result<RecordOptions, OptionError> {
    const EXPECTED: &str = "a map with a folder, such as `{ dir: recordings }`";
    let (mut record, mut dir) = (RecordOptions::default(), None);
    for entry in option.entries(EXPECTED)? {
        match entry.name {
            "dir" => dir = entry.get(|entry| entry.path(root))?,
            "max-size" => {
                record.max_size = entry.get(|it| it.size().ok_or_else(|| it.mistyped("a size, such as `256MiB`")))?;
            }
            "recipients" => {
                let recipient = |item: &Entry| item.text("a public key, such as `age1...`");
                record.recipients = entry.items().iter().map(recipient).collect::<Result<_, _>>()?;
            }
            _ => return Err(entry.unknown(RECORD)),
        }
    }
    Ok(RecordOptions { dir: dir.ok_or_else(|| option.mistyped(EXPECTED))?, ..record })
}

/// Joins a path from `Pulumi.yaml` to `root`. The file may have been written on Windows, so `\` separates too.
pub(crate) fn resolve(root: &Path, path: &str) -> PathBuf {
    let as_written = root.join(path);
    let found = if as_written.exists() { as_written } else { root.join(path.replace('\\', "/")) };
    found.components().collect()
}
