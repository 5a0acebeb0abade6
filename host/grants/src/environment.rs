//! The environment variables of one run.

use std::collections::BTreeMap;
use std::ffi::OsString;

use crate::{Denial, Grant, Grants};

/// A variable that is in neither map is not set, or reads as absent.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Environment {
    pub granted: BTreeMap<String, String>,
    /// The variables that are set but may not be read. Reading one is a denial.
    pub withheld: BTreeMap<String, Withheld>,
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
            match (self.allows(Grant::Env, &name), value.into().into_string()) {
                (true, Ok(value)) => _ = environment.granted.insert(name, value),
                (true, Err(_)) => _ = environment.withheld.insert(name, Withheld::NotUnicode),
                (false, _) if self.absent.has_variable(&name) => {}
                (false, _) => _ = environment.withheld.insert(name, Withheld::NotGranted),
            }
        }
        environment
    }
}
