//! A project's cargo package: building it, and adding crates to it.

use std::path::{Path, PathBuf};

use wardian_project::{BuildEvent, BuildListener, Project};

use crate::build::{self, BuiltComponent};
use crate::manifest::{self, MANIFEST, Package};
use crate::{
    BuildError, CrateUsers, LinkError, LinkedCrate, ManifestError, WriteError, dependencies, link, sdk, users,
};

/// A project, seen as a cargo package. A project that runs a built component may have such a package too.
#[derive(Clone, Copy)]
pub struct CargoProject<'a>(pub &'a Project);

impl<'a> CargoProject<'a> {
    /// The folder of `Pulumi.yaml`.
    pub fn root(&self) -> &'a Path {
        self.0.root_directory()
    }

    /// The root of the cargo workspace, if the package can be read.
    pub fn workspace_root(&self) -> Option<PathBuf> {
        Some(self.package().ok()?.workspace_root().to_owned())
    }

    /// Whether there is a `Cargo.toml` to add crates to. With the option `binary` there need not be.
    pub fn has_source(&self) -> bool {
        self.0.options().binary.is_none() || !matches!(self.package(), Err(ManifestError::Missing(_)))
    }

    /// Makes the program depend on the crate in `directory`, which is relative to the root, and on the SDK.
    pub fn link(&self, directory: &Path) -> Result<LinkedCrate, LinkError> {
        let linked = link::link(&self.package()?, &manifest::normal(&self.root().join(directory)))?;
        let package = self.package()?;
        if link::sdk_of(&package).is_none() {
            let sdk = self.root().join(sdk::DIRECTORY);
            if !sdk.join(MANIFEST).exists() {
                sdk::write(&sdk)?;
            }
            link::link(&package, &sdk)?;
        }
        self.share_sdk(directory)?;
        Ok(linked)
    }

    /// Makes a generated crate use the program's SDK, wherever that is. A crate outside the project is left alone.
    pub fn share_sdk(&self, directory: &Path) -> Result<(), LinkError> {
        let directory = manifest::normal(&self.root().join(directory));
        if !directory.starts_with(self.root()) {
            return Ok(());
        }
        link::share_sdk(&self.package()?, &directory)
    }

    /// The folders in any `sdks` folder that the program depends on but that hold no crate, leaving out `sdks/wardian`.
    pub fn absent_crates(&self) -> Vec<PathBuf> {
        self.package().map(|package| absent_crates(&package)).unwrap_or_default()
    }

    /// The users of each of the program's crates whose code is written on demand.
    pub fn crates_on_demand(&self) -> Vec<CrateUsers> {
        self.package().map(|package| users::of_program(&package)).unwrap_or_default()
    }

    /// Whether the last build's component is up to date.
    pub fn is_built(&self) -> bool {
        self.package().is_ok_and(|package| build::unchanged(&package, &mut |_| {}).is_some())
    }

    /// Brings `sdks/wardian` up to date, if the project has source.
    pub fn update_sdk(&self, listener: BuildListener<'_>) -> Result<(), BuildError> {
        if self.has_source() {
            write_sdk(&self.package()?, |_| true, listener)?;
        }
        Ok(())
    }

    /// Builds the component. Cargo is not run if nothing has changed, and dropping the future kills cargo.
    ///
    /// An `sdks/wardian` that is absent, or is an earlier release's, is written first.
    pub(crate) async fn build(&self, listener: BuildListener<'_>) -> Result<BuiltComponent, BuildError> {
        if let Some(built) = build::unchanged(&self.package()?, listener) {
            return Ok(built);
        }
        self.compile(|sdk| !sdk.join(MANIFEST).exists() || sdk::is_superseded(sdk), listener).await
    }

    /// Does the work of `pulumi install`: brings `sdks/wardian` up to date, then runs cargo.
    pub(crate) async fn install(&self, listener: BuildListener<'_>) -> Result<(), BuildError> {
        self.compile(|_| true, listener).await?;
        Ok(())
    }

    async fn compile(
        &self,
        should_write_sdk: fn(&Path) -> bool,
        listener: BuildListener<'_>,
    ) -> Result<BuiltComponent, BuildError> {
        let package = self.package()?;
        write_sdk(&package, should_write_sdk, listener)?;
        if let Some(directory) = absent_crates(&package).into_iter().next() {
            return Err(BuildError::NoCrate(directory));
        }
        build::component(&package, listener).await
    }

    /// `main` may name `src/lib.rs`, so the manifest is looked for from the program's folder up to the root.
    pub(crate) fn manifest_directory(&self) -> Option<&'a Path> {
        let mut folders = self.0.program_directory().ancestors().take_while(|folder| folder.starts_with(self.root()));
        folders.find(|folder| folder.join(MANIFEST).is_file())
    }

    pub(crate) fn package(&self) -> Result<Package, ManifestError> {
        Package::read(self.manifest_directory().unwrap_or(self.0.program_directory()))
    }
}

fn write_sdk(
    package: &Package,
    should_write: fn(&Path) -> bool,
    listener: BuildListener<'_>,
) -> Result<(), WriteError> {
    for directory in dependencies::sdk_directories(package) {
        if should_write(&directory) && sdk::write(&directory)? {
            listener(BuildEvent::Status(format!("Wrote {}", directory.display())));
        }
    }
    Ok(())
}

fn absent_crates(package: &Package) -> Vec<PathBuf> {
    let is_generated =
        |path: &Path| path.parent().is_some_and(|parent| parent.ends_with("sdks")) && !path.ends_with(sdk::DIRECTORY);
    let directories = dependencies::by_path(package).into_iter().map(|found| found.directory);
    directories.filter(|path| is_generated(path) && !path.join(MANIFEST).exists()).collect()
}
