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

/// The [`digest`] of each release's SDK.
const RELEASED: [&str; 2] = [
    "b66f5995c0ee4e0d30dccb06c6eb03fabe0bc2496d3676e6d93f001108678e78",
    "52d948a88225b1d6c774e8a08152e6f52ddf89127171b3c3827ae64cdd2c9315",
];

/// Makes `directory` hold this version of the SDK, and returns whether that changed anything.
pub(crate) fn write(directory: &Path) -> Result<bool, WriteError> {
    // A link leads to somebody's own copy of the SDK, which must not be overwritten.
    if directory.is_symlink() {
        return Ok(false);
    }
    let obsolete = obsolete_modules(directory);
    for path in &obsolete {
        fs::remove_file(path).map_err(|cause| WriteError { path: path.clone(), cause })?;
    }
    let files = FILES.iter().map(|(name, contents)| (Path::new(name), *contents));
    let wrote_any = write_crate(directory, files)?;
    Ok(wrote_any || !obsolete.is_empty())
}

/// Whether [`write`] would find nothing to do.
pub(crate) fn is_current(directory: &Path) -> bool {
    let is_right =
        |(name, contents): &(&str, &[u8])| fs::read(directory.join(name)).is_ok_and(|found| found == *contents);
    FILES.iter().all(is_right) && obsolete_modules(directory).is_empty()
}

/// Whether `directory` holds an earlier release's SDK with no edits, so that nothing is lost by replacing it.
pub(crate) fn is_superseded(directory: &Path) -> bool {
    digest(directory).is_some_and(|digest| RELEASED.contains(&digest.to_hex().as_str()))
}

/// A hash of the SDK's manifests and modules. It is the same whichever line ends a checkout gave them.
fn digest(directory: &Path) -> Option<blake3::Hash> {
    let manifests = ["Cargo.toml", "macros/Cargo.toml"].map(|name| directory.join(name));
    let mut hasher = blake3::Hasher::new();
    for path in manifests.into_iter().chain(modules(directory)) {
        hasher.update(fs::read_to_string(path).ok()?.replace("\r\n", "\n").as_bytes());
    }
    Some(hasher.finalize())
}

fn modules(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = |folder| WalkDir::new(directory.join(folder)).follow_root_links(false).sort_by_file_name();
    let paths = SOURCES.into_iter().flat_map(walk).flatten().map(DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
}

/// The modules that only another version has. If such a module has since become a folder, its old file stops the build.
fn obsolete_modules(directory: &Path) -> Vec<PathBuf> {
    modules(directory).filter(|path| !FILES.iter().any(|(name, _)| *path == directory.join(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written() -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path()).unwrap();
        folder
    }

    #[test]
    fn an_edit_changes_the_digest_and_other_line_ends_do_not() {
        let folder = written();
        let file = folder.path().join("src/lib.rs");
        let unedited = digest(folder.path()).unwrap();
        let text = fs::read_to_string(&file).unwrap();
        fs::write(&file, text.replace('\n', "\r\n")).unwrap();
        assert_eq!(digest(folder.path()), Some(unedited));
        fs::write(&file, text + "// Ours.\n").unwrap();
        assert_ne!(digest(folder.path()), Some(unedited));
    }

    #[test]
    #[ignore = "it holds only at a release"]
    fn the_sdk_is_listed_as_released() {
        let folder = written();
        assert!(is_superseded(folder.path()), "add {} to `RELEASED`", digest(folder.path()).unwrap());
    }
}
