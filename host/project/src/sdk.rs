//! The SDK's source. It is on no registry, so the executable carries it and writes it into projects.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::{WriteError, write_crate};

/// The SDK's crate.
pub(crate) const NAME: &str = "wardian";

/// Where a project keeps its copy.
pub(crate) const DIRECTORY: &str = "sdks/wardian";

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sdk_files.rs"));

/// The folders that hold nothing but modules.
const SOURCES: [&str; 2] = ["src", "macros/src"];

/// Makes `directory` hold this version of the SDK, and says whether that changed anything.
pub(crate) fn write(directory: &Path) -> Result<bool, WriteError> {
    // A link leads to somebody's own copy of the SDK, which is not ours to overwrite.
    if directory.is_symlink() {
        return Ok(false);
    }
    let strays = strays(directory);
    for path in &strays {
        fs::remove_file(path).map_err(|cause| WriteError { path: path.clone(), cause })?;
    }
    let files = FILES.iter().map(|(name, contents)| (Path::new(name), *contents));
    Ok(write_crate(directory, files)? || !strays.is_empty())
}

/// Whether [`write`] would find nothing to do.
pub(crate) fn is_current(directory: &Path) -> bool {
    let is_right = |(name, contents): &(&str, &[u8])| fs::read(directory.join(name)).is_ok_and(|it| it == *contents);
    FILES.iter().all(is_right) && strays(directory).is_empty()
}

/// The modules of another version. One that has since become a folder would stop the build.
fn strays(directory: &Path) -> Vec<PathBuf> {
    let entries = SOURCES.iter().flat_map(|it| WalkDir::new(directory.join(it)).follow_root_links(false)).flatten();
    let modules = entries.map(DirEntry::into_path).filter(|path| path.extension().is_some_and(|it| it == "rs"));
    modules.filter(|path| !FILES.iter().any(|(name, _)| *path == directory.join(name))).collect()
}
