//! Makes, moves and removes what may be written.
//!
//! A guest cannot make, move or remove a symlink. The host would not be fooled by that, but the engine would: each can
//! change where an asset's path leads after it has been checked.

use std::fs::FileTimes;
use std::path::PathBuf;

use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::areas::Standing;
use super::resolve::{Intent, Place, text};
use super::{Disk, Fault, Kind, Named, Refusal};

impl Disk {
    fn to_change(&self, path: Named) -> Result<Place<'_>, Fault> {
        self.areas.resolve(path, false, Intent::Write)
    }

    pub(crate) fn create_directory(&self, path: Named) -> Result<(), Fault> {
        let place = self.to_change(path)?;
        // Making sure of a directory that is there already needs no grant.
        if place.stat.is_some() {
            return Err(ErrorCode::Exist.into());
        }
        let (directory, below) = place.to_create()?;
        Ok(directory.create_dir(below)?)
    }

    pub(crate) fn remove_directory(&self, path: Named) -> Result<(), Fault> {
        let place = self.to_change(path)?;
        let (directory, below) = place.to_write()?;
        Ok(directory.remove_dir(below)?)
    }

    pub(crate) fn remove_file(&self, path: Named) -> Result<(), Fault> {
        let place = self.to_change(path)?;
        let (directory, below) = place.to_write()?;
        keep_symlink(&place)?;
        Ok(directory.remove_file(below)?)
    }

    pub(crate) fn set_times(&self, path: Named, follow: bool, times: FileTimes) -> Result<(), Fault> {
        let place = self.areas.resolve(path, follow, Intent::Write)?;
        let (directory, below) = place.to_write()?;
        match place.kind() {
            Some(Kind::File | Kind::Directory) | None => Ok(directory.open(below)?.into_std().set_times(times)?),
            Some(_) => Err(ErrorCode::Unsupported.into()),
        }
    }

    pub(crate) fn rename(&self, from: Named, to: Named) -> Result<(), Fault> {
        let (from, to) = (self.to_change(from)?, self.to_change(to)?);
        let ((source, old), (destination, new)) = (from.to_write()?, to.to_write()?);
        keep_symlink(&to)?;
        self.check_movable(&from, &to)?;
        Ok(source.rename(old, &destination, new)?)
    }

    /// The old name must be writable too, or the new one would be a way to write it.
    pub(crate) fn link(&self, from: Named, to: Named) -> Result<(), Fault> {
        let (from, to) = (self.to_change(from)?, self.to_change(to)?);
        let ((source, old), (destination, new)) = (from.to_write()?, to.to_write()?);
        if from.kind().is_some_and(|kind| kind != Kind::File) {
            return Err(ErrorCode::NotPermitted.into());
        }
        Ok(source.hard_link(old, &destination, new)?)
    }

    /// Moving a directory moves all that is below it, so none of that may be a symlink, or hidden at either end.
    fn check_movable(&self, from: &Place, to: &Place) -> Result<(), Fault> {
        let (source, old) = from.to_write()?;
        let mut pending = Vec::from_iter(from.kind().map(|kind| (PathBuf::new(), kind)));
        while let Some((below, kind)) = pending.pop() {
            for path in [from.path.join(&below), to.path.join(&below)] {
                if matches!(self.areas.standing(&path), Standing::Hidden(_)) {
                    return Err(Fault::Refused(Refusal::WriteHidden(text(&path.components().collect::<PathBuf>()))));
                }
            }
            match kind {
                Kind::File => {}
                Kind::Directory => {
                    for entry in source.read_dir(old.join(&below))? {
                        let entry = entry?;
                        pending.push((below.join(entry.file_name()), entry.file_type()?.into()));
                    }
                }
                Kind::Symlink | Kind::Fifo | Kind::Special => return Err(ErrorCode::NotPermitted.into()),
            }
        }
        Ok(())
    }
}

fn keep_symlink(place: &Place) -> Result<(), Fault> {
    if place.kind() == Some(Kind::Symlink) { Err(ErrorCode::NotPermitted.into()) } else { Ok(()) }
}
