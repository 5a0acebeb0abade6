//! How a path stands to the grants.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use wardian_grants::{Absent, Authorizer, Grant, Grants, is_hidden};

/// One granted directory or file.
pub(super) struct Area {
    /// Has no symlink in it.
    pub path: PathBuf,
    pub writable: bool,
    /// The project's folder takes no grant.
    pub is_project: bool,
}

pub(super) enum Standing<'a> {
    Granted(&'a Area),
    /// Below this area, and withheld all the same.
    Hidden(&'a Area),
    /// A directory above a grant, which a path may pass through.
    Passage,
    Outside,
}

pub(super) struct Areas {
    /// Those that can be written come first, so that the first to cover a path gives all that any would.
    areas: Vec<Area>,
    spellings: BTreeMap<PathBuf, PathBuf>,
    pub absent: Absent,
    pub reveals_absence: bool,
    authorizer: Option<Arc<dyn Authorizer>>,
}

impl Areas {
    pub(super) fn new(grants: Grants, authorizer: Option<Arc<dyn Authorizer>>) -> Self {
        let Grants { root, read, write, spellings, absent, reveals_absence, .. } = grants;
        let writable = write.into_iter().map(|path| Area { path, writable: true, is_project: false });
        let project = root.map(|path| Area { path, writable: false, is_project: true });
        let readable = read.into_iter().map(|path| Area { path, writable: false, is_project: false });
        Self {
            areas: writable.chain(project).chain(readable).collect(),
            spellings,
            absent,
            reveals_absence,
            authorizer,
        }
    }

    /// Tells the authorizer of a path that the guest has looked for, and was not refused.
    pub(super) fn note_probe(&self, grant: Grant, entry: &Path) {
        if let Some(authorizer) = &self.authorizer {
            authorizer.probed(grant, &entry.to_string_lossy());
        }
    }

    /// `path` is absolute, and has no symlink above its last name.
    pub(super) fn standing(&self, path: &Path) -> Standing<'_> {
        let mut hidden = None;
        for area in &self.areas {
            match path.strip_prefix(&area.path) {
                Ok(below) if is_hidden(below) => hidden = Some(area),
                Ok(_) => return Standing::Granted(area),
                Err(_) => {}
            }
        }
        let spellings = self.spellings.iter().flat_map(|(spelled, real)| [spelled, real]);
        let mut goals = self.areas.iter().map(|area| &area.path).chain(spellings);
        if path.parent().is_none() || goals.any(|goal| goal.starts_with(path)) {
            return Standing::Passage;
        }
        hidden.map_or(Standing::Outside, Standing::Hidden)
    }

    /// A grant may have been written by way of a symlink that is not itself granted, and so is never looked at.
    pub(super) fn respelled(&self, path: PathBuf) -> PathBuf {
        self.spellings.get(&path).filter(|_| matches!(self.standing(&path), Standing::Passage)).cloned().unwrap_or(path)
    }
}

impl Area {
    /// A directory that cap-std confines an operation to, and the way from it to `path`, which is in this area.
    ///
    /// It is opened each time, so that a guest costs no descriptor while it waits.
    pub(super) fn reach<'a>(&self, path: &'a Path) -> io::Result<(Dir, &'a Path)> {
        // The area itself may be a file, or may have yet to be made.
        let base = if path == self.path { path.parent().unwrap_or(path) } else { &self.path };
        let below = path.strip_prefix(base).map_err(|_| io::ErrorKind::PermissionDenied)?;
        let below = if below.as_os_str().is_empty() { Path::new(".") } else { below };
        Ok((Dir::open_ambient_dir(base, ambient_authority())?, below))
    }
}
