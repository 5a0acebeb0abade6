//! The one list of the languages that a project may be in.
//!
//! The executables depend on this crate. The core, the sandbox and the service do not, and so link no language.

mod binary;

use std::path::Path;

use wardian_project::{Language, Project, ProjectError};
use wardian_rust_cargo::Rust;

use self::binary::Binary;

/// A project's language is the first of these that recognises the project.
const LANGUAGES: [&dyn Language; 2] = [&Binary, &Rust];

/// The fallback for a project that no language recognises. Its errors then say which file is missing.
pub const DEFAULT: &dyn Language = &Rust;

pub fn language_of(project: &Project) -> &'static dyn Language {
    LANGUAGES.into_iter().find(|language| language.recognises(project)).unwrap_or(DEFAULT)
}

/// Opens the project at or above `directory`, or else the bare package there, in any of the languages.
pub fn find_project(directory: impl AsRef<Path>) -> Result<Project, ProjectError> {
    let toolchains = LANGUAGES.into_iter().filter_map(|language| language.toolchain());
    let manifests: Vec<_> = toolchains.map(|toolchain| toolchain.manifest_name()).collect();
    Project::find(directory.as_ref(), &manifests)
}
