//! The runtime options that Pulumi's own language host has for Python.

use std::path::PathBuf;

use wardian_project::settings_file::entries;
use wardian_project::{OptionError, Project};

use crate::installer::Installer;

const TOOLCHAINS: &str = "`pip`, `uv` or `poetry`";
const TYPE_CHECKERS: &str = "`mypy` or `pyright`";

#[derive(Default)]
pub(crate) struct PythonOptions {
    /// `None` leaves the choice to the project's lock file.
    pub toolchain: Option<Installer>,
    /// An absolute path.
    pub virtualenv: Option<PathBuf>,
    pub type_checker: Option<&'static str>,
}

impl PythonOptions {
    pub fn of(project: &Project) -> Result<Self, OptionError> {
        let mut options = Self::default();
        for entry in entries("Pulumi.yaml", "runtime.options.", &project.options().of_language) {
            if entry.value.is_null() || entry.value == "" {
                continue;
            }
            match entry.name {
                "toolchain" => {
                    let installer = Installer::named(&entry.text(TOOLCHAINS)?);
                    options.toolchain = Some(installer.ok_or_else(|| entry.mistyped(TOOLCHAINS))?);
                }
                "typechecker" => {
                    let checker = ["mypy", "pyright"].into_iter().find(|name| entry.value == name);
                    options.type_checker = Some(checker.ok_or_else(|| entry.mistyped(TYPE_CHECKERS))?);
                }
                "virtualenv" => options.virtualenv = Some(entry.path(project.root_directory())?),
                _ => {}
            }
        }
        Ok(options)
    }
}
