//! The implementation of the language interface for Python.

use async_trait::async_trait;
use wardian_project::doctor::Finding;
use wardian_project::{
    BuildListener, Dependency, Evidence, Install, Interpreter, Language, LanguageError, LanguageName, LanguageRuntime,
    Plugin, Program, Project, Shipment, Tool, Toolchain, operators_policy,
};
use wardian_report::Vocabulary;
use wardian_runtimes::{COMPONENT, Runtime, tools};

use crate::installer::{self, Installer};
use crate::machine::Variables;
use crate::project::{self, PythonProject};
use crate::variables::VARIABLES;
use crate::{PythonError, code, installed, new, shipment};

pub const RUNTIME: Runtime = Runtime { name: "python", title: "Python", build_tools: &["bash", "cargo", "python3"] };

/// A project whose program is written for Pulumi's SDK for Python.
pub struct Python;

#[async_trait]
impl Language for Python {
    fn name(&self) -> LanguageName {
        LanguageName::Python
    }

    fn recognises(&self, project: &Project) -> Evidence {
        project::evidence(project)
    }

    async fn build(&self, project: &Project, listener: BuildListener<'_>) -> Result<Program, LanguageError> {
        let python = open(project)?;
        let environment = python.usable_environment()?;
        let distributions = installed::distributions(&environment);
        let settings = python.settings(&environment, &distributions);
        let policy = operators_policy().map_err(LanguageError::new)?;
        let code = code::outside_project(&python, &environment, &distributions, policy.as_ref());
        Ok(Program::interpreted(project, self.runtime(listener).await?, python.source_root(), code, settings))
    }

    async fn install(&self, project: &Project, _: Install, listener: BuildListener<'_>) -> Result<(), LanguageError> {
        Ok(installer::install(&open(project)?, listener).await?)
    }

    fn plugins(&self, project: &Project) -> Result<Vec<Plugin>, LanguageError> {
        let Ok(environment) = open(project).and_then(|python| python.environment()) else { return Ok(Vec::new()) };
        let distributions = installed::distributions(&environment);
        let mut folders = code::linked_folders(&environment, &distributions);
        folders.extend(environment.site_directories);
        Ok(installed::plugins(&folders, &distributions).into_iter().collect())
    }

    fn fill(&self, project: &Project, name: &str) -> Result<(), LanguageError> {
        new::fill_project(project, name).map_err(LanguageError::new)
    }

    fn type_check_command(&self, project: &Project) -> Option<String> {
        Some(format!("{} .", open(project).ok()?.options.type_checker?))
    }

    fn toolchain(&self) -> Option<&dyn Toolchain> {
        Some(self)
    }

    fn interpreter(&self) -> Option<&dyn Interpreter> {
        Some(self)
    }
}

#[async_trait]
impl Toolchain for Python {
    fn manifest_name(&self) -> Option<&'static str> {
        None
    }

    fn dependencies(&self, project: &Project, transitive: bool) -> Result<Vec<Dependency>, LanguageError> {
        let distributions = installed::distributions(&open(project)?.environment()?);
        Ok(installed::dependencies(&distributions, transitive).into_iter().collect())
    }

    async fn versions(&self, project: &Project) -> Vec<Tool> {
        let environment = open(project).and_then(|python| python.environment());
        Vec::from_iter(environment.map(|found| Tool { name: "python", version: format!("3.{}", found.minor) }))
    }

    async fn examine_tools(&self, project: Option<&Project>) -> Vec<Finding> {
        let mut findings = vec![RUNTIME.examine()];
        if let Some(project) = project {
            let installer = open(project).map_or(Installer::Pip, |python| python.installer());
            findings.push(tools::examine_installer(installer.program(), project.program_directory()).await);
        }
        findings
    }

    fn examine_project(&self, project: &Project) -> Option<Finding> {
        open(project).and_then(|python| python.usable_environment()).err().map(Finding::failed)
    }
}

fn open(project: &Project) -> Result<PythonProject<'_>, PythonError> {
    PythonProject::open(project, Variables::of_process())
}

#[async_trait]
impl Interpreter for Python {
    fn shipment(&self, project: &Project) -> Result<Shipment, LanguageError> {
        let policy = operators_policy().map_err(LanguageError::new)?;
        Ok(shipment::of(&open(project)?, policy.as_ref())?)
    }

    async fn runtime(&self, listener: BuildListener<'_>) -> Result<LanguageRuntime, LanguageError> {
        let directory = RUNTIME.find_or_build(listener).await.map_err(LanguageError::new)?;
        Ok(LanguageRuntime {
            component: directory.join(COMPONENT),
            directory,
            vocabulary: &Vocabulary::PYTHON,
            variables: VARIABLES,
        })
    }
}
