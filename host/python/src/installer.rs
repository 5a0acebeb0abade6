//! The tool that makes a project's environment. Pulumi calls it the toolchain.

use std::ffi::OsStr;
use std::path::Path;

use wardian_project::BuildListener;
use wardian_runtimes::tools::{self, command};

use crate::PythonError;
use crate::environment::Environment;
use crate::machine::nearest_with;
use crate::project::PythonProject;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Installer {
    Pip,
    Uv,
    Poetry,
}

impl Installer {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "pip" => Some(Self::Pip),
            "uv" => Some(Self::Uv),
            "poetry" => Some(Self::Poetry),
            _ => None,
        }
    }

    /// The one whose lock file is at or above the folder.
    pub fn of_folder(folder: &Path) -> Self {
        if nearest_with(folder, "uv.lock").is_some() {
            Self::Uv
        } else if nearest_with(folder, "poetry.lock").is_some() {
            Self::Poetry
        } else {
            Self::Pip
        }
    }

    /// The command that must be on `PATH`.
    pub fn program(self) -> &'static str {
        match self {
            Self::Pip => "python3",
            Self::Uv => "uv",
            Self::Poetry => "poetry",
        }
    }

    /// The command that brings the SDK up to date.
    pub fn upgrade_command(self) -> &'static str {
        match self {
            Self::Pip => "pulumi install",
            Self::Uv => "uv sync",
            Self::Poetry => "poetry update pulumi",
        }
    }
}

/// Makes the project's environment, and installs its packages. Dropping the future kills the installer.
pub(crate) async fn install(python: &PythonProject<'_>, listener: BuildListener<'_>) -> Result<(), PythonError> {
    let folder = python.project.program_directory();
    let package = nearest_with(folder, "pyproject.toml");
    let requirements = nearest_with(folder, "requirements.txt");
    let environment = python.named_environment().or_else(|| python.variables.path("VIRTUAL_ENV"));
    let environment = environment.unwrap_or_else(|| python.project.root_directory().join("venv"));
    let mut shell = Shell { environment: &environment, listener };
    let is_made = Environment::in_folder(&environment, None).is_some();
    let interpreter = environment.join("bin/python");
    match (python.installer(), package, requirements) {
        (Installer::Poetry, Some(package), _) => shell.run("poetry", &["install", "--no-ansi"], package).await,
        (Installer::Uv, Some(package), _) => shell.run("uv", &["sync"], package).await,
        (Installer::Uv, None, Some(folder)) => {
            let environment = environment.to_string_lossy();
            shell.run("uv", &["venv", "--allow-existing", &environment], folder).await?;
            shell.run("uv", &["pip", "install", "--python", &environment, "-r", "requirements.txt"], folder).await
        }
        (Installer::Pip, _, Some(folder)) | (Installer::Pip, Some(folder), None) => {
            if !is_made {
                let arguments = ["-m", "venv", &environment.to_string_lossy()];
                shell.run(python.variables.python_command(), &arguments, folder).await?;
            }
            let wanted: &[&str] = if requirements.is_some() { &["-r", "requirements.txt"] } else { &["."] };
            let arguments = [&["-m", "pip", "install", "--disable-pip-version-check"], wanted].concat();
            shell.run(interpreter, &arguments, folder).await
        }
        _ => Err(PythonError::NoRequirements(folder.to_owned())),
    }
}

struct Shell<'a, 'b> {
    environment: &'a Path,
    listener: BuildListener<'b>,
}

impl Shell<'_, '_> {
    async fn run(&mut self, program: impl AsRef<OsStr>, arguments: &[&str], folder: &Path) -> Result<(), PythonError> {
        let mut command = command(program, folder);
        command.args(arguments).env("UV_PROJECT_ENVIRONMENT", self.environment);
        Ok(tools::install(command, "toolchain", self.listener).await?)
    }
}
