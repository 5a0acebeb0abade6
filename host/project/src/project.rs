//! A project, and what can be done with one.

use std::path::{Path, PathBuf};
use std::{env, io};

use serde_json::{Map, Value};

use crate::config::{Declarations, StackFile};
use crate::input_file::InputError;
use crate::manifest::{self, MANIFEST, Package};
use crate::project_file::ProjectFile;
use crate::{BuildError, Built, Dependency, ManifestError, OptionError, Options, Progress, Tool};
use crate::{LinkError, Linked, Plugin, PluginError, WriteError, build, dependencies, link, plugins, sdk, toolchain};

/// A Pulumi project whose program is a WebAssembly component, or a cargo package that builds one.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    program: PathBuf,
    options: Options,
}

/// Why a project could not be opened. Each message is complete, so none has a source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProjectError {
    #[error("no Pulumi.yaml or Cargo.toml in {} or above it; make a project with `wardian new DIR`", .0.display())]
    NotFound(PathBuf),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}: {problem}", path.display())]
    Invalid { path: PathBuf, problem: String },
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
        // `pulumi package add` gives the root as the program's folder, whatever `main` says.
        if program == root
            && let Ok(Some(file)) = ProjectFile::find(&root)
            && file.root == root
            && file.is_wasm()
        {
            program = canonical(&file.program_directory()?)?;
        }
        let options = Options::read(&root, options, |name| env::var_os(name))?;
        Ok(Self { root, program, options })
    }

    /// Opens the project at or above `directory`, or else the plain cargo package there.
    pub fn find(directory: impl AsRef<Path>) -> Result<Self, ProjectError> {
        let directory = canonical(directory.as_ref())?;
        let package = directory.ancestors().find(|folder| folder.join(MANIFEST).is_file());
        // A component may be kept in a folder beneath a project of another language.
        let holds_package = |file: &ProjectFile| package.is_some_and(|package| !file.root.starts_with(package));
        let file = ProjectFile::find(&directory)?.filter(|file| file.is_wasm() || !holds_package(file));
        match (file, package) {
            (Some(file), _) => {
                let options = file.options()?;
                Self::open(&file.root, file.program_directory()?, &options)
            }
            (None, Some(package)) => Self::open(package, package, &Map::new()),
            (None, None) => Err(ProjectError::NotFound(directory)),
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

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// A stack's file, if it is in the usual place and can be read.
    pub fn stack_file(&self, stack: &str) -> Option<StackFile> {
        StackFile::read(&Declarations::read(&self.root).ok()??.stack_file(stack)).ok()
    }

    /// Produces the component: the option `binary`, which needs no Rust, or else what cargo builds.
    ///
    /// An `sdks/wardian` that is absent, or is an earlier release's, is written first. Cargo is not run if nothing has
    /// changed, and dropping the future kills it.
    pub async fn build(&self, mut progress: impl FnMut(Progress) + Send) -> Result<Built, BuildError> {
        if let Some(binary) = &self.options.binary {
            return self.prebuilt(binary);
        }
        match build::unchanged(&self.package()?, &mut progress) {
            Some(built) => Ok(built),
            None => self.compile(|sdk| !sdk.join(MANIFEST).exists() || sdk::is_superseded(sdk), progress).await,
        }
    }

    /// Does the work of `pulumi install`: brings `sdks/wardian` up to date, then runs cargo.
    ///
    /// With the option `binary` there is nothing to install, and that file need not exist yet.
    pub async fn install(&self, progress: impl FnMut(Progress) + Send) -> Result<(), BuildError> {
        if self.options.binary.is_none() {
            self.compile(|_| true, progress).await?;
        }
        Ok(())
    }

    /// The program's direct dependencies, read without running cargo. There are none with the option `binary`.
    pub fn dependencies(&self) -> Result<Vec<Dependency>, ManifestError> {
        Ok(self.source()?.as_ref().map(dependencies::direct).unwrap_or_default())
    }

    /// [`Project::dependencies`], and what they depend on in turn.
    pub fn transitive_dependencies(&self) -> Result<Vec<Dependency>, ManifestError> {
        Ok(self.source()?.as_ref().map(dependencies::transitive).unwrap_or_default())
    }

    /// The plugins of the program's generated crates, read without running cargo.
    ///
    /// A project that cannot be built has none, so that it can still be destroyed.
    pub fn plugins(&self) -> Result<Vec<Plugin>, PluginError> {
        let found = match (&self.options.binary, self.source()) {
            (Some(binary), _) => plugins::of_component(binary)?,
            (None, Ok(Some(package))) => plugins::of_package(&package)?,
            (None, _) => return Ok(Vec::new()),
        };
        Ok(found.into_iter().collect())
    }

    /// Whether there is a `Cargo.toml` to add crates to. With the option `binary` there need not be.
    pub fn has_source(&self) -> bool {
        self.options.binary.is_none() || !matches!(self.package(), Err(ManifestError::Missing(_)))
    }

    /// Makes the program depend on the crate in `directory`, which is relative to the root, and on the SDK.
    pub fn link(&self, directory: &Path) -> Result<Linked, LinkError> {
        let linked = link::link(&self.package()?, &manifest::normal(&self.root.join(directory)))?;
        let package = self.package()?;
        if link::sdk_of(&package).is_none() {
            let sdk = self.root.join(sdk::DIRECTORY);
            if !sdk.join(MANIFEST).exists() {
                sdk::write(&sdk)?;
            }
            link::link(&package, &sdk)?;
        }
        self.adopt(directory)?;
        Ok(linked)
    }

    /// Makes a generated crate use the program's SDK, wherever that is. A crate outside the project is left alone.
    pub fn adopt(&self, directory: &Path) -> Result<(), LinkError> {
        let directory = manifest::normal(&self.root.join(directory));
        if !directory.starts_with(&self.root) {
            return Ok(());
        }
        link::share_sdk(&self.package()?, &directory)
    }

    /// The folders in an `sdks` that the program depends on, and that hold no crate. The SDK's is not among them.
    pub fn absent_crates(&self) -> Vec<PathBuf> {
        self.package().map(|package| absent_crates(&package)).unwrap_or_default()
    }

    /// Brings `sdks/wardian` up to date, if the project has source.
    pub fn update_sdk(&self, mut progress: impl FnMut(Progress)) -> Result<(), BuildError> {
        if self.has_source() {
            write_sdk(&self.package()?, |_| true, &mut progress)?;
        }
        Ok(())
    }

    /// Asks cargo and rustc for their versions, leaving out one that does not answer. Neither is asked with the
    /// option `binary`.
    pub async fn toolchain(&self) -> Vec<Tool> {
        match self.options.binary {
            Some(_) => Vec::new(),
            None => toolchain::versions(&self.program).await,
        }
    }

    async fn compile(
        &self,
        should_write_sdk: fn(&Path) -> bool,
        mut progress: impl FnMut(Progress) + Send,
    ) -> Result<Built, BuildError> {
        let package = self.package()?;
        write_sdk(&package, should_write_sdk, &mut progress)?;
        if let Some(directory) = absent_crates(&package).into_iter().next() {
            return Err(BuildError::NoCrate(directory));
        }
        build::component(&package, &mut progress).await
    }

    fn prebuilt(&self, binary: &Path) -> Result<Built, BuildError> {
        let missing = |cause| BuildError::NoBinary { path: binary.to_owned(), cause };
        if binary.metadata().map_err(missing)?.is_dir() {
            return Err(missing(io::ErrorKind::IsADirectory.into()));
        }
        // If the source is at hand, reports can still quote it.
        let source_root = self.package().map_or_else(|_| self.program.clone(), |it| it.workspace_root().to_owned());
        Ok(Built { component: binary.to_owned(), source_root })
    }

    /// The package, unless the option `binary` takes its place.
    fn source(&self) -> Result<Option<Package>, ManifestError> {
        self.options.binary.is_none().then(|| self.package()).transpose()
    }

    /// `main` may name `src/lib.rs`, so the manifest is looked for from the program's folder up to the root.
    pub(crate) fn package(&self) -> Result<Package, ManifestError> {
        let mut folders = self.program.ancestors().take_while(|folder| folder.starts_with(&self.root));
        Package::read(folders.find(|folder| folder.join(MANIFEST).is_file()).unwrap_or(&self.program))
    }
}

fn write_sdk(
    package: &Package,
    wanted: fn(&Path) -> bool,
    progress: &mut impl FnMut(Progress),
) -> Result<(), WriteError> {
    for directory in dependencies::sdk_directories(package) {
        if wanted(&directory) && sdk::write(&directory)? {
            progress(Progress::Status(format!("Wrote {}", directory.display())));
        }
    }
    Ok(())
}

fn absent_crates(package: &Package) -> Vec<PathBuf> {
    let is_generated =
        |path: &Path| path.parent().is_some_and(|it| it.ends_with("sdks")) && !path.ends_with(sdk::DIRECTORY);
    let directories = dependencies::by_path(package).into_iter().map(|found| found.directory);
    directories.filter(|path| is_generated(path) && !path.join(MANIFEST).exists()).collect()
}

fn canonical(path: &Path) -> Result<PathBuf, ProjectError> {
    path.canonicalize().map_err(|cause| ProjectError::Unreadable { path: path.to_owned(), cause })
}
