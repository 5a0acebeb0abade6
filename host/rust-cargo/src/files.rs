//! Writing a crate's files while cargo may be reading them.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use wardian_atomic_file::Readers;

use crate::manifest::MANIFEST;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Makes `directory` hold these files, and returns whether that changed anything. No name may lead outside it.
///
/// `Cargo.toml` is written last, so that a crate with a manifest is whole. A file that is already right is left
/// alone, since a newer time would make cargo rebuild everything.
pub fn write_crate<'a>(
    directory: &Path,
    files: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
) -> Result<bool, WriteError> {
    let mut files = Vec::from_iter(files);
    let stays_inside = |name: &Path| name.components().all(|part| matches!(part, Component::Normal(_)));
    if let Some((name, _)) = files.iter().find(|(name, _)| !stays_inside(name) || name.as_os_str().is_empty()) {
        let cause = io::Error::other(format!("it is not a file in {}", directory.display()));
        return Err(WriteError { path: name.into(), cause });
    }
    files.sort_by_key(|(name, _)| *name == Path::new(MANIFEST));

    let mut changed = false;
    for (name, contents) in files {
        let path = directory.join(name);
        if !fs::read(&path).is_ok_and(|found| found == contents) {
            replace(&path, contents).map_err(|cause| WriteError { path, cause })?;
            changed = true;
        }
    }
    Ok(changed)
}

/// Another stack of the project may be building at this moment, and must never see half a file.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    wardian_atomic_file::write(path, contents, Readers::Usual)
}
