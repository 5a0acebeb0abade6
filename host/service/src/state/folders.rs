//! A file backend for each tenant.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;
use wardian_atomic_file::{AtomicFile, Readers};
use wardian_checkpoint::Checkpoint;
use wardian_service_operation::{Safeguard, StackName, StateAccess, read_untrusted};
use wardian_service_store::Operation;

use super::{Backend, MAX_STATE_BYTES, layout, stack_of};

pub(crate) struct Folders {
    root: PathBuf,
}

impl Folders {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    /// No link leads out of it.
    fn open(&self, tenant: &str) -> io::Result<Dir> {
        let path = self.root.join(tenant);
        std::fs::create_dir_all(&path)?;
        Dir::open_ambient_dir(path, ambient_authority())
    }
}

impl Backend for Folders {
    fn admit(&self, operation: &Operation) -> io::Result<StateAccess> {
        let (folder, stack) = (self.open(&operation.tenant)?, stack_of(operation)?);
        create(&folder, Path::new(layout::META.0), layout::META.1)?;
        create(&folder, &checkpoint(&stack), &Checkpoint::blank(&stack.qualified()))?;
        let safeguard = Arc::new(Safeguard::new(folder, checkpoint(&stack)));
        Ok(StateAccess::Folder(self.root.join(&operation.tenant), safeguard))
    }

    /// On one machine, an engine cannot outlive its operation or its service.
    fn dismiss(&self, _: &Operation) -> io::Result<()> {
        Ok(())
    }

    fn read(&self, tenant: &str, stack: &StackName) -> io::Result<Option<Vec<u8>>> {
        if_found(read_untrusted(&self.open(tenant)?, checkpoint(stack), MAX_STATE_BYTES))
    }

    fn mend(&self, operation: &Operation) -> io::Result<bool> {
        let (folder, path) = (self.open(&operation.tenant)?, checkpoint(&stack_of(operation)?));
        // The engine needs none of these, and cannot read a state beside one that it was killed while writing.
        for extension in ["attrs", "bak.attrs"] {
            if_found(folder.remove_file(path.with_added_extension(extension)))?;
        }
        Safeguard::new(folder, path).end()
    }

    fn unlock(&self, operation: &Operation) -> io::Result<()> {
        if_found(self.open(&operation.tenant)?.remove_dir_all(layout::locks(&stack_of(operation)?))).map(drop)
    }

    fn tidy(&self, operation: &Operation) -> io::Result<()> {
        let (folder, path) = (self.open(&operation.tenant)?, checkpoint(&stack_of(operation)?));
        if_found(folder.remove_dir_all(layout::history(&stack_of(operation)?)))?;
        // The engine renames its checkpoint into place, and leaves it to the system to write.
        let options = OpenOptions::new().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).clone();
        path.ancestors().take(2).try_for_each(|path| folder.open_with(path, &options)?.sync_all())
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
