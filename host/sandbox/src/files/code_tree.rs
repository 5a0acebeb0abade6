//! Finds and opens code. It follows the rules for a guest's other files, but is made for thousands of look-ups.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use wardian_grants::is_hidden;

use super::access::{GrantedPaths, PathAccess};
use super::disk::open_file;
use super::resolve::{Intent, ResolvedPath, is_missing};
use super::{DeniedPath, FileError, FileKind, GuestPath, OpenMode};
use crate::limits::{MAX_PATH_BYTES, MAX_REMEMBERED_DIRECTORIES};

const READ: OpenMode = OpenMode {
    follow: true,
    read: true,
    write: false,
    create: false,
    exclusive: false,
    truncate: false,
    directory: false,
};

/// What is at a path. Each path here is a real one, as far as the guest may know it.
#[derive(Clone)]
pub(crate) enum Found {
    File(PathBuf),
    Directory(PathBuf),
    Withheld(PathBuf),
}

#[derive(Clone)]
struct KnownDirectory {
    real: PathBuf,
    /// Whether a grant covers it. Otherwise it is only above one.
    is_readable: bool,
}

pub(crate) struct CodeTree {
    grants: GrantedPaths,
    /// The directories that have been found, by their paths as the guest wrote them. What is missing is not
    /// remembered, since the program may yet make it.
    directories: HashMap<String, KnownDirectory>,
}

impl CodeTree {
    pub(crate) fn new(grants: GrantedPaths) -> Self {
        Self { grants, directories: HashMap::new() }
    }

    pub(crate) fn forget_directories(&mut self) {
        self.directories.clear();
    }

    /// `None` if nothing that could be code is there, or if the path is not absolute.
    pub(crate) fn find(&mut self, path: &str) -> Option<Found> {
        if !path.starts_with('/') || path.len() > MAX_PATH_BYTES {
            return None;
        }
        if let Some(known) = self.directories.get(path) {
            return Some(Found::Directory(known.real.clone()));
        }
        if self.directories.len() >= MAX_REMEMBERED_DIRECTORIES {
            self.forget_directories();
        }
        let (mut directory, mut start) = self.nearest_known_directory(path);
        loop {
            let end = path[start..].find('/').map_or(path.len(), |length| start + length);
            let found = self.find_in(&directory, &path[start..end])?;
            match &found {
                Found::Directory(real) => directory = self.remember(&path[..end], real),
                _ if end == path.len() => {}
                Found::File(_) => return None,
                // Below a withheld directory, WASI's rules may still tell that the whole path is missing.
                Found::Withheld(_) => return self.resolve(path),
            }
            if end == path.len() {
                return Some(found);
            }
            start = end + 1;
        }
    }

    /// Opens the real path of a file that [`CodeTree::find`] has found.
    pub(crate) fn open(&self, real: &Path) -> Option<File> {
        let PathAccess::Granted(granted) = self.grants.access(real) else { return None };
        self.grants.note_use(granted);
        open_file(&ResolvedPath::unexamined(real, granted), READ, false).ok()
    }

    /// The deepest known directory that `path` leads through, and the index at which the rest of `path` starts.
    fn nearest_known_directory(&self, path: &str) -> (KnownDirectory, usize) {
        for (slash, _) in path.rmatch_indices('/') {
            if let Some(known) = self.directories.get(&path[..slash]) {
                return (known.clone(), slash + 1);
            }
        }
        (self.describe(Path::new("/")), 1)
    }

    fn remember(&mut self, path: &str, real: &Path) -> KnownDirectory {
        let directory = self.describe(real);
        if !path.is_empty() {
            self.directories.insert(path.to_owned(), directory.clone());
        }
        directory
    }

    fn describe(&self, real: &Path) -> KnownDirectory {
        let is_readable = matches!(self.grants.access(real), PathAccess::Granted(_));
        KnownDirectory { real: real.to_owned(), is_readable }
    }

    /// Looks up one name. The usual cases take one system call, and all others are left to WASI's resolver.
    fn find_in(&self, directory: &KnownDirectory, name: &str) -> Option<Found> {
        if matches!(name, "" | ".") {
            return Some(Found::Directory(directory.real.clone()));
        }
        let path = directory.real.join(name);
        if name != ".." && !is_hidden(Path::new(name)) {
            if directory.is_readable {
                let kind = path.symlink_metadata().ok()?.file_type();
                if kind.is_file() {
                    return Some(Found::File(path));
                }
                if kind.is_dir() {
                    return Some(Found::Directory(path));
                }
            } else if matches!(self.grants.access(&path), PathAccess::Outside) && is_missing(&path, true) {
                return None;
            }
        }
        self.resolve(path.to_str()?)
    }

    fn resolve(&self, path: &str) -> Option<Found> {
        match self.grants.resolve(GuestPath::absolute(path), true, Intent::Load) {
            Ok(resolved) => match resolved.kind()? {
                FileKind::File => Some(Found::File(resolved.path)),
                FileKind::Directory => Some(Found::Directory(resolved.path)),
                FileKind::Symlink | FileKind::Fifo | FileKind::Special => None,
            },
            // A guest that may not learn what is missing outside its grants is told that all of it is. A search
            // through the project's ancestors then ends as it would in an empty file system.
            Err(FileError::Denied(DeniedPath::Read(_))) if !self.grants.reveals_absence => None,
            Err(FileError::Denied(DeniedPath::Read(path) | DeniedPath::Hidden(path))) => {
                Some(Found::Withheld(path.into()))
            }
            Err(_) => None,
        }
    }
}
