//! A file's permission bits and owner, which WASI lacks. An archive holds them, so they can decide an input's hash.

use cap_std::fs::{MetadataExt, Permissions, PermissionsExt};
use serde::{Deserialize, Serialize};
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::access::PathAccess;
use super::disk::is_null_device;
use super::resolve::Intent;
use super::{Disk, FileError, FileKind, GuestPath};

/// The bits that a guest may set, which leave out setuid, setgid and sticky.
const ORDINARY_BITS: u32 = 0o777;

/// A directory keeps these, so that the host can still empty it.
const OWNER_BITS: u32 = 0o700;

/// It is stored with postcard, so the order of its fields is part of the tape's format.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Ownership {
    pub permissions: u32,
    pub user: u32,
    pub group: u32,
}

impl Disk {
    /// Answers for the same paths as [`Disk::stat`]. `/dev/null` and the directories above a grant get fixed values.
    pub(crate) fn ownership(&self, path: GuestPath, follow: bool) -> Result<Ownership, FileError> {
        if is_null_device(path) {
            return Ok(Ownership { permissions: 0o666, user: 0, group: 0 });
        }
        let resolved = self.grants.resolve(path, follow, Intent::Probe)?;
        let (PathAccess::Granted(granted) | PathAccess::Hidden(granted)) = self.grants.access(&resolved.path) else {
            return Ok(Ownership { permissions: 0o755, user: 0, group: 0 });
        };
        let (directory, relative) = granted.open_base(&resolved.path)?;
        let metadata = directory.symlink_metadata(relative)?;
        Ok(Ownership { permissions: metadata.mode() & 0o7777, user: metadata.uid(), group: metadata.gid() })
    }

    pub(crate) fn set_permissions(&self, path: GuestPath, permissions: u32) -> Result<(), FileError> {
        let resolved = self.grants.resolve(path, true, Intent::Write)?;
        let (directory, relative) = resolved.base_for_write()?;
        let is_allowed = match resolved.kind().ok_or(ErrorCode::NoEntry)? {
            FileKind::File => true,
            FileKind::Directory => {
                // Opening up a granted folder itself, such as the scratch folder, would show its files to other users.
                let access = self.grants.access(&resolved.path);
                let is_granted_folder = matches!(access, PathAccess::Granted(granted) if granted.path == resolved.path);
                let adds_bits = permissions & !directory.symlink_metadata(relative)?.mode() != 0;
                permissions & OWNER_BITS == OWNER_BITS && !(is_granted_folder && adds_bits)
            }
            FileKind::Symlink | FileKind::Fifo | FileKind::Special => false,
        };
        if !is_allowed || permissions & !ORDINARY_BITS != 0 {
            return Err(ErrorCode::NotPermitted.into());
        }
        Ok(directory.set_permissions(relative, Permissions::from_mode(permissions))?)
    }
}
