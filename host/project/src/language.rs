//! The interface between Wardian and a programming language.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use wardian_report::Vocabulary;

use crate::doctor::Finding;
use crate::{Plugin, Project};

/// Turns the projects that it recognises into programs. `wardian-languages` lists the implementations.
#[async_trait]
pub trait Language: Sync {
    /// Whether the project's options or files say that it is in this language.
    fn recognises(&self, project: &Project) -> bool;

    /// Makes the project ready to run. Dropping the future stops the build.
    async fn build(&self, project: &Project, listener: BuildListener<'_>) -> Result<Program, LanguageError>;

    /// The provider plugins that the program needs. The engine asks before any build, and even for a destroy, so a
    /// project that cannot be built gives an empty list and not an error.
    fn plugins(&self, project: &Project) -> Result<Vec<Plugin>, LanguageError>;

    /// `None` if the language needs no tools on the user's machine.
    fn toolchain(&self) -> Option<&dyn Toolchain>;
}

/// A language's compiler and package manager, for `pulumi install`, `pulumi about` and `wardian doctor`.
#[async_trait]
pub trait Toolchain: Sync {
    /// The file that marks a package's folder. Such a folder is a project even without a `Pulumi.yaml`.
    fn manifest_name(&self) -> &'static str;

    /// Fetches all that the project depends on.
    async fn install(&self, project: &Project, listener: BuildListener<'_>) -> Result<(), LanguageError>;

    /// The packages that the program depends on directly, or with `transitive` the indirect ones too.
    fn dependencies(&self, project: &Project, transitive: bool) -> Result<Vec<Dependency>, LanguageError>;

    /// The tools that a build in `directory` would use, leaving out any that does not run.
    async fn versions(&self, directory: &Path) -> Vec<Tool>;

    /// Checks the tools that a build in `directory` would use.
    async fn examine_tools(&self, directory: &Path) -> Vec<Finding>;

    /// The first problem with the project's own files, if there is one.
    fn examine_project(&self, project: &Project) -> Option<Finding>;
}

/// A project that is ready to run, whatever its language.
#[derive(Clone, Debug)]
pub struct Program {
    /// The WebAssembly component that the sandbox runs.
    pub component: PathBuf,
    pub files: SourceFiles,
    /// The folder in which the program starts: the one that `main` names, or else the project's root.
    pub entry: PathBuf,
    /// The language's names for the program's constructs, which reports use.
    pub vocabulary: &'static Vocabulary,
    /// `None` if the component is the program itself.
    pub interpreted: Option<Interpreted>,
}

/// What a program needs when its component is a language's runtime, which loads the program's code as it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interpreted {
    /// The runtime's own files, which the guest sees as `/.wardian`.
    pub runtime_directory: PathBuf,
    /// The real paths outside the project's folder that hold the program's code. It may read them without a grant.
    pub code: Vec<PathBuf>,
    /// What the runtime reads through `interpreter.setting`.
    pub settings: BTreeMap<String, String>,
}

impl Program {
    /// A component that was built elsewhere, to be run as the project's program. It is assumed to use Rust's SDK.
    pub fn prebuilt(project: &Project, component: PathBuf, source_root: PathBuf) -> Self {
        Self {
            component,
            files: SourceFiles { root: source_root, is_prebuilt: true },
            entry: project.program_directory().to_owned(),
            vocabulary: &Vocabulary::RUST,
            interpreted: None,
        }
    }
}

/// Where a program's source is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFiles {
    /// The folder that the paths in the program's sites are relative to.
    pub root: PathBuf,
    /// Whether the component was built elsewhere, perhaps in another folder. If so, `root` is only a guess.
    pub is_prebuilt: bool,
}

/// A message from a build, as plain text with no final newline. An unchanged project without warnings sends none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuildEvent {
    /// One line, such as `Compiling wardian v0.1.0`.
    Status(String),
    /// A warning, as the compiler rendered it. Errors come in the [`LanguageError`].
    Diagnostic(String),
}

pub type BuildListener<'a> = &'a mut (dyn FnMut(BuildEvent) + Send);

/// A language's own error. Its message is complete, and says what to do.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct LanguageError(Box<dyn Error + Send + Sync>);

impl LanguageError {
    pub fn new(error: impl Error + Send + Sync + 'static) -> Self {
        Self(Box::new(error))
    }
}

/// A package that the program uses.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub name: String,
    /// The version in use or, before the first build, the requested version. Empty if neither is known.
    pub version: String,
}

/// An executable that takes part in a build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tool {
    /// Such as `cargo`.
    pub name: &'static str,
    /// Such as `1.95.0`.
    pub version: String,
}
