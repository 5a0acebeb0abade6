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
const DEFAULTS: [&str; 14] = [
    "/.*",
    "Pulumi.*.yaml",
    "Pulumi.*.yml",
    "*.token",
    "!/.dockerignore",
    "!/.well-known",
    ".aws",
    ".hg",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".ssh",
    ".svn",
    ".terraform",
];

/// What tools write, and no program is meant to read.
const PRODUCTS: [&str; 4] = [".DS_Store", ".wardian", "*.pyc", "__pycache__"];

/// A folder with one of these files is a build's cache or a virtual environment.
const BUILD_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Choice {
    Taken,
    /// It stays behind, and reads as absent. It is a tool's product, or the project has named it.
    Omitted,
    /// It stays behind though the project has not asked for that, so a program that looks for it gets a denial.
    Withheld,
}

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
        for line in DEFAULTS {
            patterns.add_line(None, line).map_err(invalid)?;
        }
        // Only the patterns that omit a path have a file as their origin.
        for line in PRODUCTS.into_iter().chain(own.split(['\r', '\n'])) {
            patterns.add_line(Some(path.clone()), line).map_err(invalid)?;
        }
        Ok(Self { root: root.to_owned(), patterns: patterns.build().map_err(invalid)?, skipped })
    }

    /// In a package, only what a program could not use anyway stays behind.
    pub fn choose(&self, entry: &DirEntry, is_in_package: bool) -> Choice {
        let path = entry.path();
        let is_hidden = wardian_grants::is_hidden(entry.file_name().as_ref());
        if self.skipped.iter().any(|it| it == path) {
            return Choice::Omitted;
        }
        if is_in_package {
            return if is_hidden || entry.file_name() == "__pycache__" { Choice::Omitted } else { Choice::Taken };
        }
        // A pattern with no slash applies outside the project too, as in another package of its workspace.
        let relative = path.strip_prefix(&self.root).map(Path::to_owned);
        let relative = relative.unwrap_or_else(|_| Path::new("..").join(entry.file_name()));
        let is_folder = entry.file_type().is_dir();
        let is_built = is_folder && BUILD_MARKERS.iter().any(|marker| path.join(marker).is_file());
        match self.patterns.matched(relative, is_folder) {
            Match::Whitelist(_) if !is_hidden => Choice::Taken,
            _ if is_built => Choice::Omitted,
            _ if is_hidden => Choice::Withheld,
            Match::Ignore(pattern) if pattern.from().is_some() => Choice::Omitted,
            Match::Ignore(_) => Choice::Withheld,
            Match::Whitelist(_) | Match::None => Choice::Taken,
        }
    }
}
