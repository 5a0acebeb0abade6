//! The WIT's interface `code`.
//!
//! How often a guest calls these functions depends on what is cached. So they leave no trace that a replay would miss:
//! none of them uses the tape, or takes the run's lock.

mod bytecode;
mod relocation;

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use wardian_grants::{Grants, LimitExceeded};
use wasmtime::Result;

use self::bytecode::BytecodeCache;
pub use self::relocation::Relocation;
use crate::bindings::code::{self, Entry, EntryKind};
use crate::files::{CodeTree, Found, GrantedPaths};
use crate::limits::MAX_CODE_BYTES;
use crate::state::HostState;

/// Where the guest sees its runtime's folder.
const RUNTIME_MOUNT: &str = "/.wardian";

/// What an interpreter is given besides its grants. The default is nothing.
#[derive(Debug, Clone, Default)]
pub struct Mounts {
    /// The runtime's own files, which the guest sees as `/.wardian`.
    pub runtime: Option<PathBuf>,
    /// Real paths that hold the program's code, and may be read as the project's folder may.
    pub code: Vec<PathBuf>,
    /// The real path of a folder that may be written.
    pub scratch: Option<PathBuf>,
    /// Wardian's cache folder. Bytecode is kept in its folder `bytecode`.
    pub cache: Option<PathBuf>,
    pub relocation: Relocation,
}

/// One guest's code.
pub(crate) struct Code {
    program: MountedTree,
    runtime: Option<MountedTree>,
    cache: Option<BytecodeCache>,
    /// The digest that each file had when it was first read, by its real path.
    digests: HashMap<PathBuf, blake3::Hash>,
    /// Whether a file has changed between two reads. The guest might then store one version's bytecode under the
    /// other's digest, so nothing more is stored.
    has_changed: bool,
}

struct MountedTree {
    tree: CodeTree,
    relocation: Relocation,
}

impl Code {
    /// `project` is the real path of the project's folder, and `runtime` is the component's digest.
    pub(crate) fn new(paths: GrantedPaths, mounts: Mounts, project: Option<&Path>, runtime: &blake3::Hash) -> Self {
        let cache = match (&mounts.cache, project) {
            (Some(directory), Some(project)) => BytecodeCache::open(directory, project, runtime, bytecode::CAPS),
            _ => None,
        };
        Self {
            program: MountedTree { tree: CodeTree::new(paths), relocation: mounts.relocation },
            runtime: mounts.runtime.as_deref().and_then(MountedTree::of_runtime),
            cache,
            digests: HashMap::new(),
            has_changed: false,
        }
    }

    /// A command may have changed the disk since the last turn.
    pub(crate) fn begin_turn(&mut self) {
        self.program.tree.forget_directories();
    }

    fn tree_for(&mut self, path: &str) -> Option<&mut MountedTree> {
        if is_runtime_path(path) { self.runtime.as_mut() } else { Some(&mut self.program) }
    }

    /// A file's content and its digest.
    fn read(&mut self, path: &str) -> Result<Option<(Vec<u8>, blake3::Hash)>> {
        let Some(mounted) = self.tree_for(path) else { return Ok(None) };
        let Some(Found::File(real)) = mounted.find(path) else { return Ok(None) };
        let Some(file) = mounted.tree.open(&real) else { return Ok(None) };
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        if size > MAX_CODE_BYTES {
            let message = format!("`{path}` is too large to load as code: it has over {} MiB", MAX_CODE_BYTES >> 20);
            return Err(LimitExceeded::fixed(message, "split it, or read it as a file").into());
        }
        let mut content = Vec::with_capacity(size as usize);
        if file.take(size).read_to_end(&mut content).is_err() {
            return Ok(None);
        }
        let digest = blake3::hash(&content);
        self.has_changed |= *self.digests.entry(real).or_insert(digest) != digest;
        Ok(Some((content, digest)))
    }
}

impl MountedTree {
    fn of_runtime(directory: &Path) -> Option<Self> {
        let real = directory.canonicalize().ok()?;
        let mut relocation = Relocation::default();
        relocation.add(RUNTIME_MOUNT.into(), real.clone());
        let grants = Grants { root: Some(real), ..Grants::default() };
        Some(Self { tree: CodeTree::new(GrantedPaths::new(grants, &Mounts::default(), None)), relocation })
    }

    fn find(&mut self, path: &str) -> Option<Found> {
        let moved = self.relocation.to_present(path);
        self.tree.find(moved.as_deref().unwrap_or(path))
    }

    /// What is at a path, in the guest's own terms.
    fn entry(&mut self, path: &str) -> Option<Entry> {
        if self.relocation.is_above_a_move(path) {
            return Some(Entry { kind: EntryKind::Directory, real_path: path.to_owned() });
        }
        let (kind, real) = match self.find(path)? {
            Found::File(real) => (EntryKind::File, real),
            Found::Directory(real) => (EntryKind::Directory, real),
            Found::Withheld(real) => (EntryKind::Withheld, real),
        };
        let real_path = self.relocation.to_known(real).into_os_string().into_string().ok()?;
        Some(Entry { kind, real_path })
    }
}

fn is_runtime_path(path: &str) -> bool {
    Path::new(path).starts_with(RUNTIME_MOUNT)
}

impl code::Host for HostState {
    fn find(&mut self, path: String) -> Result<Option<Entry>> {
        self.cpu.check()?;
        let entry = self.code.tree_for(&path).and_then(|mounted| mounted.entry(&path));
        // No `..` leads out of the runtime's folder.
        Ok(entry.filter(|entry| is_runtime_path(&entry.real_path) == is_runtime_path(&path)))
    }

    fn read(&mut self, path: String) -> Result<Option<Vec<u8>>> {
        self.cpu.check()?;
        Ok(self.code.read(&path)?.map(|(content, _)| content))
    }

    fn digest(&mut self, path: String) -> Result<Option<String>> {
        self.cpu.check()?;
        Ok(self.code.read(&path)?.map(|(_, digest)| digest.to_hex().to_string()))
    }

    fn load_cached(&mut self, key: String) -> Result<Option<Vec<u8>>> {
        self.cpu.check()?;
        Ok(self.code.cache.as_ref().and_then(|cache| cache.load(&key)))
    }

    fn store_cached(&mut self, key: String, value: Vec<u8>) -> Result<()> {
        self.cpu.check()?;
        if let Some(cache) = &mut self.code.cache
            && !self.code.has_changed
        {
            cache.store(&key, &value);
        }
        Ok(())
    }
}
