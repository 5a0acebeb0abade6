//! Resolves a guest's path against the grants, one name at a time.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use wardian_grants::Grant;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::access::{GrantedPath, GrantedPaths, PathAccess};
use super::{DeniedPath, FileError, FileKind, Stat};
use crate::limits::{MAX_PATH_BYTES, MAX_SYMLINKS};

/// A path as a guest gives it.
#[derive(Clone, Copy)]
pub(crate) struct GuestPath<'a> {
    /// The real path of the open directory that it starts from.
    pub base: &'a str,
    pub path: &'a str,
}

impl<'a> GuestPath<'a> {
    pub(crate) fn absolute(path: &'a str) -> Self {
        Self { base: "/", path }
    }
}

impl fmt::Display for GuestPath<'_> {
    fn fmt(&self, text: &mut fmt::Formatter) -> fmt::Result {
        write!(text, "`{}`", Path::new(self.base).join(self.path).display())
    }
}

/// What the guest means to do, which decides how it is refused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    /// To ask whether something is there, and what it is. This is allowed for a hidden name, since a listing shows it.
    Probe,
    Read,
    /// To look for code. It is like `Read`, but a search tries many paths, and none of those is noted as needed.
    Load,
    Write,
}

pub(super) struct ResolvedPath<'a> {
    /// Absolute, with no symlink above its last name.
    pub path: PathBuf,
    /// `None` for a directory above a grant, and for a hidden name.
    granted: Option<&'a GrantedPath>,
    /// `None` if the path does not exist yet.
    pub stat: Option<Stat>,
}

impl GrantedPaths {
    /// Without `follow`, a symlink in the last name is not followed.
    pub(super) fn resolve(
        &self,
        GuestPath { base, path }: GuestPath,
        follow: bool,
        intent: Intent,
    ) -> Result<ResolvedPath<'_>, FileError> {
        if path.is_empty() {
            return Err(ErrorCode::NoEntry.into());
        }
        // The base is walked again, because it may have been replaced after it was opened.
        let base = if path.starts_with('/') { "" } else { base };
        let mut remaining: Vec<String> = reversed_names(path).chain(reversed_names(base)).collect();
        let must_be_directory = path.ends_with('/');
        let mut resolved = self.look_up(PathBuf::from("/"), &[], follow, intent)?;
        let mut symlinks = 0;
        while let Some(name) = remaining.pop() {
            resolved.require_directory()?;
            let next = match name.as_str() {
                "." => continue,
                ".." => resolved.path.parent().unwrap_or(&resolved.path).to_owned(),
                name => resolved.path.join(name),
            };
            let found = self.look_up(self.real_spelling(next), &remaining, follow, intent)?;
            if found.kind() != Some(FileKind::Symlink) || (remaining.is_empty() && !follow && !must_be_directory) {
                resolved = found;
                continue;
            }
            symlinks += 1;
            if symlinks > MAX_SYMLINKS {
                return Err(ErrorCode::Loop.into());
            }
            let target = found.target()?;
            remaining.extend(reversed_names(&target));
            if target.starts_with('/') {
                resolved = self.look_up(PathBuf::from("/"), &[], follow, intent)?;
            }
        }
        if must_be_directory && resolved.stat.is_some() {
            resolved.require_directory()?;
        }
        if let Some(granted) = resolved.granted
            && intent != Intent::Load
        {
            self.note_use(granted);
        }
        Ok(resolved)
    }

    /// Looks up the path so far. `remaining` holds the names that follow it, last first, so that a denial can name the
    /// path that the guest wanted.
    fn look_up(
        &self,
        path: PathBuf,
        remaining: &[String],
        follow: bool,
        intent: Intent,
    ) -> Result<ResolvedPath<'_>, FileError> {
        if path.as_os_str().len() > MAX_PATH_BYTES {
            return Err(ErrorCode::NameTooLong.into());
        }
        let hidden_in = match self.access(&path) {
            PathAccess::Granted(granted) => {
                return Ok(ResolvedPath { stat: stat(granted, &path)?, granted: Some(granted), path });
            }
            PathAccess::Ancestor => return Ok(ResolvedPath { stat: Some(Stat::ancestor(&path)), granted: None, path }),
            PathAccess::Hidden(granted) => Some(granted),
            PathAccess::Outside => None,
        };
        let rest = || remaining.iter().rev().filter(|name| *name != ".");
        let whole = rest().fold(path.clone(), |path, name| path.join(name));
        let wanted = rest().take_while(|name| *name != "..").fold(path.clone(), |path, name| path.join(name));
        if intent == Intent::Write {
            let denied = if hidden_in.is_some() { DeniedPath::WriteHidden } else { DeniedPath::Write };
            return Err(FileError::Denied(denied(lossy_string(&wanted))));
        }
        if whole == wanted && self.absent.has_file(&wanted) {
            return Err(ErrorCode::NoEntry.into());
        }
        if let Some(granted) = hidden_in {
            let stat = stat(granted, &path)?.ok_or(ErrorCode::NoEntry)?;
            if intent == Intent::Probe && remaining.is_empty() {
                return Ok(ResolvedPath { stat: Some(stat), granted: None, path });
            }
        }
        if self.reveals_absence && is_missing(&whole, follow) {
            // On a machine where the path does exist, the program will need the grant.
            if intent != Intent::Load {
                self.note_probe(Grant::Read, &wanted);
            }
            return Err(ErrorCode::NoEntry.into());
        }
        if let Some(upload) = &self.upload
            && let Ok(in_upload) = wanted.strip_prefix(&upload.folder)
        {
            return Err(FileError::Denied(DeniedPath::NotUploaded(lossy_string(in_upload))));
        }
        let denied = if hidden_in.is_some() { DeniedPath::Hidden } else { DeniedPath::Read };
        Err(FileError::Denied(denied(lossy_string(&wanted))))
    }
}

