//! The implementation of the language interface for Rust.

use std::path::Path;

use async_trait::async_trait;
use wardian_project::doctor::Finding;
use wardian_project::{
    BuildListener, Dependency, Evidence, Install, Language, LanguageError, LanguageName, Plugin, Program, Project,
    SourceFiles, Tool, Toolchain,
};
use wardian_report::Vocabulary;

use crate::manifest::MANIFEST;
use crate::{CargoProject, dependencies, doctor, plugins, toolchain};

/// A project whose program is a cargo package.
pub struct Rust;

#[async_trait]
impl Language for Rust {
    fn name(&self) -> LanguageName {
        LanguageName::Rust
    }

    fn recognises(&self, project: &Project) -> Evidence {
        let project = CargoProject(project);
        if project.manifest_directory().is_none() {
            return Evidence::None;
        }
        if project.package().is_ok_and(|package| package.is_cdylib()) { Evidence::Program } else { Evidence::Files }
    }

    async fn build(&self, project: &Project, listener: BuildListener<'_>) -> Result<Program, LanguageError> {
        let built = CargoProject(project).build(listener).await.map_err(LanguageError::new)?;
        Ok(Program {
            component: built.component,
            files: SourceFiles { root: built.workspace_root, is_prebuilt: false },
            entry: project.program_directory().to_owned(),
            vocabulary: &Vocabulary::RUST,
            variables: Default::default(),
            interpreted: None,
        })
    }

    async fn install(
        &self,
        project: &Project,
        extent: Install,
        listener: BuildListener<'_>,
    ) -> Result<(), LanguageError> {
        let installed = match extent {
            Install::PackagesOnly => CargoProject(project).update_sdk(listener),
            Install::All => CargoProject(project).install(listener).await,
        };
        installed.map_err(LanguageError::new)
    }

    fn plugins(&self, project: &Project) -> Result<Vec<Plugin>, LanguageError> {
        let Ok(package) = CargoProject(project).package() else { return Ok(Vec::new()) };
        let plugins = plugins::of_package(&package).map_err(LanguageError::new)?;
        Ok(plugins.into_iter().collect())
    }

    fn fill(&self, project: &Project, name: &str) -> Result<(), LanguageError> {
        crate::new::fill_project(project, name).map_err(LanguageError::new)
    }

    fn toolchain(&self) -> Option<&dyn Toolchain> {
        Some(self)
    }
}

#[async_trait]
impl Toolchain for Rust {
    fn manifest_name(&self) -> Option<&'static str> {
        Some(MANIFEST)
    }

    /// Reads the manifests and the lock file, and does not run cargo.
    fn dependencies(&self, project: &Project, transitive: bool) -> Result<Vec<Dependency>, LanguageError> {
        let package = CargoProject(project).package().map_err(LanguageError::new)?;
        Ok(if transitive { dependencies::transitive(&package) } else { dependencies::direct(&package) })
    }

    async fn versions(&self, project: &Project) -> Vec<Tool> {
        toolchain::versions(project.program_directory()).await
    }

    async fn examine_tools(&self, project: Option<&Project>) -> Vec<Finding> {
        // A project may choose its own versions of the tools, so the tools are run in the project's folder.
        doctor::examine_tools(project.map_or(Path::new("."), Project::program_directory)).await
    }

    fn examine_project(&self, project: &Project) -> Option<Finding> {
        doctor::examine_project(CargoProject(project))
    }
}
