//! A refusal, with its help.

use std::path::Path;

use crate::{Grant, Help};

/// Something that a guest was refused, and the entry of a grant that would allow it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("the program may not {what}")]
pub struct Denial {
    /// What was refused, as it reads after "may not".
    pub what: String,
    pub grant: Grant,
    /// The entry of that grant which would allow it, or nothing if none would.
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

    /// The help names the folder, since the file need not exist yet.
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

    /// No grant brings a file that is on another machine, so this has no entry.
    pub fn not_uploaded(path: &Path) -> Self {
        let what = format!("read `{}`, which was not uploaded", path.display());
        Self { what, grant: Grant::Read, entry: String::new() }
    }

    /// For listing the environment, which counts as reading every variable.
    pub fn all_variables() -> Self {
        Self { what: "list the environment variables, since some are not granted".into(), ..Self::new(Grant::Env, "*") }
    }

    /// The variable is granted, so this has no entry.
    pub(crate) fn unreadable_variable(name: &str, reason: &str) -> Self {
        Self { what: format!("read the environment variable `{name}`: {reason}"), ..Self::new(Grant::Env, "") }
    }

    /// A note that offers the option `absent` in place of a grant, for a file or a variable that the program only
    /// looked for.
    pub fn alternative(&self) -> Option<String> {
        let key = match self.grant {
            Grant::Read => "files",
            Grant::Env if !matches!(self.entry.as_str(), "" | "*") => "env",
            _ => return None,
        };
        Some(format!("if the program should take it for absent, name it under `absent.{key}`"))
    }

    pub fn help(&self) -> Help {
        if *self == Self::all_variables() {
            let advice = "look variables up by name; or, to list only the granted ones, add `*` to";
            return Help::change(advice, "absent", "env");
        }
        match self.grant {
            grant if self.is_grantable() => {
                Help::change(format!("to allow it, add `{}` to", self.entry), "grants", grant.key())
            }
            Grant::Http => Help::change("add the host to", "grants", "http"),
            Grant::Read => {
                let advice = "pass its values as configuration; or, unless it is hidden, name it after a `!` in";
                Help::Text(format!("{advice} `.wardianignore`"))
            }
            _ => Help::Text("pass the value as configuration instead".into()),
        }
    }

    /// Whether any entry of a grant would have allowed it.
    pub fn is_grantable(&self) -> bool {
        !self.entry.is_empty()
    }

    /// Whether the guest tried the network itself, where it could have asked the host to send a request.
    pub fn is_socket_use(&self) -> bool {
        self.grant == Grant::Http && !self.is_grantable()
    }
}
