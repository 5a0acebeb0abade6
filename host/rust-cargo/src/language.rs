//! The implementation of the language interface for Rust.

use std::path::Path;

use async_trait::async_trait;
use wardian_project::doctor::Finding;
use wardian_project::{
    BuildListener, Dependency, Language, LanguageError, Plugin, Program, Project, SourceFiles, Tool, Toolchain,
};
use wardian_report::Vocabulary;

use crate::manifest::MANIFEST;
use crate::{CargoProject, dependencies, doctor, plugins, toolchain};

/// A project whose program is a cargo package.
pub struct Rust;

#[async_trait]
impl Language for Rust {
    fn recognises(&self, project: &Project) -> bool {
        CargoProject(project).manifest_directory().is_some()
    }

    async fn build(&self, project: &Project, listener: BuildListener<'_>) -> Result<Program, LanguageError> {
        let built = CargoProject(project).build(listener).await.map_err(LanguageError::new)?;
        Ok(Program {
            component: built.component,
            files: SourceFiles { root: built.workspace_root, is_prebuilt: false },
            entry: project.program_directory().to_owned(),
            vocabulary: &Vocabulary::RUST,
            interpreted: None,
        })
    }

    fn plugins(&self, project: &Project) -> Result<Vec<Plugin>, LanguageError> {
        let Ok(package) = CargoProject(project).package() else { return Ok(Vec::new()) };
        let plugins = plugins::of_package(&package).map_err(LanguageError::new)?;
        Ok(plugins.into_iter().collect())
    }

    fn toolchain(&self) -> Option<&dyn Toolchain> {
        Some(self)
    }
}

#[async_trait]
impl Toolchain for Rust {
    fn manifest_name(&self) -> &'static str {
        MANIFEST
    }

    async fn install(&self, project: &Project, listener: BuildListener<'_>) -> Result<(), LanguageError> {
        CargoProject(project).install(listener).await.map_err(LanguageError::new)
    }

    /// Reads the manifests and the lock file, and does not run cargo.
    fn dependencies(&self, project: &Project, transitive: bool) -> Result<Vec<Dependency>, LanguageError> {
        let package = CargoProject(project).package().map_err(LanguageError::new)?;
        Ok(if transitive { dependencies::transitive(&package) } else { dependencies::direct(&package) })
    }

    async fn versions(&self, directory: &Path) -> Vec<Tool> {
        toolchain::versions(directory).await
    }

    async fn examine_tools(&self, directory: &Path) -> Vec<Finding> {
        doctor::examine_tools(directory).await
    }

    fn examine_project(&self, project: &Project) -> Option<Finding> {
        doctor::examine_project(CargoProject(project))
    }
}
