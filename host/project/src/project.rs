//! A project: its folders and its options.

use std::path::{Path, PathBuf};
use std::{env, io};

use serde_json::{Map, Value};

use crate::config::StackFile;
use crate::input_file::InputError;
use crate::{OptionError, Options, ProjectFile};

/// A Pulumi project that Wardian runs, or a bare package of one of its languages.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    program: PathBuf,
    entry_file: Option<String>,
    options: Options,
}

/// Why a project could not be opened. Each message is complete, so no variant has a `source()`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProjectError {
    #[error(
        "no Pulumi.yaml or {} in {} or above it; make a project with `wardian new DIR`",
        manifests.join(" or "),
        directory.display()
    )]
    NotFound { directory: PathBuf, manifests: Vec<&'static str> },
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Option(#[from] OptionError),
}

impl Project {
    /// Opens the project that the engine describes. The process's environment overrides `options`.
    pub fn open(
        root_directory: impl AsRef<Path>,
        program_directory: impl AsRef<Path>,
        options: &Map<String, Value>,
    ) -> Result<Self, ProjectError> {
        let root = canonical(root_directory.as_ref())?;
        let mut program = canonical(&root.join(program_directory))?;
        let mut entry_file = None;
        // `pulumi package add` gives the root as the program's folder, whatever `main` says.
        if program == root
            && let Ok(Some(file)) = ProjectFile::find(&root)
            && file.root() == root
            && (file.is_wasm() || file.native_language().is_some())
        {
            entry_file = file.entry_file();
            program = canonical(&file.program_directory()?)?;
        }
        let options = Options::read(&root, options, |name| env::var_os(name))?;
        Ok(Self { root, program, entry_file, options })
    }

    /// Takes the entry point that the engine gives: a file in the program's folder, or `.` for the folder itself.
    pub fn with_entry_point(mut self, entry_point: &str) -> Self {
        if !matches!(entry_point, "" | ".") {
            self.entry_file = Some(entry_point.to_owned());
        }
        self
    }

    /// Opens the project at or above `directory`, or else the bare package there, which has one of the `manifests`.
    pub fn find(directory: &Path, manifests: &[&'static str]) -> Result<Self, ProjectError> {
        let directory = canonical(directory)?;
        let package = directory.ancestors().find(|folder| manifests.iter().any(|name| folder.join(name).is_file()));
        let mut file = ProjectFile::find(&directory)?;
        // A component's package may be kept in a folder beneath a project of another runtime.
        if let Some(found) = &file
            && let Some(package) = package
            && !found.is_wasm()
            && !found.root().starts_with(package)
        {
            file = None;
        }
        match (file, package) {
            (Some(file), _) => {
                let options = file.options()?;
                let project = Self::open(file.root(), file.program_directory()?, &options)?;
                Ok(Self { entry_file: file.entry_file(), ..project })
            }
            (None, Some(package)) => Self::open(package, package, &Map::new()),
            (None, None) => Err(ProjectError::NotFound { directory, manifests: manifests.to_vec() }),
        }
    }

    /// The folder of `Pulumi.yaml`, absolute and with no symbolic links.
    pub fn root_directory(&self) -> &Path {
        &self.root
    }

    /// The folder that `main` names, or else the root; absolute and with no symbolic links.
    pub fn program_directory(&self) -> &Path {
        &self.program
    }

    /// The file that `main` names, relative to the program's folder. `None` if `main` is unset or names a folder.
    pub fn entry_file(&self) -> Option<&str> {
        self.entry_file.as_deref()
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// A stack's file, if it is in the usual place and can be read.
    pub fn stack_file(&self, stack: &str) -> Option<StackFile> {
        let project_file = ProjectFile::of_program(&self.root).ok()??;
        StackFile::read(&project_file.stack_file(stack)).ok()
    }
}

fn canonical(path: &Path) -> Result<PathBuf, ProjectError> {
    path.canonicalize().map_err(|cause| ProjectError::Unreadable { path: path.to_owned(), cause })
}
