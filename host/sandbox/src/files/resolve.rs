//! Follows a guest's path to the place that it names.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use wardian_grants::Grant;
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
    /// To ask whether something is there, and what it is. That much a listing shows of a hidden name too.
    Probe,
    Read,
    Write,
}

pub(super) struct Place<'a> {
    /// Absolute, with no symlink above its last name.
    pub path: PathBuf,
    /// None for a directory on the way to a grant, and for a hidden name.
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
        let mut place = self.look(PathBuf::from("/"), &[], follow, intent)?;
        let mut symlinks = 0;
        while let Some(name) = ahead.pop() {
            place.directory()?;
            let next = match name.as_str() {
                "." => continue,
                ".." => place.path.parent().unwrap_or(&place.path).to_owned(),
                name => place.path.join(name),
            };
            let found = self.look(self.respelled(next), &ahead, follow, intent)?;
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
                place = self.look(PathBuf::from("/"), &[], follow, intent)?;
            }
        }
        if must_be_directory && place.stat.is_some() {
            place.directory()?;
        }
        if let Some(area) = place.area.filter(|area| !area.is_project) {
            self.note_probe(if area.writable { Grant::Write } else { Grant::Read }, &area.path);
        }
        Ok(place)
    }

    /// Takes one step. `ahead` is the rest of the way, backwards, and serves to name what is refused.
    fn look(&self, path: PathBuf, ahead: &[String], follow: bool, intent: Intent) -> Result<Place<'_>, Fault> {
        if path.as_os_str().len() > MAX_PATH_BYTES {
            return Err(ErrorCode::NameTooLong.into());
        }
        let hidden_in = match self.standing(&path) {
            Standing::Granted(area) => return Ok(Place { stat: stat(area, &path)?, area: Some(area), path }),
            Standing::Passage => return Ok(Place { stat: Some(Stat::passage(&path)), area: None, path }),
            Standing::Hidden(area) => Some(area),
            Standing::Outside => None,
        };
        let rest = || ahead.iter().rev().filter(|name| *name != ".");
        let whole = rest().fold(path.clone(), |path, name| path.join(name));
        let wanted = rest().take_while(|name| *name != "..").fold(path.clone(), |path, name| path.join(name));
        if intent == Intent::Write {
            let refusal = if hidden_in.is_some() { Refusal::WriteHidden } else { Refusal::Write };
            return Err(Fault::Refused(refusal(text(&wanted))));
        }
        if whole == wanted && self.absent.has_file(&wanted) {
            return Err(ErrorCode::NoEntry.into());
        }
        if let Some(area) = hidden_in {
            let stat = stat(area, &path)?.ok_or(ErrorCode::NoEntry)?;
            if intent == Intent::Probe && ahead.is_empty() {
                return Ok(Place { stat: Some(stat), area: None, path });
            }
        }
        if self.reveals_absence && is_missing(&whole, follow) {
            // Where it does exist, the program will need the grant.
            self.note_probe(Grant::Read, &wanted);
            return Err(ErrorCode::NoEntry.into());
        }
        let refusal = if hidden_in.is_some() { Refusal::Hidden } else { Refusal::Read };
        Err(Fault::Refused(refusal(text(&wanted))))
    }
}

/// A path's names, the last one first.
fn names(path: &str) -> impl Iterator<Item = String> {
    path.rsplit('/').filter(|name| !name.is_empty()).map(str::to_owned)
}

/// The one look at the disk outside the grants. Any other error means that something may be there.
fn is_missing(path: &Path, follow: bool) -> bool {
    let found = if follow { path.metadata() } else { path.symlink_metadata() };
    found.is_err_and(|error| matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory))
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
