//! Makes, moves and removes what may be written.
//!
//! A guest cannot make, move or remove a symlink. Each of those can change where an asset's path leads after the path
//! has been checked, which would not fool the host but would fool the engine.

use std::fs::FileTimes;
use std::path::PathBuf;

use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::access::PathAccess;
use super::resolve::{Intent, ResolvedPath, lossy_string};
use super::{DeniedPath, Disk, FileError, FileKind, GuestPath};

impl Disk {
    fn resolve_for_write(&self, path: GuestPath) -> Result<ResolvedPath<'_>, FileError> {
        self.grants.resolve(path, false, Intent::Write)
    }

    pub(crate) fn create_directory(&self, path: GuestPath) -> Result<(), FileError> {
        let resolved = self.resolve_for_write(path)?;
        // Making sure of a directory that is there already needs no grant.
        if resolved.stat.is_some() {
            return Err(ErrorCode::Exist.into());
        }
        let (directory, relative) = resolved.base_for_create()?;
        Ok(directory.create_dir(relative)?)
    }

    pub(crate) fn remove_directory(&self, path: GuestPath) -> Result<(), FileError> {
        let resolved = self.resolve_for_write(path)?;
        let (directory, relative) = resolved.base_for_write()?;
        Ok(directory.remove_dir(relative)?)
    }

    pub(crate) fn remove_file(&self, path: GuestPath) -> Result<(), FileError> {
        let resolved = self.resolve_for_write(path)?;
        let (directory, relative) = resolved.base_for_write()?;
        refuse_symlink(&resolved)?;
        Ok(directory.remove_file(relative)?)
    }

    pub(crate) fn set_times(&self, path: GuestPath, follow: bool, times: FileTimes) -> Result<(), FileError> {
        let resolved = self.grants.resolve(path, follow, Intent::Write)?;
        let (directory, relative) = resolved.base_for_write()?;
        match resolved.kind() {
            Some(FileKind::File | FileKind::Directory) | None => {
                Ok(directory.open(relative)?.into_std().set_times(times)?)
            }
            Some(_) => Err(ErrorCode::Unsupported.into()),
        }
    }

    pub(crate) fn rename(&self, from: GuestPath, to: GuestPath) -> Result<(), FileError> {
        let from = self.resolve_for_write(from)?;
        let to = self.resolve_for_write(to)?;
        let (source, old) = from.base_for_write()?;
        let (destination, new) = to.base_for_write()?;
        refuse_symlink(&to)?;
        self.check_movable(&from, &to)?;
        Ok(source.rename(old, &destination, new)?)
    }

    /// The old name must be writable too, or the new name would be a way to write a read-only file.
    pub(crate) fn link(&self, from: GuestPath, to: GuestPath) -> Result<(), FileError> {
        let from = self.resolve_for_write(from)?;
        let to = self.resolve_for_write(to)?;
        let (source, old) = from.base_for_write()?;
        let (destination, new) = to.base_for_write()?;
        if from.kind().is_some_and(|kind| kind != FileKind::File) {
            return Err(ErrorCode::NotPermitted.into());
        }
        Ok(source.hard_link(old, &destination, new)?)
    }

    /// Moving a directory moves all that is below it, so none of that may be a symlink, or hidden at either end.
    fn check_movable(&self, from: &ResolvedPath, to: &ResolvedPath) -> Result<(), FileError> {
        let (source, old) = from.base_for_write()?;
        let mut pending = Vec::from_iter(from.kind().map(|kind| (PathBuf::new(), kind)));
        while let Some((relative, kind)) = pending.pop() {
            for path in [from.path.join(&relative), to.path.join(&relative)] {
                if matches!(self.grants.access(&path), PathAccess::Hidden(_)) {
                    let normalized: PathBuf = path.components().collect();
                    return Err(FileError::Denied(DeniedPath::WriteHidden(lossy_string(&normalized))));
                }
            }
            match kind {
                FileKind::File => {}
                FileKind::Directory => {
                    for entry in source.read_dir(old.join(&relative))? {
                        let entry = entry?;
                        pending.push((relative.join(entry.file_name()), entry.file_type()?.into()));
                    }
                }
                FileKind::Symlink | FileKind::Fifo | FileKind::Special => return Err(ErrorCode::NotPermitted.into()),
            }
        }
        Ok(())
    }
}

fn refuse_symlink(resolved: &ResolvedPath) -> Result<(), FileError> {
    if resolved.kind() == Some(FileKind::Symlink) { Err(ErrorCode::NotPermitted.into()) } else { Ok(()) }
}
