//! Packing a crate. Cargo can depend on a folder but not on an archive, so the artifact is a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use toml_edit::InlineTable;
use walkdir::WalkDir;

use crate::edit::Draft;
use crate::manifest::{MANIFEST, Package};
use crate::{ManifestError, WriteError, dependencies, write_crate};

/// What lies in a crate's folder without being part of it.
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

    let mut manifest = Draft::open(&source)?;
    for declaration in dependencies::declarations(&package, "dependencies") {
        let outside = declaration.path().filter(|path| !path.starts_with(&source) && path.exists());
        if let Some(path) = outside.filter(|_| declaration.manifest.directory == source) {
            let absolute = InlineTable::from_iter([("path", &*path.to_string_lossy())]);
            manifest.set_source(&declaration.section, declaration.key, &absolute)?;
        }
    }
    let mut files = vec![(PathBuf::from(MANIFEST), manifest.text().into_bytes())];
    let is_packed =
        |path: &Path| *path != artifact && !LEFT_OUT.iter().chain([&MANIFEST]).any(|it| *path == source.join(it));
    for entry in WalkDir::new(&source).into_iter().filter_entry(|entry| is_packed(entry.path())) {
        let unreadable = |path: &Path, cause| PackError::Unreadable { path: path.to_owned(), cause };
        let entry = entry.map_err(|error| unreadable(&source, error.into()))?;
        if let (false, Ok(name)) = (entry.file_type().is_dir(), entry.path().strip_prefix(&source)) {
            files.push((name.to_owned(), fs::read(entry.path()).map_err(|cause| unreadable(entry.path(), cause))?));
        }
    }
    write_crate(&artifact, files.iter().map(|(name, contents)| (name.as_path(), contents.as_slice())))?;
    Ok(artifact)
}
