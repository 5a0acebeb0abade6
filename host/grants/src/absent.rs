//! What reads as absent although it exists, because libraries look for it or a project has asked for that.

use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

/// Libraries look for these to choose colours, a locale, a time zone and the detail of their logs.
const HARMLESS_VARIABLES: [&str; 12] = [
    "CLICOLOR",
    "CLICOLOR_FORCE",
    "COLORTERM",
    "FORCE_COLOR",
    "LANG",
    "LC_*",
    "NO_COLOR",
    "RUST_BACKTRACE",
    "RUST_LIB_BACKTRACE",
    "RUST_LOG",
    "TERM",
    "TZ",
];

/// These describe the machine, which a sandbox does not have.
const HARMLESS_FILES: [&str; 4] = ["/etc/localtime", "/etc/timezone", "/proc", "/sys"];

/// The runtime option `absent`. It applies only to what is not granted, so it gives a program nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Absent {
    /// In a name, `*` stands for any text.
    pub env: Vec<String>,
    /// Absolute paths. A folder stands for all that is in it.
    pub files: Vec<PathBuf>,
}

impl Absent {
    pub fn has_variable(&self, name: &str) -> bool {
        let mut patterns = HARMLESS_VARIABLES.into_iter().chain(self.env.iter().map(String::as_str));
        patterns.any(|pattern| WildMatch::new(pattern).matches(name))
    }

    pub fn has_file(&self, path: &Path) -> bool {
        let mut entries = HARMLESS_FILES.into_iter().map(Path::new).chain(self.files.iter().map(PathBuf::as_path));
        entries.any(|entry| path.starts_with(entry))
    }
}