/// A path's names, the last one first.
fn reversed_names(path: &str) -> impl Iterator<Item = String> {
    path.rsplit('/').filter(|name| !name.is_empty()).map(str::to_owned)
}

/// This looks at the disk outside the grants. An error of any other kind means that something may be there.
pub(super) fn is_missing(path: &Path, follow: bool) -> bool {
    let found = if follow { path.metadata() } else { path.symlink_metadata() };
    found.is_err_and(|error| matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory))
}

fn stat(granted: &GrantedPath, path: &Path) -> Result<Option<Stat>, FileError> {
    match granted.open_base(path).and_then(|(directory, relative)| directory.symlink_metadata(relative)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => Ok(Some(found?.into())),
    }
}

pub(super) fn lossy_string(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl<'a> ResolvedPath<'a> {
    /// A real path that this grant covers, with no look at what is there.
    pub(super) fn unexamined(path: &Path, granted: &'a GrantedPath) -> Self {
        Self { path: path.to_owned(), granted: Some(granted), stat: None }
    }

    pub(super) fn kind(&self) -> Option<FileKind> {
        self.stat.as_ref().map(|stat| stat.kind)
    }

    pub(super) fn require_directory(&self) -> Result<(), FileError> {
        match self.kind() {
            Some(FileKind::Directory) => Ok(()),
            Some(_) => Err(ErrorCode::NotDirectory.into()),
            None => Err(ErrorCode::NoEntry.into()),
        }
    }

    /// The target of this symlink.
    pub(super) fn target(&self) -> Result<String, FileError> {
        let (directory, relative) = self.base_for_read()?;
        let target = directory.read_link_contents(relative)?.into_os_string().into_string();
        target.map_err(|_| ErrorCode::IllegalByteSequence.into())
    }

    pub(super) fn base_for_read(&self) -> Result<(Dir, &Path), FileError> {
        let granted = self.granted.ok_or_else(|| FileError::Denied(DeniedPath::Read(lossy_string(&self.path))))?;
        Ok(granted.open_base(&self.path)?)
    }

    pub(super) fn base_for_write(&self) -> Result<(Dir, &Path), FileError> {
        Ok(self.writable()?.open_base(&self.path)?)
    }

    /// To the guest, the directories above a grant always exist. So this creates them before the granted path itself.
    pub(super) fn base_for_create(&self) -> Result<(Dir, &Path), FileError> {
        if self.writable()?.path == self.path
            && let Some(parent) = self.path.parent()
        {
            Dir::create_ambient_dir_all(parent, ambient_authority())?;
        }
        self.base_for_write()
    }

    fn writable(&self) -> Result<&GrantedPath, FileError> {
        self.granted
            .filter(|granted| granted.writable)
            .ok_or_else(|| FileError::Denied(DeniedPath::Write(lossy_string(&self.path))))
    }
}
