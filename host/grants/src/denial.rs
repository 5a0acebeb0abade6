//! A refusal, with its cure.

use std::path::Path;

use crate::Grant;
use crate::cure::option;

/// Something that a guest was refused, and the entry of a grant that would allow it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("the program may not {what}")]
pub struct Denial {
    /// What was refused, as it reads after "may not".
    pub what: String,
    pub grant: Grant,
    pub entry: String,
}

impl Denial {
    pub fn new(grant: Grant, entry: impl Into<String>) -> Self {
        let entry = entry.into();
        Self { what: format!("{} `{entry}`", grant.action()), grant, entry }
    }

    pub fn read(path: &Path) -> Self {
        Self::new(Grant::Read, path.display().to_string())
    }

    /// The cure names the folder, since the file need not exist yet.
    pub fn write(path: &Path) -> Self {
        let folder = path.parent().filter(|parent| parent.parent().is_some()).unwrap_or(path);
        Self { entry: folder.display().to_string(), ..Self::new(Grant::Write, path.display().to_string()) }
    }

    /// No grant opens a socket, so this has no entry.
    pub fn sockets() -> Self {
        Self { what: "open a socket or look up a name".into(), grant: Grant::Http, entry: String::new() }
    }

    /// For a path that [`is_hidden`](crate::is_hidden), which only a grant of that very path opens.
    pub fn hidden(path: &Path) -> Self {
        let what = format!("read `{}`: `.git`, `.env` files and stack state are hidden", path.display());
        Self { what, grant: Grant::Read, entry: path.display().to_string() }
    }

    pub fn help(&self) -> String {
        if *self == Self::sockets() {
            return format!("use `wardian::http`, and add the host to {}", option("grants", "http"));
        }
        format!("to allow it, add `{}` to {}", self.entry, option("grants", self.grant.key()))
    }
}
