//! Which files a guest may read, itself or through the engine.

use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::{Denial, Grant, Grants, Policy, RequestedPermissions};

/// The engine leaves this folder out of an archive.
const STATE_FOLDER: &str = ".pulumi";

/// Whether a path below a granted folder is kept from the guest: git's data, `.env` files and stack state.
///
/// Case is ignored, as some file systems ignore it.
pub fn is_hidden(path: &Path) -> bool {
    path.components().any(|part| {
        let name = part.as_os_str().to_string_lossy().to_ascii_lowercase();
        matches!(name.as_str(), ".git" | ".envrc" | STATE_FOLDER) || name.starts_with(".env.") || name.ends_with(".env")
    })
}

impl Grants {
    /// Checks a path that has no links or `..` left in it.
    pub(crate) fn check_read(&self, path: &Path) -> Result<(), Denial> {
        let folders = self.root.iter().chain(&self.read).chain(&self.write);
        let mut is_below_a_grant = false;
        for relative in folders.filter_map(|folder| path.strip_prefix(folder).ok()) {
            if !is_hidden(relative) {
                return Ok(());
            }
            is_below_a_grant = true;
        }
        Err(if is_below_a_grant { Denial::hidden(path) } else { Denial::read(path) })
    }

    /// Checks all that the engine would open for an asset or an archive at `path`.
    pub(crate) fn check_tree(&self, path: &Path) -> Result<(), Denial> {
        // The engine removes `..` from a relative path lexically. It leaves an absolute path for the system to resolve,
        // except when it names the files of a folder. So both readings of an absolute path must pass.
        let joined = self.engine_directory.join(path);
        let mut readings = vec![normalize(&joined)];
        if path.is_absolute() && readings[0] != joined {
            readings.push(joined);
        }
        for reading in readings {
            let top = resolve(&reading).ok_or_else(|| Denial::read(&reading))?;
            self.check_read(&top)?;
            let below = WalkDir::new(&top).min_depth(1).sort_by_file_name().into_iter();
            // What cannot be listed here cannot be listed by the engine, whose error then says so.
            for entry in below.filter_entry(|entry| entry.file_name() != STATE_FOLDER).flatten() {
                self.check_read(entry.path())?;
                // The engine includes a linked file, and skips a linked folder.
                if entry.path_is_symlink() && !entry.path().is_dir() {
                    let target = resolve(entry.path()).ok_or_else(|| Denial::read(entry.path()))?;
                    self.check_read(&target)?;
                }
            }
        }
        Ok(())
    }
}

impl Policy {
    /// Whether a project could be granted this path under `grants.read`.
    pub fn allows_reading(&self, path: &Path) -> bool {
        let grants = [(Grant::Read, vec![path.display().to_string()])].into();
        let requested = RequestedPermissions { grants, ..RequestedPermissions::default() };
        requested.resolve(Grants::default(), Some(self)).is_ok()
    }
}

/// Removes `.` and `..` from a path lexically, without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = normalized.pop(),
            part => normalized.push(part),
        }
    }
    normalized
}

/// Canonicalizes a path whose last parts need not exist. Returns `None` for a dangling link, which could later lead
/// anywhere, and for a `..` among the parts that do not exist.
pub(crate) fn resolve(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    if !rest.components().all(|part| matches!(part, Component::Normal(_))) {
        return None;
    }
    let real = existing.canonicalize().ok()?;
    Some(real.components().chain(rest.components()).collect())
}
