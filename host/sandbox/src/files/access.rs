//! Decides what access the grants give to a path.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use wardian_grants::{Absent, Authorizer, Grant, Grants, Upload, is_hidden};

use crate::Mounts;
use crate::code::RUNTIME_MOUNT;

/// One granted directory or file.
#[derive(Clone)]
pub(super) struct GrantedPath {
    /// The real path, with no symlink in it.
    pub path: PathBuf,
    pub writable: bool,
    /// Whether the guest has this without a grant, as it has its project's folder and its mounts.
    is_implicit: bool,
}

pub(super) enum PathAccess<'a> {
    Granted(&'a GrantedPath),
    /// Below this granted path, but withheld because it has a hidden name.
    Hidden(&'a GrantedPath),
    /// A directory above a grant, which a path may pass through.
    Ancestor,
    Outside,
}

#[derive(Clone)]
pub(crate) struct GrantedPaths {
    /// The writable paths come first, so that the first match gives the most access.
    paths: Vec<GrantedPath>,
    /// The real path of each grant, by the path as it was written.
    spellings: BTreeMap<PathBuf, PathBuf>,
    /// The mounts that hold an interpreted program's code.
    code: Vec<PathBuf>,
    pub absent: Absent,
    pub reveals_absence: bool,
    pub upload: Option<Upload>,
    authorizer: Option<Arc<dyn Authorizer>>,
}

impl GrantedPaths {
    pub(crate) fn new(grants: Grants, mounts: &Mounts, authorizer: Option<Arc<dyn Authorizer>>) -> Self {
        let Grants { root, read, write, spellings, mut absent, reveals_absence, upload, .. } = grants;
        // The runtime's folder is only among the code, but a library may list each folder that modules come from.
        absent.files.push(RUNTIME_MOUNT.into());
        let granted = |writable, is_implicit| move |path| GrantedPath { path, writable, is_implicit };
        let scratch = mounts.scratch.clone().map(granted(true, true));
        let writable = write.into_iter().map(granted(true, false));
        let code = root.into_iter().chain(mounts.code.iter().cloned()).map(granted(false, true));
        let readable = read.into_iter().map(granted(false, false));
        Self {
            paths: scratch.into_iter().chain(writable).chain(code).chain(readable).collect(),
            spellings,
            code: mounts.code.clone(),
            absent,
            reveals_absence,
            upload,
            authorizer,
        }
    }

    /// Tells the authorizer of a path that the guest has looked for, and was not refused.
    pub(super) fn note_probe(&self, grant: Grant, entry: &Path) {
        if let Some(authorizer) = &self.authorizer {
            authorizer.probed(grant, &entry.to_string_lossy());
        }
    }

    /// Tells the authorizer that the guest has needed this grant.
    pub(super) fn note_use(&self, granted: &GrantedPath) {
        if !granted.is_implicit {
            self.note_probe(if granted.writable { Grant::Write } else { Grant::Read }, &granted.path);
        }
    }

    /// `path` is absolute, and has no symlink above its last name.
    pub(super) fn access(&self, path: &Path) -> PathAccess<'_> {
        if self.upload.as_ref().is_some_and(|upload| upload.lacks(path)) {
            return PathAccess::Outside;
        }
        let mut hidden_in = None;
        for granted in &self.paths {
            match path.strip_prefix(&granted.path) {
                Ok(relative) if is_hidden(relative) => hidden_in = Some(granted),
                Ok(_) => return PathAccess::Granted(granted),
                Err(_) => {}
            }
        }
        let spellings = self.spellings.iter().flat_map(|(spelled, real)| [spelled, real]);
        let mut reachable = self.paths.iter().map(|granted| &granted.path).chain(spellings);
        if path.parent().is_none() || reachable.any(|descendant| descendant.starts_with(path)) {
            return PathAccess::Ancestor;
        }
        hidden_in.map_or(PathAccess::Outside, PathAccess::Hidden)
    }

    /// Replaces a grant's path as it was written with its real path, and leaves any other path as it is.
    ///
    /// A grant may have been written by way of a symlink that is not itself granted, and so is never read.
    pub(super) fn real_spelling(&self, path: PathBuf) -> PathBuf {
        match self.spellings.get(&path) {
            Some(real) if matches!(self.access(&path), PathAccess::Ancestor) => real.clone(),
            _ => self.linked_code(&path).unwrap_or(path),
        }
    }

    /// The mount to which a symlink outside the grants leads, if both have the same name. A folder above the project
    /// may have such a link as its `node_modules`.
    fn linked_code(&self, path: &Path) -> Option<PathBuf> {
        let is_candidate = self.code.iter().any(|mount| mount.file_name() == path.file_name());
        if !is_candidate || !matches!(self.access(path), PathAccess::Outside) {
            return None;
        }
        path.canonicalize().ok().filter(|real| real.file_name() == path.file_name() && self.code.contains(real))
    }
}

impl GrantedPath {
    /// Opens the directory that cap-std confines an operation to, and returns it with `path` relative to it. This grant
    /// must cover `path`.
    ///
    /// The directory is opened each time, so that a guest costs no descriptor while it waits.
    pub(super) fn open_base<'a>(&self, path: &'a Path) -> io::Result<(Dir, &'a Path)> {
        // The granted path itself may be a file, or may have yet to be made.
        let base = if path == self.path { path.parent().unwrap_or(path) } else { &self.path };
        let relative = path.strip_prefix(base).map_err(|_| io::ErrorKind::PermissionDenied)?;
        let relative = if relative.as_os_str().is_empty() { Path::new(".") } else { relative };
        Ok((Dir::open_ambient_dir(base, ambient_authority())?, relative))
    }
}
