//! The environment variables of one run.

use std::collections::BTreeMap;
use std::ffi::OsString;

use wildmatch::WildMatch;

use crate::{Denial, Grant, Grants};

/// A variable that is in neither map is not set, or reads as absent.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Environment {
    pub granted: BTreeMap<String, String>,
    /// The variables that are set but may not be read. Reading one is a denial.
    pub withheld: BTreeMap<String, Withheld>,
}

/// The variables that a language's SDK and libraries look for, and that so need no grant. In a name, `*` stands for
/// any text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct DefaultVariables {
    /// These may be read, unless the option `absent` names them.
    pub readable: &'static [&'static str],
    /// These read as unset, unless they are readable or granted.
    pub absent: &'static [&'static str],
}

impl DefaultVariables {
    pub fn has(&self, name: &str) -> bool {
        matches_any(self.readable, name) || matches_any(self.absent, name)
    }
}

fn matches_any(patterns: &[impl AsRef<str>], name: &str) -> bool {
    patterns.iter().any(|pattern| WildMatch::new(pattern.as_ref()).matches(name))
}

/// Why a program may not read a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Withheld {
    NotGranted,
    /// WASI carries only Unicode.
    NotUnicode,
    /// It is a tenant's credential, and whoever asked for the run may not see secrets.
    Secret,
}

impl Withheld {
    pub fn denial(self, name: &str) -> Denial {
        match self {
            Withheld::NotGranted => Denial::new(Grant::Env, name),
            Withheld::NotUnicode => Denial::unreadable_variable(name, "its value is not UTF-8"),
            Withheld::Secret => {
                Denial::unreadable_variable(name, "it is a credential, and this preview's token may not see secrets")
            }
        }
    }
}

impl Grants {
    /// Sorts a process's variables into those that a program may read and those that it may not.
    pub fn environment(
        &self,
        all: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Environment {
        let mut environment = Environment::default();
        for (name, value) in all {
            let name = name.into().to_string_lossy().into_owned();
            let is_readable =
                matches_any(self.default_variables.readable, &name) && !matches_any(&self.absent.env, &name);
            match (is_readable || self.allows(Grant::Env, &name), value.into().into_string()) {
                (true, Ok(value)) => _ = environment.granted.insert(name, value),
                (true, Err(_)) => _ = environment.withheld.insert(name, Withheld::NotUnicode),
                (false, _) if self.absent.has_variable(&name) || self.default_variables.has(&name) => {}
                (false, _) => _ = environment.withheld.insert(name, Withheld::NotGranted),
            }
        }
        environment
    }
}
