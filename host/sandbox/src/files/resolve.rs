//! Follows a guest's path to the place that it names.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::areas::{Area, Areas, Standing};
use super::{Fault, Kind, Refusal, Stat};
use crate::limits::{MAX_PATH_BYTES, MAX_SYMLINKS};

/// A path as a guest gives it.
#[derive(Clone, Copy)]
pub(crate) struct Named<'a> {
    /// The real path of the open directory that it starts from.
    pub base: &'a str,
    pub path: &'a str,
}

impl<'a> Named<'a> {
    pub(crate) fn absolute(path: &'a str) -> Self {
        Self { base: "/", path }
    }
}

impl fmt::Display for Named<'_> {
    fn fmt(&self, text: &mut fmt::Formatter) -> fmt::Result {
        write!(text, "`{}`", Path::new(self.base).join(self.path).display())
    }
}

/// What the guest means to do, which decides how it is refused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    /// To ask whether something is there. What is not granted is simply not there, since libraries look for optional
    /// files in every directory up to `/`.
    Probe,
    Read,
    Write,
}

pub(super) struct Place<'a> {
    /// Absolute, with no symlink above its last name.
    pub path: PathBuf,
    /// None for a directory on the way to a grant.
    area: Option<&'a Area>,
    /// None if nothing has that name yet.
    pub stat: Option<Stat>,
}

impl Areas {
    /// With `follow` unset, a last name that is a symlink stays one.
    pub(super) fn resolve(
        &self,
        Named { base, path }: Named,
        follow: bool,
        intent: Intent,
    ) -> Result<Place<'_>, Fault> {
        if path.is_empty() {
            return Err(ErrorCode::NoEntry.into());
        }
        // The base is walked again, since it may have been replaced since it was opened.
        let mut ahead: Vec<String> = names(path).chain(names(if path.starts_with('/') { "" } else { base })).collect();
        let must_be_directory = path.ends_with('/');
        let mut place = self.look(PathBuf::from("/"), &[], intent)?;
        let mut symlinks = 0;
        while let Some(name) = ahead.pop() {
            place.directory()?;
            let next = match name.as_str() {
                "." => continue,
                ".." => place.path.parent().unwrap_or(&place.path).to_owned(),
                name => place.path.join(name),
            };
            let found = self.look(self.respelled(next), &ahead, intent)?;
            if found.kind() != Some(Kind::Symlink) || (ahead.is_empty() && !follow && !must_be_directory) {
                place = found;
                continue;
            }
            symlinks += 1;
            if symlinks > MAX_SYMLINKS {
                return Err(ErrorCode::Loop.into());
            }
            let target = found.target()?;
            ahead.extend(names(&target));
            if target.starts_with('/') {
                place = self.look(PathBuf::from("/"), &[], intent)?;
            }
        }
        if must_be_directory && place.stat.is_some() {
            place.directory()?;
        }
        Ok(place)
    }

    /// Takes one step. `ahead` is the rest of the way, backwards, and serves to name what is refused.
    fn look(&self, path: PathBuf, ahead: &[String], intent: Intent) -> Result<Place<'_>, Fault> {
        if path.as_os_str().len() > MAX_PATH_BYTES {
            return Err(ErrorCode::NameTooLong.into());
        }
        let wanted = || {
            let rest = ahead.iter().rev().filter(|name| *name != ".").take_while(|name| *name != "..");
            text(&rest.fold(path.clone(), |path, name| path.join(name)))
        };
        Err(match (self.standing(&path), intent) {
            (Standing::Granted(area), _) => return Ok(Place { stat: stat(area, &path)?, area: Some(area), path }),
            (Standing::Passage, _) => return Ok(Place { stat: Some(Stat::passage(&path)), area: None, path }),
            (_, Intent::Probe) => ErrorCode::NoEntry.into(),
            // Reading an optional `.env` that is not there is no attempt on anything.
            (Standing::Hidden(area), Intent::Read) if stat(area, &path)?.is_none() => ErrorCode::NoEntry.into(),
            (Standing::Hidden(_), Intent::Read) => Fault::Refused(Refusal::Hidden(wanted())),
            (Standing::Hidden(_), Intent::Write) => Fault::Refused(Refusal::WriteHidden(wanted())),
            (Standing::Outside, Intent::Read) => Fault::Refused(Refusal::Read(wanted())),
            (Standing::Outside, Intent::Write) => Fault::Refused(Refusal::Write(wanted())),
        })
    }
}

/// A path's names, the last one first.
fn names(path: &str) -> impl Iterator<Item = String> {
    path.rsplit('/').filter(|name| !name.is_empty()).map(str::to_owned)
}

fn stat(area: &Area, path: &Path) -> Result<Option<Stat>, Fault> {
    match area.reach(path).and_then(|(directory, below)| directory.symlink_metadata(below)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => Ok(Some(found?.into())),
    }
}

pub(super) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl Place<'_> {
    pub(super) fn kind(&self) -> Option<Kind> {
        self.stat.as_ref().map(|stat| stat.kind)
    }

    pub(super) fn directory(&self) -> Result<(), Fault> {
        match self.kind() {
            Some(Kind::Directory) => Ok(()),
            Some(_) => Err(ErrorCode::NotDirectory.into()),
            None => Err(ErrorCode::NoEntry.into()),
        }
    }

    /// What a symlink holds.
    pub(super) fn target(&self) -> Result<String, Fault> {
        let (directory, below) = self.to_read()?;
        let target = directory.read_link_contents(below)?.into_os_string().into_string();
        target.map_err(|_| ErrorCode::IllegalByteSequence.into())
    }

    pub(super) fn to_read(&self) -> Result<(Dir, &Path), Fault> {
        let area = self.area.ok_or_else(|| Fault::Refused(Refusal::Read(text(&self.path))))?;
        Ok(area.reach(&self.path)?)
    }

    pub(super) fn to_write(&self) -> Result<(Dir, &Path), Fault> {
        Ok(self.writable()?.reach(&self.path)?)
    }

    /// To the guest, the directories above a grant are always there. This makes them so.
    pub(super) fn to_create(&self) -> Result<(Dir, &Path), Fault> {
        if let (true, Some(above)) = (self.writable()?.path == self.path, self.path.parent()) {
            Dir::create_ambient_dir_all(above, ambient_authority())?;
        }
        self.to_write()
    }

    fn writable(&self) -> Result<&Area, Fault> {
        self.area.filter(|area| area.writable).ok_or_else(|| Fault::Refused(Refusal::Write(text(&self.path))))
    }
}
