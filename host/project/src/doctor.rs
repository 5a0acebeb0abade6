//! The results of `wardian doctor`'s checks, and a helper that the checks share.

use std::env;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Fine,
    Warning,
    /// The problem would stop a deployment.
    Broken,
}

/// The result of one check.
#[derive(Debug)]
pub struct Finding {
    pub health: Health,
    pub text: String,
    pub help: Option<String>,
}

impl Finding {
    pub fn fine(text: impl Into<String>) -> Self {
        Self { health: Health::Fine, text: text.into(), help: None }
    }

    pub fn warning(text: impl Into<String>, help: impl Into<String>) -> Self {
        Self { health: Health::Warning, text: text.into(), help: Some(help.into()) }
    }

    pub fn broken(text: impl Into<String>, help: impl Into<String>) -> Self {
        Self { health: Health::Broken, text: text.into(), help: Some(help.into()) }
    }

    /// For an error whose message already says what to do.
    pub fn failed(error: impl ToString) -> Self {
        Self { health: Health::Broken, text: error.to_string(), help: None }
    }
}

/// The first file of this name in the folders of `PATH`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}
