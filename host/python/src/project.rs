//! A project, seen as a Python program with an environment.

use std::collections::BTreeMap;
use std::env::consts;
use std::fs;
use std::path::PathBuf;

use wardian_project::{Evidence, Project};

use crate::environment::Environment;
use crate::installed::{self, Distribution, SDK};
use crate::installer::Installer;
use crate::machine::{self, Variables, nearest_with, real_paths};
use crate::options::PythonOptions;
use crate::{PythonError, poetry};

/// The oldest minor version of Python 3 whose behaviour the runtime keeps.
const OLDEST_PYTHON: u32 = 10;

/// An older SDK reads annotations in a way that Python 3.14 no longer supports.
const OLDEST_SDK: [u32; 2] = [3, 202];

pub(crate) struct PythonProject<'a> {
    pub project: &'a Project,
    pub options: PythonOptions,
    pub variables: Variables,
}

impl<'a> PythonProject<'a> {
    pub fn open(project: &'a Project, variables: Variables) -> Result<Self, PythonError> {
        Ok(Self { project, options: PythonOptions::of(project)?, variables })
    }

    pub fn installer(&self) -> Installer {
        self.options.toolchain.unwrap_or_else(|| Installer::of_folder(self.project.program_directory()))
    }

    /// The folder that the project's environment must be, if its options or its installer settle that.
    pub fn named_environment(&self) -> Option<PathBuf> {
        let folder = self.project.program_directory();
        match (self.installer(), &self.options.virtualenv) {
            (Installer::Poetry, _) | (Installer::Pip, None) => None,
            (_, Some(named)) => Some(named.clone()),
            (Installer::Uv, None) => {
                let package = nearest_with(folder, "uv.lock").or_else(|| nearest_with(folder, "pyproject.toml"));
                let name = self.variables.path("UV_PROJECT_ENVIRONMENT").unwrap_or_else(|| ".venv".into());
                Some(package.unwrap_or(folder).join(name))
            }
        }
    }

    pub fn environment(&self) -> Result<Environment, PythonError> {
        let home = self.variables.path("HOME");
        let in_folder = |folder: &PathBuf| Environment::in_folder(folder, home.as_deref());
        if let Some(folder) = self.named_environment() {
            return in_folder(&folder).ok_or(PythonError::NoEnvironmentAt(folder));
        }
        let mut candidates = Vec::new();
        if self.installer() == Installer::Poetry
            && let Some(package) = nearest_with(self.project.program_directory(), "pyproject.toml")
        {
            candidates.extend(poetry::environments(package, &self.variables).iter().filter_map(in_folder));
        }
        let interpreter = self.variables.python_on_path();
        candidates.extend(interpreter.and_then(|path| Environment::of_interpreter(&path, home.as_deref())));
        candidates.extend(self.variables.path("VIRTUAL_ENV").as_ref().and_then(in_folder));
        let usual = ["venv", ".venv"].map(|name| self.project.root_directory().join(name));
        candidates.extend(usual.iter().filter_map(in_folder));
        let has_sdk = |environment: &Environment| sdk_version(environment).is_some();
        candidates.into_iter().find(has_sdk).ok_or(PythonError::NoEnvironment)
    }

    /// The environment, if the runtime can run a program in it. Otherwise the error says what to run.
    pub fn usable_environment(&self) -> Result<Environment, PythonError> {
        let environment = self.environment()?;
        if environment.minor < OLDEST_PYTHON {
            return Err(PythonError::OldPython { environment: environment.prefix, minor: environment.minor });
        }
        let Some(version) = sdk_version(&environment) else { return Err(PythonError::NoSdk(environment.prefix)) };
        let numbers = Vec::from_iter(version.split('.').take(2).map_while(|number| number.parse::<u32>().ok()));
        if numbers[..] < OLDEST_SDK[..] {
            let upgrade = self.installer().upgrade_command();
            return Err(PythonError::OldSdk { environment: environment.prefix, version, upgrade });
        }
        Ok(environment)
    }

    /// The real paths of the folders in `PYTHONPATH`.
    pub fn python_path(&self) -> Vec<PathBuf> {
        let folder = self.project.program_directory();
        real_paths(self.variables.paths("PYTHONPATH").iter().map(|entry| folder.join(entry)))
    }

    /// The folder that sites are relative to, and in which reports find the lines that they quote.
    pub fn source_root(&self) -> PathBuf {
        let root = self.project.root_directory();
        let program = self.project.program_directory();
        if program.starts_with(root) { root.to_owned() } else { program.to_owned() }
    }

    /// What the runtime reads through `interpreter.setting`.
    pub fn settings(&self, environment: &Environment, distributions: &[Distribution]) -> BTreeMap<String, String> {
        let list = |paths: &[PathBuf]| Some(list(paths));
        let path = |path: &PathBuf| Some(path.display().to_string());
        let has_pydantic_core = installed::version_of(distributions, "pydantic_core").is_some();
        let settings: [(&str, Option<String>); _] = [
            ("entry", self.project.entry_file().map(String::from)),
            ("source-root", path(&self.source_root())),
            ("python-path", list(&self.python_path())),
            ("site-directories", list(&environment.site_directories)),
            ("minor-version", Some(environment.minor.to_string())),
            ("executable", path(&environment.executable)),
            ("virtual-environment", path(&environment.prefix).filter(|_| environment.is_virtual)),
            ("commands", list(&environment.commands())),
            ("stdlib", environment.stdlib.as_ref().and_then(path)),
            ("pydantic", installed::version_of(distributions, "pydantic").filter(|_| has_pydantic_core)),
            ("platform", Some(if cfg!(target_os = "macos") { "darwin" } else { consts::OS }.into())),
            ("machine", Some(machine_name().into())),
            ("time-zone", iana_time_zone::get_timezone().ok()),
            ("time-zones", list(&machine::time_zones())),
            ("mime-types", list(&machine::mime_types())),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }
}

/// Paths as a setting, in which a NUL ends each entry.
pub(crate) fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("{}\0", path.display())).collect()
}

/// What the project's files say of its being a Python project.
pub(crate) fn evidence(project: &Project) -> Evidence {
    if let Some(file) = project.entry_file() {
        return if file.ends_with(".py") { Evidence::Program } else { Evidence::None };
    }
    match fs::read(project.program_directory().join("__main__.py")) {
        Ok(source) if String::from_utf8_lossy(&source).contains(SDK) => Evidence::Program,
        Ok(_) => Evidence::Files,
        Err(_) => Evidence::None,
    }
}

fn sdk_version(environment: &Environment) -> Option<String> {
    installed::version_of(&installed::distributions(environment), SDK)
}

/// This machine's `platform.machine()`.
fn machine_name() -> &'static str {
    if cfg!(all(target_os = "macos", target_arch = "aarch64")) { "arm64" } else { consts::ARCH }
}
