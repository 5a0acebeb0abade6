//! Opens, describes and lists what is granted.

use std::fs::File;
use std::sync::Arc;

use cap_std::fs::{OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;
use wardian_grants::{Authorizer, Grants};
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::areas::{Areas, Standing};
use super::resolve::{Intent, Place, text};
use super::{Fault, Kind, Named, Stat};

/// The disk as one guest may have it.
pub(crate) struct Disk {
    pub(super) areas: Areas,
}

/// How a file is to be opened.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    pub follow: bool,
    pub read: bool,
    pub write: bool,
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
    pub directory: bool,
}

impl Disk {
    pub(crate) fn new(grants: Grants, authorizer: Option<Arc<dyn Authorizer>>) -> Self {
        Self { areas: Areas::new(grants, authorizer) }
    }

    /// Gives the real path, and the file unless it is a directory.
    pub(crate) fn open(&self, path: Named, how: Opening) -> Result<(String, Option<File>), Fault> {
        let changes = how.write || how.create || how.truncate;
        let intent = if changes { Intent::Write } else { Intent::Read };
        let exclusive = how.create && how.exclusive;
        let place = self.areas.resolve(path, how.follow && !exclusive, intent)?;
        let real = place.path.to_str().ok_or(ErrorCode::IllegalByteSequence)?.to_owned();
        let code = match place.kind() {
            Some(_) if exclusive => ErrorCode::Exist,
            Some(Kind::Directory) if changes => ErrorCode::IsDirectory,
            Some(Kind::Directory) => return Ok((real, None)),
            Some(Kind::Symlink) => ErrorCode::Loop,
            Some(_) if how.directory => ErrorCode::NotDirectory,
            None if how.directory || !changes || path.path.ends_with('/') => ErrorCode::NoEntry,
            // Opening a pipe or a device may block, and reading one may never end.
            Some(Kind::Fifo | Kind::Special) => ErrorCode::Unsupported,
            Some(Kind::File) | None => return Ok((real, Some(open_file(&place, how, changes)?))),
        };
        Err(code.into())
    }

    pub(crate) fn stat(&self, path: Named, follow: bool) -> Result<Stat, Fault> {
        Ok(self.areas.resolve(path, follow, Intent::Probe)?.stat.ok_or(ErrorCode::NoEntry)?)
    }

    pub(crate) fn read_link(&self, path: Named) -> Result<String, Fault> {
        let place = self.areas.resolve(path, false, Intent::Probe)?;
        match place.kind() {
            Some(Kind::Symlink) => place.target(),
            Some(_) => Err(ErrorCode::Invalid.into()),
            None => Err(ErrorCode::NoEntry.into()),
        }
    }

    /// Sorted by name, so that a program declares the same things in the same order on every machine.
    pub(crate) fn list(&self, path: &str) -> Result<Vec<(String, Kind)>, Fault> {
        let place = self.areas.resolve(Named::absolute(path), true, Intent::Read)?;
        let (directory, below) = place.to_read()?;
        let mut entries = Vec::new();
        for entry in directory.read_dir(below)? {
            let entry = entry?;
            let name = entry.file_name();
            let path = place.path.join(&name);
            if !(self.areas.absent.has_file(&path) && matches!(self.areas.standing(&path), Standing::Hidden(_))) {
                entries.push((text(name.as_ref()), entry.file_type()?.into()));
            }
        }
        entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Ok(entries)
    }
}

fn open_file(place: &Place, how: Opening, changes: bool) -> Result<File, Fault> {
    let (directory, below) = match (how.create, changes) {
        (true, _) => place.to_create()?,
        (false, true) => place.to_write()?,
        (false, false) => place.to_read()?,
    };
    let mut options = OpenOptions::new();
    options.read(how.read || !changes).write(changes).truncate(how.truncate);
    options.create(how.create).create_new(how.create && how.exclusive);
    // Another process may have put a pipe or a symlink there since the path was resolved.
    options.custom_flags((OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::NOCTTY).bits() as i32);
    let file = directory.open_with(below, &options)?.into_std();
    if !file.metadata()?.is_file() {
        return Err(ErrorCode::Unsupported.into());
    }
    Ok(file)
}
