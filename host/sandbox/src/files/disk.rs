//! Opens, describes and lists what is granted.

use std::fs::File;
use std::path::Path;

use cap_std::fs::{OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::access::{GrantedPaths, PathAccess};
use super::resolve::{Intent, ResolvedPath, lossy_string};
use super::{FileError, FileKind, GuestPath, Stat};

/// The one device that a guest may open. It holds nothing, so it needs no grant.
pub(crate) const NULL_DEVICE: &str = "/dev/null";

/// One guest's view of the disk.
pub(crate) struct Disk {
    pub(super) grants: GrantedPaths,
}

/// How a file is to be opened.
#[derive(Clone, Copy)]
pub(crate) struct OpenMode {
    pub follow: bool,
    pub read: bool,
    pub write: bool,
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
    pub directory: bool,
}

impl Disk {
    pub(crate) fn new(grants: GrantedPaths) -> Self {
        Self { grants }
    }

    /// Returns the real path, and the open file. The file is `None` for a directory.
    pub(crate) fn open(&self, path: GuestPath, mode: OpenMode) -> Result<(String, Option<File>), FileError> {
        if is_null_device(path) {
            return Ok((NULL_DEVICE.to_owned(), Some(open_null_device(mode)?)));
        }
        let writes = mode.write || mode.create || mode.truncate;
        let intent = if writes { Intent::Write } else { Intent::Read };
        let exclusive = mode.create && mode.exclusive;
        let resolved = self.grants.resolve(path, mode.follow && !exclusive, intent)?;
        let real = resolved.path.to_str().ok_or(ErrorCode::IllegalByteSequence)?.to_owned();
        let code = match resolved.kind() {
            Some(_) if exclusive => ErrorCode::Exist,
            Some(FileKind::Directory) if writes => ErrorCode::IsDirectory,
            Some(FileKind::Directory) => return Ok((real, None)),
            Some(FileKind::Symlink) => ErrorCode::Loop,
            Some(_) if mode.directory => ErrorCode::NotDirectory,
            None if mode.directory || !writes || path.path.ends_with('/') => ErrorCode::NoEntry,
            // Opening a pipe or a device may block, and reading one may never end.
            Some(FileKind::Fifo | FileKind::Special) => ErrorCode::Unsupported,
            Some(FileKind::File) | None => return Ok((real, Some(open_file(&resolved, mode, writes)?))),
        };
        Err(code.into())
    }

    pub(crate) fn stat(&self, path: GuestPath, follow: bool) -> Result<Stat, FileError> {
        if is_null_device(path) {
            return Ok(Stat::null_device());
        }
        Ok(self.grants.resolve(path, follow, Intent::Probe)?.stat.ok_or(ErrorCode::NoEntry)?)
    }

    pub(crate) fn read_link(&self, path: GuestPath) -> Result<String, FileError> {
        if is_null_device(path) {
            return Err(ErrorCode::Invalid.into());
        }
        let resolved = self.grants.resolve(path, false, Intent::Probe)?;
        match resolved.kind() {
            Some(FileKind::Symlink) => resolved.target(),
            Some(_) => Err(ErrorCode::Invalid.into()),
            None => Err(ErrorCode::NoEntry.into()),
        }
    }

    /// Sorted by name, so that a program declares the same things in the same order on every machine.
    pub(crate) fn list(&self, path: &str) -> Result<Vec<(String, FileKind)>, FileError> {
        let resolved = self.grants.resolve(GuestPath::absolute(path), true, Intent::Read)?;
        let (directory, relative) = resolved.base_for_read()?;
        let mut entries = Vec::new();
        for entry in directory.read_dir(relative)? {
            let entry = entry?;
            let name = entry.file_name();
            let path = resolved.path.join(&name);
            let is_absent =
                self.grants.absent.has_file(&path) && matches!(self.grants.access(&path), PathAccess::Hidden(_));
            if !is_absent {
                entries.push((lossy_string(name.as_ref()), entry.file_type()?.into()));
            }
        }
        entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Ok(entries)
    }
}

pub(super) fn is_null_device(GuestPath { base, path }: GuestPath) -> bool {
    path.ends_with("null") && Path::new(base).join(path) == Path::new(NULL_DEVICE)
}

fn open_null_device(mode: OpenMode) -> Result<File, FileError> {
    if mode.directory {
        return Err(ErrorCode::NotDirectory.into());
    }
    if mode.create && mode.exclusive {
        return Err(ErrorCode::Exist.into());
    }
    Ok(File::options().read(true).write(true).open(NULL_DEVICE)?)
}

pub(super) fn open_file(resolved: &ResolvedPath, mode: OpenMode, writes: bool) -> Result<File, FileError> {
    let (directory, relative) = if mode.create {
        resolved.base_for_create()?
    } else if writes {
        resolved.base_for_write()?
    } else {
        resolved.base_for_read()?
    };
    let mut options = OpenOptions::new();
    options.read(mode.read || !writes).write(writes).truncate(mode.truncate);
    options.create(mode.create).create_new(mode.create && mode.exclusive);
    // Another process may have put a pipe or a symlink there since the path was resolved.
    options.custom_flags((OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::NOCTTY).bits() as i32);
    let file = directory.open_with(relative, &options)?.into_std();
    if !file.metadata()?.is_file() {
        return Err(ErrorCode::Unsupported.into());
    }
    Ok(file)
}
