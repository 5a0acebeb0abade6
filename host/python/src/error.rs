//! Why a Python project cannot be run or installed.

use std::path::PathBuf;

use wardian_project::input_file::InputError;
use wardian_project::{LanguageError, OptionError};
use wardian_runtimes::tools::InstallError;

/// Each message is complete, so no variant has a `source()`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PythonError {
    #[error("there is no virtual environment at {}; run `pulumi install`, which makes it", .0.display())]
    NoEnvironmentAt(PathBuf),
    #[error(
        "found no Python environment that has the package `pulumi`; run `pulumi install`, or name the environment \
         with `runtime.options.virtualenv` in Pulumi.yaml"
    )]
    NoEnvironment,
    #[error(
        "the environment {} does not have the package `pulumi`; list it among the project's dependencies, and run \
         `pulumi install`",
        .0.display()
    )]
    NoSdk(PathBuf),
    #[error(
        "the environment {} has `pulumi` {version}, which does not work on the sandbox's Python 3.14; require \
         `pulumi>=3.202` among the project's dependencies, and run `{upgrade}`",
        environment.display()
    )]
    OldSdk { environment: PathBuf, version: String, upgrade: &'static str },
    #[error("the environment {} is for Python 3.{minor}; make it again with Python 3.10 or newer", environment.display())]
    OldPython { environment: PathBuf, minor: u32 },
    #[error("no requirements.txt or pyproject.toml in {} or above it; add one that lists `pulumi`", .0.display())]
    NoRequirements(PathBuf),
    #[error(transparent)]
    Install(#[from] InstallError),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Option(#[from] OptionError),
}

impl From<PythonError> for LanguageError {
    fn from(error: PythonError) -> Self {
        Self::new(error)
    }
}
