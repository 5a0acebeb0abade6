//! The options `grants`, `absent` and `limits`, and the operator's policy, which caps grants and limits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use wardian_grants::{Absent, Grant, Grants, Limit, Limits, Policy, PolicyViolation, RequestedPermissions, Unit};

use super::entry::{Entry, entries, parse};
use super::{ABSENT, OptionError};
use crate::Project;

const POLICY_VARIABLE: &str = "WARDIAN_POLICY";

/// One WebAssembly page. Nothing runs in less, so a smaller limit is a number whose unit was forgotten.
const MIN_MEMORY: u64 = 64 * 1024;

/// Why a project cannot have the permissions that it requests.
#[derive(Debug, thiserror::Error)]
pub enum PermissionsError {
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    PolicyViolation(#[from] PolicyViolation),
}

#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error("{POLICY_VARIABLE} is `{}`, but must be an absolute path, so that no project can supply it", .0.display())]
    Relative(PathBuf),
    #[error("cannot read the policy `{}`, which {POLICY_VARIABLE} names: {problem}", path.display())]
    Unreadable { path: PathBuf, problem: String },
    #[error(transparent)]
    Option(#[from] OptionError),
}

impl Project {
    /// The program's effective permissions: those that its options request, within the [`operators_policy`].
    pub fn permissions(&self) -> Result<(Grants, Limits), PermissionsError> {
        let defaults = Grants::for_project(self.root_directory(), self.program_directory());
        let policy = operators_policy()?;
        Ok(self.options().permissions.resolve(defaults, policy.as_ref())?)
    }
}

/// The policy in the file that `WARDIAN_POLICY` names, if that is set. Its paths are relative to its own folder.
pub fn operators_policy() -> Result<Option<Policy>, PolicyError> {
    let Some(path) = env::var_os(POLICY_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from) else {
        return Ok(None);
    };
    if path.is_relative() {
        return Err(PolicyError::Relative(path));
    }
    let unreadable = |problem| PolicyError::Unreadable { path: path.clone(), problem };
    let bytes = fs::read(&path).map_err(|error| unreadable(error.to_string()))?;
    let keys = parse(&bytes).map_err(unreadable)?;
    let file = path.display().to_string();
    let folder = path.parent().unwrap_or(&path);
    let mut permissions = RequestedPermissions::default();
    for entry in entries(&file, "", &keys) {
        match entry.name {
            "grants" => permissions.grants = entry.get(|entry| grants(entry, folder))?.unwrap_or_default(),
            "limits" => permissions.limits = entry.get(limit_caps)?.unwrap_or_default(),
            _ => return Err(entry.unknown(&["grants", "limits"]).into()),
        }
    }
    Ok(Some(Policy(permissions)))
}

/// Reads a map of grants. A key with no value is an empty list, and so allows nothing.
pub fn grants(option: &Entry, root: &Path) -> Result<BTreeMap<Grant, Vec<String>>, OptionError> {
    let mut grants = BTreeMap::new();
    for entry in option.entries("a map, such as `{ env: [HOME] }`")? {
        let grant = Grant::from_key(entry.name).ok_or_else(|| entry.unknown(Grant::KEYS))?;
        let read_item = |item: &Entry| match grant {
            Grant::Read | Grant::Write => Ok(item.path(root)?.display().to_string()),
            Grant::Http | Grant::AssetHosts => host(item),
            _ => name(item),
        };
        let items = entry.items().iter().map(read_item).collect::<Result<_, _>>()?;
        grants.insert(grant, items);
    }
    Ok(grants)
}

pub fn absent(option: &Entry, root: &Path) -> Result<Absent, OptionError> {
    let mut absent = Absent::default();
    for entry in option.entries("a map, such as `{ env: [CI], files: [.git] }`")? {
        let items = entry.items();
        match entry.name {
            "env" => absent.env = items.iter().map(name).collect::<Result<_, _>>()?,
            "files" => absent.files = items.iter().map(|item| item.path(root)).collect::<Result<_, _>>()?,
            _ => return Err(entry.unknown(ABSENT)),
        }
    }
    Ok(absent)
}

fn name(item: &Entry) -> Result<String, OptionError> {
    const EXPECTED: &str = "one name; write several as a list, such as `[a, b]`";
    let name = item.text(EXPECTED)?;
    if name.contains(',') {
        return Err(item.mistyped(EXPECTED));
    }
    Ok(name)
}

pub fn host(item: &Entry) -> Result<String, OptionError> {
    const EXPECTED: &str =
        "a host with no scheme or path, such as `api.example.com`, `*.example.com` or `localhost:8080`";
    let host = item.text(EXPECTED)?;
    if !host.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.:*[]".contains(letter)) {
        return Err(item.mistyped(EXPECTED));
    }
    Ok(host.to_ascii_lowercase())
}

/// Reads the limits that an operator sets for others. A key with no value is an error, so that it cannot lift a cap.
pub fn limit_caps(option: &Entry) -> Result<BTreeMap<Limit, u64>, OptionError> {
    read_limits(option, |entry, limit| amount(entry, limit).map(Some))
}

/// Reads a project's own limits. A key with no value leaves its limit at the default.
pub fn limits(option: &Entry) -> Result<BTreeMap<Limit, u64>, OptionError> {
    read_limits(option, |entry, limit| entry.get(|entry| amount(entry, limit)))
}

fn read_limits(
    option: &Entry,
    read: impl Fn(&Entry, Limit) -> Result<Option<u64>, OptionError>,
) -> Result<BTreeMap<Limit, u64>, OptionError> {
    let mut limits = BTreeMap::new();
    for entry in option.entries("a map, such as `{ memory: 512MiB }`")? {
        let limit = Limit::from_key(entry.name).ok_or_else(|| entry.unknown(Limit::KEYS))?;
        if let Some(amount) = read(&entry, limit)? {
            limits.insert(limit, amount);
        }
    }
    Ok(limits)
}

fn amount(entry: &Entry, limit: Limit) -> Result<u64, OptionError> {
    let text = entry.value.as_str().map(str::trim);
    let found = match limit.unit() {
        Unit::Bytes => entry.size(),
        Unit::Milliseconds => entry.duration().and_then(|time| time.as_millis().try_into().ok()),
        Unit::Count => entry.number().or_else(|| text?.replace('_', "").parse().ok()),
    };
    let (minimum, expected) = match (limit, limit.unit()) {
        (Limit::Memory, _) => (MIN_MEMORY, "a size of at least 64KiB, such as `512MiB` (a bare number counts bytes)"),
        (Limit::ValueSize, _) => (1, "a size of at most 400MiB, which is all that the engine takes"),
        (Limit::ValueDepth, _) => (1, "a whole number from 1 to 1024"),
        (_, Unit::Bytes) => (1, "a size, such as `64MiB` (a bare number counts bytes)"),
        (_, Unit::Milliseconds) => (1, "a time with its unit, such as `500ms`, `30s`, `10m` or `2h`"),
        (_, Unit::Count) => (1, "a whole number above 0"),
    };
    let range = minimum..=limit.ceiling().unwrap_or(u64::MAX);
    found.filter(|amount| range.contains(amount)).ok_or_else(|| entry.mistyped(expected))
}
