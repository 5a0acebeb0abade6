//! The interface between Wardian and a programming language.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use wardian_grants::DefaultVariables;
use wardian_report::Vocabulary;

use crate::doctor::Finding;
use crate::{LanguageName, Plugin, Project};

/// Turns the projects that it recognises into programs. `wardian-languages` lists the implementations.
#[async_trait]
pub trait Language: Sync {
    fn name(&self) -> LanguageName;

    /// How strongly the project's files say that it is in this language.
    fn recognises(&self, project: &Project) -> Evidence;

    /// Makes the project ready to run. Dropping the future stops the build.
    async fn build(&self, project: &Project, listener: BuildListener<'_>) -> Result<Program, LanguageError>;

    /// Fetches all that the project depends on, for `pulumi install`. Dropping the future stops that.
    async fn install(
        &self,
        project: &Project,
        extent: Install,
        listener: BuildListener<'_>,
    ) -> Result<(), LanguageError>;

    /// The provider plugins that the program needs. The engine asks before any build, and even for a destroy, so a
    /// project that cannot be built gives an empty list and not an error.
    fn plugins(&self, project: &Project) -> Result<Vec<Plugin>, LanguageError>;

    /// Writes the template's program into a project that `pulumi new` has made, unless it has a program already.
    fn fill(&self, _project: &Project, _name: &str) -> Result<(), LanguageError> {
        Ok(())
    }

    /// The command that checks the program's types, if it has types that a build does not check.
    fn type_check_command(&self, _project: &Project) -> Option<String> {
        None
    }

    /// `None` if the language needs no tools on the user's machine.
    fn toolchain(&self) -> Option<&dyn Toolchain>;

    /// `None` if the language's programs are components of their own.
    fn interpreter(&self) -> Option<&dyn Interpreter> {
        None
    }
}

/// An interpreted language, for a program that runs on another machine than its project is on.
#[async_trait]
pub trait Interpreter: Sync {
    /// What the project's machine has to send.
    fn shipment(&self, project: &Project) -> Result<Shipment, LanguageError>;

    /// What the other machine brings itself. It is built if it is not installed.
    async fn runtime(&self, listener: BuildListener<'_>) -> Result<LanguageRuntime, LanguageError>;
}

/// All that an interpreted program needs besides its project's folder and its runtime. Every path is real.
#[derive(Clone, Debug, Default)]
pub struct Shipment {
    /// The folder that the paths in the program's sites are relative to.
    pub source_root: PathBuf,
    /// Code outside the project that must keep its place relative to the project.
    pub beside: Vec<PathBuf>,
    /// Code that may be put anywhere, since the runtime finds it through `settings`.
    pub apart: Vec<PathBuf>,
    /// Files and folders among the code that are of no use elsewhere.
    pub skipped: Vec<PathBuf>,
    /// As [`Interpreted::settings`].
    pub settings: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct LanguageRuntime {
    pub component: PathBuf,
    /// The runtime's own files, which the guest sees as `/.wardian`.
    pub directory: PathBuf,
    pub vocabulary: &'static Vocabulary,
    pub variables: DefaultVariables,
}

/// What a project's files say of its being in one language, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    None,
    /// It has files of the language, which may serve something other than the program.
    Files,
    /// It has a Pulumi program in the language.
    Program,
}

/// How far an installation goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Install {
    /// The program is not built, since it may not compile until more packages are added.
    PackagesOnly,
    All,
}

/// A language's compiler and package manager, for `pulumi about` and `wardian doctor`.
#[async_trait]
pub trait Toolchain: Sync {
    /// The file that makes a folder a project even without a `Pulumi.yaml`, if the language has one.
    fn manifest_name(&self) -> Option<&'static str>;

    /// The packages that the program depends on directly, or with `transitive` the indirect ones too.
    fn dependencies(&self, project: &Project, transitive: bool) -> Result<Vec<Dependency>, LanguageError>;

    /// The tools that the project would use, leaving out any that does not run.
    async fn versions(&self, project: &Project) -> Vec<Tool>;

    /// Checks the tools that the project would use, or with `None` those of the current folder.
    async fn examine_tools(&self, project: Option<&Project>) -> Vec<Finding>;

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
    pub variables: DefaultVariables,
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

impl Interpreted {
    /// A runtime that takes longer than this to load was not in the cache of compiled components.
    pub const QUIET_LOAD: Duration = Duration::from_millis(700);

    /// What to tell the user once [`Interpreted::QUIET_LOAD`] has passed.
    pub fn compiling() -> BuildEvent {
        BuildEvent::Status("Compiling the language's runtime for this machine, which is done once".into())
    }
}

impl Program {
    /// A project's program, as its language's runtime runs it on this machine.
    pub fn interpreted(
        project: &Project,
        runtime: LanguageRuntime,
        source_root: PathBuf,
        code: Vec<PathBuf>,
        settings: BTreeMap<String, String>,
    ) -> Self {
        Self {
            component: runtime.component,
            files: SourceFiles { root: source_root, is_prebuilt: false },
            entry: project.program_directory().to_owned(),
            vocabulary: runtime.vocabulary,
            variables: runtime.variables,
            interpreted: Some(Interpreted { runtime_directory: runtime.directory, code, settings }),
        }
    }

    /// A component that was built elsewhere, to be run as the project's program. It is assumed to use Rust's SDK.
    pub fn prebuilt(project: &Project, component: PathBuf, source_root: PathBuf) -> Self {
        Self {
            component,
            files: SourceFiles { root: source_root, is_prebuilt: true },
            entry: project.program_directory().to_owned(),
            vocabulary: &Vocabulary::RUST,
            variables: DefaultVariables::default(),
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
    /// One line, such as `Compiling wardian v0.2.0`.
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
