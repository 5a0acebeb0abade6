//! The SDK's source. It is on no registry, so the executable carries it and writes it into projects.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Where a project keeps its copy.
pub(crate) const DIRECTORY: &str = "sdks/wardian";

/// `Cargo.toml` comes last, so that a copy which has one is whole.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sdk_files.rs"));

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Makes `directory` hold this version of the SDK, and says whether that changed anything.
///
/// A file that is already right is left alone, since a newer time would make cargo rebuild everything.
pub(crate) fn write(directory: &Path) -> Result<bool, WriteError> {
    let mut changed = false;
    for (name, contents) in FILES {
        let path = directory.join(name);
        if !fs::read(&path).is_ok_and(|found| found == *contents) {
            replace(&path, contents).map_err(|cause| WriteError { path, cause })?;
            changed = true;
        }
    }
    Ok(changed)
}

/// Another stack of the project may be building at this moment, and must never see half a file.
fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    // `make_in` gives the file ordinary permissions, where `tempfile_in` would make it private.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}
