//! Which files a guest may read, itself or through the engine.

use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::{Denial, Grants};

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
        let mut below = folders.filter_map(|folder| path.strip_prefix(folder).ok()).peekable();
        match below.peek().copied() {
            None => Err(Denial::read(path)),
            Some(_) => below.any(|rest| !is_hidden(rest)).then_some(()).ok_or_else(|| Denial::hidden(path)),
        }
    }

    /// Checks all that the engine would open for an asset or an archive at `path`.
    pub(crate) fn check_tree(&self, path: &Path) -> Result<(), Denial> {
        // The engine takes `..` out of a relative path by its spelling, and leaves an absolute one to the system,
        // except when it names the files of a folder. So both readings must pass.
        let joined = self.engine_directory.join(path);
        let mut readings = vec![tidy(&joined)];
        readings.extend((path.is_absolute() && readings[0] != joined).then_some(joined));
        for reading in readings {
            let top = resolve(&reading).ok_or_else(|| Denial::read(&reading))?;
            self.check_read(&top)?;
            let below = WalkDir::new(&top).min_depth(1).sort_by_file_name().into_iter();
            // What cannot be listed here cannot be listed by the engine, whose error then says so.
            for entry in below.filter_entry(|entry| entry.file_name() != STATE_FOLDER).flatten() {
                self.check_read(entry.path())?;
                // The engine takes in a linked file, and skips a linked folder.
                if entry.path_is_symlink() && !entry.path().is_dir() {
                    self.check_read(&resolve(entry.path()).ok_or_else(|| Denial::read(entry.path()))?)?;
                }
            }
        }
        Ok(())
    }
}

/// Takes `.` and `..` out of a path by its spelling.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = tidy.pop(),
            part => tidy.push(part),
        }
    }
    tidy
}

/// The real place of a path whose last parts need not exist. A link that leads nowhere has none, as it could come to
/// lead anywhere.
pub(crate) fn resolve(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    Some(existing.canonicalize().ok().filter(|_| plain)?.components().chain(rest.components()).collect())
}
