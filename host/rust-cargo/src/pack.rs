//! Packing a crate. Cargo can depend on a folder but not on an archive, so the artifact is a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use toml_edit::InlineTable;
use walkdir::WalkDir;

use crate::edit::ManifestEditor;
use crate::manifest::{MANIFEST, Package};
use crate::{ManifestError, WriteError, dependencies, write_crate};

/// The entries of a crate's folder that are not part of the crate.
const LEFT_OUT: [&str; 3] = ["target", "Cargo.lock", ".git"];

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    #[error("{} holds no Cargo.toml; name the folder of a crate", .0.display())]
    NoCrate(PathBuf),
    #[error("{}: {name:?} is not the name and version of a crate", path.display())]
    BadName { path: PathBuf, name: String },
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Manifest(#[from] ManifestError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// Copies the crate in `source` to `NAME-VERSION` in `destination`, and returns that folder. `source` is not changed.
///
/// The copy still finds the crates that lie beside the original.
pub fn pack(source: &Path, destination: &Path) -> Result<PathBuf, PackError> {
    if !source.join(MANIFEST).is_file() {
        return Err(PackError::NoCrate(source.to_owned()));
    }
    let source = source.canonicalize().map_err(|cause| PackError::Unreadable { path: source.to_owned(), cause })?;
    let package = Package::read(&source)?;
    let name = format!("{}-{}", package.name, package.version().unwrap_or("0.0.0"));
    if !name.chars().all(|letter| letter.is_alphanumeric() || "-_.+".contains(letter)) {
        return Err(PackError::BadName { path: package.manifest.path(), name });
    }
    let artifact = destination.canonicalize().unwrap_or_else(|_| destination.to_owned()).join(name);
    if artifact == source {
        return Ok(artifact);
    }

    let mut manifest = ManifestEditor::open(&source)?;
    for declaration in dependencies::declarations(&package, "dependencies") {
        let Some(path) = declaration.path() else { continue };
        let is_outside = !path.starts_with(&source) && path.exists();
        if is_outside && declaration.manifest.directory == source {
            let absolute = InlineTable::from_iter([("path", &*path.to_string_lossy())]);
            manifest.set_source(&declaration.section, declaration.key, &absolute)?;
        }
    }
    let mut files = vec![(PathBuf::from(MANIFEST), manifest.text().into_bytes())];
    let is_left_out = |path: &Path| LEFT_OUT.iter().chain([&MANIFEST]).any(|name| *path == source.join(name));
    let is_packed = |path: &Path| *path != artifact && !is_left_out(path);
    for entry in WalkDir::new(&source).into_iter().filter_entry(|entry| is_packed(entry.path())) {
        let unreadable = |path: &Path, cause| PackError::Unreadable { path: path.to_owned(), cause };
        let entry = entry.map_err(|error| unreadable(&source, error.into()))?;
        if !entry.file_type().is_dir()
            && let Ok(name) = entry.path().strip_prefix(&source)
        {
            let contents = fs::read(entry.path()).map_err(|cause| unreadable(entry.path(), cause))?;
            files.push((name.to_owned(), contents));
        }
    }
    write_crate(&artifact, files.iter().map(|(name, contents)| (name.as_path(), contents.as_slice())))?;
    Ok(artifact)
}
