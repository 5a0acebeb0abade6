//! Reads the runtimes' sources from a checkout. The build script uses this module too.

use std::path::Path;
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

/// All that a runtime's `build.sh` needs.
pub(crate) const FOLDERS: [&str; 2] = ["runtimes", "wit"];

/// Each source file's path in the checkout, with its contents, in a fixed order.
pub(crate) fn read(checkout: &Path) -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for folder in FOLDERS {
        for entry in WalkDir::new(checkout.join(folder)).sort_by_file_name().into_iter().filter_entry(is_source) {
            let entry = entry?;
            if entry.file_type().is_dir() {
                continue;
            }
            let name = entry.path().strip_prefix(checkout).map_err(io::Error::other)?;
            files.push((name.to_string_lossy().into_owned(), fs::read(entry.path())?));
        }
    }
    Ok(files)
}

/// A hash of the files' names and contents.
pub(crate) fn digest(files: &[(String, Vec<u8>)]) -> String {
    let mut hasher = blake3::Hasher::new();
    for (name, contents) in files {
        hasher.update(blake3::hash(name.as_bytes()).as_bytes());
        hasher.update(blake3::hash(contents).as_bytes());
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

/// Leaves out what tools and editors put in a checkout.
fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_from_an_editor =
        name.starts_with('#') || name.starts_with(".#") || name.ends_with('~') || name.ends_with(".swp");
    !is_from_an_editor
        && !matches!(&*name, "node_modules" | "target" | "__pycache__" | ".DS_Store" | ".mypy_cache" | ".ruff_cache")
}
