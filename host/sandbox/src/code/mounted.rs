//! A tree of code, at the paths by which its guest knows it.

use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use wardian_grants::Grants;

use super::{Mounts, Relocation};
use crate::files::{CodeTree, Found, GrantedPaths};
use crate::limits::MAX_CODE_BYTES;

/// Where the guest sees its runtime's folder.
pub(crate) const RUNTIME_MOUNT: &str = "/.wardian";

/// What is at a path. A tape may hold this and [`Content`], so the order of their variants is part of its format.
#[derive(Serialize, Deserialize)]
pub(super) enum CodeEntry {
    File(String),
    Directory(String),
    Withheld(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Content {
    Bytes(Vec<u8>),
    /// The file has more than [`MAX_CODE_BYTES`].
    TooLarge,
}

pub(super) struct MountedTree {
    tree: CodeTree,
    relocation: Relocation,
}

pub(super) fn is_runtime_path(path: &str) -> bool {
    Path::new(path).starts_with(RUNTIME_MOUNT)
}

impl MountedTree {
    pub(super) fn new(paths: GrantedPaths, relocation: Relocation) -> Self {
        Self { tree: CodeTree::new(paths), relocation }
    }

    pub(super) fn of_runtime(directory: &Path) -> Option<Self> {
        let real = directory.canonicalize().ok()?;
        let mut relocation = Relocation::default();
        relocation.add(RUNTIME_MOUNT.into(), real.clone());
        let grants = Grants { root: Some(real), ..Grants::default() };
        Some(Self::new(GrantedPaths::new(grants, &Mounts::default(), None), relocation))
    }

    pub(super) fn forget_directories(&mut self) {
        self.tree.forget_directories();
    }

    pub(super) fn find(&mut self, path: &str) -> Option<CodeEntry> {
        if self.relocation.is_above_a_move(path) {
            return Some(CodeEntry::Directory(path.to_owned()));
        }
        let (entry, real): (fn(String) -> CodeEntry, _) = match self.find_present(path)? {
            Found::File(real) => (CodeEntry::File, real),
            Found::Directory(real) => (CodeEntry::Directory, real),
            Found::Withheld(real) => (CodeEntry::Withheld, real),
        };
        let known = self.relocation.to_known(real).into_os_string().into_string().ok()?;
        // No `..` leads out of the runtime's folder.
        if is_runtime_path(&known) == is_runtime_path(path) { Some(entry(known)) } else { None }
    }

    pub(super) fn read(&mut self, path: &str) -> Option<Content> {
        let Found::File(real) = self.find_present(path)? else { return None };
        let file = self.tree.open(&real)?;
        let size = file.metadata().ok()?.len();
        if size > MAX_CODE_BYTES {
            return Some(Content::TooLarge);
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes).ok()?;
        Some(Content::Bytes(bytes))
    }

    fn find_present(&mut self, path: &str) -> Option<Found> {
        let moved = self.relocation.to_present(path);
        self.tree.find(moved.as_deref().unwrap_or(path))
    }
}
