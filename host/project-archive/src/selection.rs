//! Which of a project's files stay behind.

use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use walkdir::DirEntry;
use wardian_project::input_file;

use crate::PackError;

/// Beside `Pulumi.yaml`, in the form of a `.gitignore`. A line that starts with `!` takes a file along after all.
const IGNORE_FILE: &str = ".wardianignore";

/// Tools keep their caches and their credentials under names with a dot, at the top of a project above all. Further
/// down, such a name is more likely to be deployed, as `site/.well-known` is. A stack's file travels as its operation's
/// configuration.
const DEFAULTS: [&str; 17] = [
    "/.*",
    "Pulumi.*.yaml",
    "Pulumi.*.yml",
    "*.token",
    "!/.dockerignore",
    "!/.well-known",
    ".DS_Store",
    ".aws",
    ".hg",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".ssh",
    ".svn",
    ".terraform",
    "*.pyc",
    "__pycache__",
];

/// A folder with one of these files is a build's cache or a virtual environment.
const BUILD_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

pub(crate) struct Selection {
    root: PathBuf,
    patterns: Gitignore,
    skipped: Vec<PathBuf>,
}

impl Selection {
    /// `skipped` has the real paths that the project's language and options leave out.
    pub fn new(root: &Path, skipped: Vec<PathBuf>) -> Result<Self, PackError> {
        let path = root.join(IGNORE_FILE);
        let own = if path.exists() { input_file::text(&path)? } else { String::new() };
        let invalid = |error: ignore::Error| PackError::Pattern { path: path.clone(), problem: error.to_string() };
        let mut patterns = GitignoreBuilder::new(root);
        for line in DEFAULTS.into_iter().chain(own.lines()) {
            patterns.add_line(None, line).map_err(invalid)?;
        }
        Ok(Self { root: root.to_owned(), patterns: patterns.build().map_err(invalid)?, skipped })
    }

    /// In a package, only what a program could not use anyway stays behind.
    pub fn takes(&self, entry: &DirEntry, is_in_package: bool) -> bool {
        let path = entry.path();
        let is_folder = entry.file_type().is_dir();
        if wardian_grants::is_hidden(entry.file_name().as_ref()) || self.skipped.iter().any(|it| it == path) {
            return false;
        }
        if is_in_package {
            return entry.file_name() != "__pycache__";
        }
        // A pattern with no slash applies outside the project too, as in another package of its workspace.
        let relative = path.strip_prefix(&self.root).map(Path::to_owned);
        let relative = relative.unwrap_or_else(|_| Path::new("..").join(entry.file_name()));
        match self.patterns.matched(relative, is_folder) {
            Match::Ignore(_) => false,
            Match::Whitelist(_) => true,
            Match::None => !is_folder || !BUILD_MARKERS.iter().any(|marker| path.join(marker).is_file()),
        }
    }
}
