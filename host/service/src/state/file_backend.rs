//! A file backend for each tenant.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;
use wardian_atomic_file::{AtomicFile, Readers};
use wardian_checkpoint::Checkpoint;
use wardian_service_operation::{CheckpointGuard, StackName, StateAccess, read_untrusted};
use wardian_service_store::Operation;

use super::{Backend, MAX_STATE_BYTES, layout, stack_of};

pub(crate) struct FileBackend {
    root: PathBuf,
}

impl FileBackend {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    /// Opens the tenant's folder. No link can lead out of a `Dir`.
    fn open(&self, tenant: &str) -> io::Result<Dir> {
        let path = self.root.join(tenant);
        std::fs::create_dir_all(&path)?;
        Dir::open_ambient_dir(path, ambient_authority())
    }
}

impl Backend for FileBackend {
    fn grant_access(&self, operation: &Operation) -> io::Result<StateAccess> {
        let folder = self.open(&operation.tenant)?;
        let stack = stack_of(operation)?;
        create(&folder, Path::new(layout::META_FILE), layout::META_TEXT)?;
        create(&folder, &checkpoint(&stack), &Checkpoint::blank(&stack.qualified()))?;
        let guard = Arc::new(CheckpointGuard::new(folder, checkpoint(&stack)));
        Ok(StateAccess::Folder(self.root.join(&operation.tenant), guard))
    }

    /// On one machine, an engine cannot outlive its operation or its service.
    fn revoke_access(&self, _: &Operation) -> io::Result<()> {
        Ok(())
    }

    fn read(&self, tenant: &str, stack: &StackName) -> io::Result<Option<Vec<u8>>> {
        if_found(read_untrusted(&self.open(tenant)?, checkpoint(stack), MAX_STATE_BYTES))
    }

    fn repair(&self, operation: &Operation) -> io::Result<bool> {
        let folder = self.open(&operation.tenant)?;
        let path = checkpoint(&stack_of(operation)?);
        // The engine needs no attribute file, and cannot read a state beside one that it was killed while writing.
        for extension in ["attrs", "bak.attrs"] {
            if_found(folder.remove_file(path.with_added_extension(extension)))?;
        }
        CheckpointGuard::new(folder, path).restore_if_truncated()
    }

    fn unlock(&self, operation: &Operation) -> io::Result<()> {
        let folder = self.open(&operation.tenant)?;
        if_found(folder.remove_dir_all(layout::locks(&stack_of(operation)?)))?;
        Ok(())
    }

    fn clean_up(&self, operation: &Operation) -> io::Result<()> {
        let folder = self.open(&operation.tenant)?;
        let path = checkpoint(&stack_of(operation)?);
        if_found(folder.remove_dir_all(layout::history(&stack_of(operation)?)))?;
        // The engine renames its checkpoint into place without syncing it, so the file and its folder are synced here.
        let options = OpenOptions::new().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).clone();
        for file_or_folder in path.ancestors().take(2) {
            folder.open_with(file_or_folder, &options)?.sync_all()?;
        }
        Ok(())
    }
}

fn checkpoint(stack: &StackName) -> PathBuf {
    layout::checkpoint(stack).into()
}

/// Writes a file whole, unless it exists.
fn create(folder: &Dir, path: &Path, text: &str) -> io::Result<()> {
    if if_found(folder.symlink_metadata(path))?.is_some() {
        return Ok(());
    }
    folder.create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = AtomicFile::create_in(folder.try_clone()?, path, Readers::Usual)?;
    file.write_all(text.as_bytes())?;
    file.commit_durably()
}

fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
