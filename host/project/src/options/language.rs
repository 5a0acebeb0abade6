//! The option `language`, and the options that belong to one language.

use super::OptionError;
use super::entry::Entry;

/// A value of the option `language`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LanguageName {
    Rust,
    Nodejs,
    Python,
}

impl LanguageName {
    const ALL: [Self; 3] = [Self::Rust, Self::Nodejs, Self::Python];

    /// The option's value. For all but Rust, this is also the name of Pulumi's own runtime.
    pub fn key(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::Nodejs => "nodejs",
            Self::Python => "python",
        }
    }

    pub(crate) fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.key() == key)
    }

    /// The options of Pulumi's own runtime for this language, which a project keeps under `runtime: wasm`.
    pub fn options(self) -> &'static [&'static str] {
        match self {
            Self::Nodejs => &["nodeargs", "packagemanager", "tsconfig", "typescript"],
            Self::Python => &["toolchain", "typechecker", "virtualenv"],
            Self::Rust => &[],
        }
    }

    /// The language that has an option of this name.
    pub fn with_option(option: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.options().contains(&option))
    }

    pub(super) fn read(entry: &Entry) -> Result<Self, OptionError> {
        const EXPECTED: &str = "`rust`, `nodejs` (for TypeScript and JavaScript) or `python`";
        Self::from_key(&entry.text(EXPECTED)?).ok_or_else(|| entry.mistyped(EXPECTED))
    }
}
