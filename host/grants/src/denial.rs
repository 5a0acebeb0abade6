//! A refusal, with its cure.

use std::path::Path;

use crate::Grant;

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
        Self::of_path(Grant::Read, path)
    }

    pub fn write(path: &Path) -> Self {
        Self::of_path(Grant::Write, path)
    }

    /// For a path that [`is_hidden`](crate::is_hidden), which only a grant of that very path opens.
    pub fn hidden(path: &Path) -> Self {
        let what = format!("read `{}`: `.git`, `.env` files and stack state are hidden", path.display());
        Self { what, grant: Grant::Read, entry: path.display().to_string() }
    }

    /// The cure names the folder, since a grant is of a folder.
    fn of_path(grant: Grant, path: &Path) -> Self {
        let folder = path.parent().filter(|parent| parent.parent().is_some() && !path.is_dir()).unwrap_or(path);
        Self { entry: folder.display().to_string(), ..Self::new(grant, path.display().to_string()) }
    }

    pub fn help(&self) -> String {
        format!("to allow it, add `{}` to the runtime option `grants.{}` in Pulumi.yaml", self.entry, self.grant.key())
    }
}
