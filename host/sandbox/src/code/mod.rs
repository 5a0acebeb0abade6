//! The WIT's interface `code`.
//!
//! How often a guest calls these functions depends on what is cached. So they leave no trace that a replay would miss:
//! none takes the run's lock, and only the scratch folder's code is on the tape.

mod bytecode;
mod mounted;
mod relocation;
mod scratch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use wardian_grants::LimitExceeded;
use wasmtime::Result;

use self::bytecode::BytecodeCache;
pub(crate) use self::mounted::RUNTIME_MOUNT;
use self::mounted::{CodeEntry, Content, MountedTree, is_runtime_path};
pub use self::relocation::Relocation;
use self::scratch::ScratchTape;
use crate::bindings::code::{self, Entry, EntryKind};
use crate::files::GrantedPaths;
use crate::limits::{MAX_CODE_BYTES, MAX_REMEMBERED_DIGESTS};
use crate::state::HostState;
use crate::tape::TapeHandle;

/// What an interpreter is given besides its grants. The default is nothing.
#[derive(Debug, Clone, Default)]
pub struct Mounts {
    /// The runtime's own files, which the guest sees as `/.wardian`.
    pub runtime: Option<PathBuf>,
    /// Real paths that hold the program's code, and may be read as the project's folder may.
    pub code: Vec<PathBuf>,
    /// The real path of a folder that may be written.
    pub scratch: Option<PathBuf>,
    /// In a replay, the recorded run's scratch folder. It gives no access to the disk.
    pub recorded_scratch: Option<PathBuf>,
    /// Wardian's cache folder. Bytecode is kept in its folder `bytecode`.
    pub cache: Option<PathBuf>,
    pub relocation: Relocation,
}

/// One guest's code.
pub(crate) struct Code {
    program: MountedTree,
    runtime: Option<MountedTree>,
    /// `None` without a tape.
    scratch: Option<ScratchTape>,
    cache: Option<BytecodeCache>,
    /// The digest that each file had when it was first read, by the digest of its path.
    digests: HashMap<blake3::Hash, blake3::Hash>,
    /// Cleared when a file may have changed between two reads. The guest might then store one version's bytecode under
    /// the other's digest. Also cleared when the guest loads code that it has written, which may hold a secret.
    may_store: bool,
    scratch_folder: Option<PathBuf>,
}

impl Code {
    /// `project` is the real path of the project's folder, and `runtime` is the component's digest.
    pub(crate) fn new(
        paths: GrantedPaths,
        mounts: Mounts,
        tape: &TapeHandle,
        project: Option<&Path>,
        runtime: &blake3::Hash,
    ) -> Self {
        let cache = match (&mounts.cache, project) {
            (Some(directory), Some(project)) => BytecodeCache::open(directory, project, runtime, bytecode::CAPS),
            _ => None,
        };
        let scratch_folder = mounts.scratch.clone();
        let scratch = match mounts.scratch.or(mounts.recorded_scratch) {
            Some(folder) if tape.is_on() => Some(ScratchTape::new(folder, tape.clone())),
            _ => None,
        };
        Self {
            program: MountedTree::new(paths, mounts.relocation),
            runtime: mounts.runtime.as_deref().and_then(MountedTree::of_runtime),
            scratch,
            cache,
            digests: HashMap::new(),
            may_store: true,
            scratch_folder,
        }
    }

    /// A command may have changed the disk since the last turn.
    pub(crate) fn begin_turn(&mut self) {
        self.program.forget_directories();
    }

    /// The tree that has a path, and the tape if the path is on it.
    fn route(&mut self, path: &str) -> Option<(&mut MountedTree, Option<&mut ScratchTape>)> {
        if is_runtime_path(path) {
            return Some((self.runtime.as_mut()?, None));
        }
        Some((&mut self.program, self.scratch.as_mut().filter(|scratch| scratch.covers(path))))
    }

    /// Traps on a file that is too large. Otherwise it notes the file's digest, and returns that too.
    fn accept(&mut self, path: &str, content: Option<Content>) -> Result<Option<(Vec<u8>, blake3::Hash)>> {
        let bytes = match content {
            None => return Ok(None),
            Some(Content::Bytes(bytes)) => bytes,
            Some(Content::TooLarge) => {
                let message =
                    format!("`{path}` is too large to load as code: it has over {} MiB", MAX_CODE_BYTES >> 20);
                return Err(LimitExceeded::fixed(message, "split it, or read it as a file").into());
            }
        };
        let digest = blake3::hash(&bytes);
        if self.scratch_folder.as_ref().is_some_and(|folder| Path::new(path).starts_with(folder)) {
            self.may_store = false;
        }
        if self.may_store {
            let first = *self.digests.entry(blake3::hash(path.as_bytes())).or_insert(digest);
            self.may_store = first == digest && self.digests.len() < MAX_REMEMBERED_DIGESTS;
        }
        Ok(Some((bytes, digest)))
    }
}

impl code::Host for HostState {
    fn find(&mut self, path: String) -> Result<Option<Entry>> {
        self.cpu.check()?;
        let entry = match self.code.route(&path) {
            Some((tree, Some(tape))) => tape.find(&path, || tree.find(&path))?,
            Some((tree, None)) => tree.find(&path),
            None => None,
        };
        Ok(entry.map(|entry| match entry {
            CodeEntry::File(real_path) => Entry { kind: EntryKind::File, real_path },
            CodeEntry::Directory(real_path) => Entry { kind: EntryKind::Directory, real_path },
            CodeEntry::Withheld(real_path) => Entry { kind: EntryKind::Withheld, real_path },
        }))
    }

    fn read(&mut self, path: String) -> Result<Option<Vec<u8>>> {
        self.cpu.check()?;
        let content = match self.code.route(&path) {
            Some((tree, Some(tape))) => tape.read(&path, || tree.read(&path))?,
            Some((tree, None)) => tree.read(&path),
            None => None,
        };
        Ok(self.code.accept(&path, content)?.map(|(bytes, _)| bytes))
    }

    fn digest(&mut self, path: String) -> Result<Option<String>> {
        self.cpu.check()?;
        let content = match self.code.route(&path) {
            Some((tree, Some(tape))) => tape.digest(&path, || tree.read(&path))?,
            Some((tree, None)) => tree.read(&path),
            None => None,
        };
        Ok(self.code.accept(&path, content)?.map(|(_, digest)| digest.to_hex().to_string()))
    }

    fn load_cached(&mut self, key: String) -> Result<Option<Vec<u8>>> {
        self.cpu.check()?;
        Ok(self.code.cache.as_ref().and_then(|cache| cache.load(&key)))
    }

    fn store_cached(&mut self, key: String, value: Vec<u8>) -> Result<()> {
        self.cpu.check()?;
        if let Some(cache) = &mut self.code.cache
            && self.code.may_store
        {
            cache.store(&key, &value);
        }
        Ok(())
    }
}
