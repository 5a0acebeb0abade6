//! The one list of the languages that a project may be in.
//!
//! The executables depend on this crate. The core, the sandbox and the service do not, and so link no language.

mod binary;
mod choice;
mod rust;

use std::path::Path;

use wardian_nodejs::Nodejs;
use wardian_project::{Language, Project, ProjectError};
use wardian_python::Python;

pub use self::choice::{ChoiceError, language_from_files, language_of};
use self::rust::Rust;
pub use self::rust::write_crate_for_cargo;

/// Where the evidence for several is equally weak, the first is chosen.
pub const LANGUAGES: [&dyn Language; 3] = [&Rust, &Python, &Nodejs];

/// The fallback for a project that no language recognises. Its errors then say which file is missing.
const DEFAULT: &dyn Language = &Rust;

/// Opens the project at or above `directory`, or else the bare package there, in any of the languages.
pub fn find_project(directory: impl AsRef<Path>) -> Result<Project, ProjectError> {
    let toolchains = LANGUAGES.into_iter().filter_map(|language| language.toolchain());
    let manifests: Vec<_> = toolchains.filter_map(|toolchain| toolchain.manifest_name()).collect();
    Project::find(directory.as_ref(), &manifests)
}
