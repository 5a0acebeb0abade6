//! The implementation of the language interface for Node.js.

use std::env;

use async_trait::async_trait;
use wardian_project::doctor::Finding;
use wardian_project::{
    BuildEvent, BuildListener, Dependency, Evidence, Install, Interpreter, Language, LanguageError, LanguageName,
    LanguageRuntime, Plugin, Program, Project, Shipment, Tool, Toolchain, operators_policy,
};
use wardian_report::Vocabulary;
use wardian_runtimes::{COMPONENT, Runtime, tools};

use crate::node_arguments::NodeArguments;
use crate::package_manager::PackageManager;
use crate::project::{self, NodeProject};
use crate::variables::VARIABLES;
use crate::{NodeError, code, installed, new};

pub const RUNTIME: Runtime =
    Runtime { name: "nodejs", title: "Node.js", build_tools: &["bash", "cargo", "npm", "patch", "python3"] };

/// A project whose program is TypeScript or JavaScript, written for Pulumi's SDK for Node.js.
pub struct Nodejs;

#[async_trait]
impl Language for Nodejs {
    fn name(&self) -> LanguageName {
        LanguageName::Nodejs
    }

    fn recognises(&self, project: &Project) -> Evidence {
        project::evidence(project)
    }

    async fn build(&self, project: &Project, listener: BuildListener<'_>) -> Result<Program, LanguageError> {
        let Shipment { source_root, beside, settings, .. } = self.shipment(project)?;
        if let Some(warning) = node_options_warning(&env::var("NODE_OPTIONS").unwrap_or_default()) {
            listener(BuildEvent::Diagnostic(warning));
        }
        Ok(Program::interpreted(project, self.runtime(listener).await?, source_root, beside, settings))
    }

    async fn install(&self, project: &Project, _: Install, listener: BuildListener<'_>) -> Result<(), LanguageError> {
        let node = NodeProject::open(project)?;
        node.package_manager().install(node.manifest.folder(), listener).await?;
        match node.require_sdk() {
            Err(error @ NodeError::PlugAndPlay(_)) => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn plugins(&self, project: &Project) -> Result<Vec<Plugin>, LanguageError> {
        let Ok(node) = NodeProject::open(project) else { return Ok(Vec::new()) };
        Ok(installed::plugins(&node).into_iter().collect())
    }

    fn fill(&self, project: &Project, name: &str) -> Result<(), LanguageError> {
        new::fill_project(project, name).map_err(LanguageError::new)
    }

    fn type_check_command(&self, project: &Project) -> Option<String> {
        let node = NodeProject::open(project).ok()?;
        let command = format!("{} tsc --noEmit", node.package_manager().exec());
        let entry = node.typescript_entry();
        let quoted = |word: &str| shlex::try_quote(word).ok().map(String::from);
        match &node.options.tsconfig {
            Some(tsconfig) => Some(format!("{command} --project {}", quoted(tsconfig)?)),
            None if node.tsconfig().is_file() => Some(command),
            None => Some(format!("{command} {}", quoted(&entry?)?)),
        }
    }

    fn toolchain(&self) -> Option<&dyn Toolchain> {
        Some(self)
    }

    fn interpreter(&self) -> Option<&dyn Interpreter> {
        Some(self)
    }
}

#[async_trait]
impl Toolchain for Nodejs {
    fn manifest_name(&self) -> Option<&'static str> {
        None
    }

    /// Reads the installed packages' manifests, and does not run the package manager.
    fn dependencies(&self, project: &Project, transitive: bool) -> Result<Vec<Dependency>, LanguageError> {
        let node = NodeProject::open(project)?;
        let found = if transitive { installed::all_dependencies(&node) } else { installed::direct_dependencies(&node) };
        Ok(found.into_iter().collect())
    }

    async fn versions(&self, project: &Project) -> Vec<Tool> {
        let manager = package_manager_of(project);
        Vec::from_iter(tools::version(manager.name(), project.program_directory()).await)
    }

    async fn examine_tools(&self, project: Option<&Project>) -> Vec<Finding> {
        let mut findings = vec![RUNTIME.examine()];
        if let Some(project) = project {
            let manager = package_manager_of(project);
            findings.push(tools::examine_installer(manager.name(), project.program_directory()).await);
        }
        findings
    }

    fn examine_project(&self, project: &Project) -> Option<Finding> {
        NodeProject::examine(project).err().map(Finding::failed)
    }
}

#[async_trait]
impl Interpreter for Nodejs {
    /// Node finds a package by going up from the file that imports it, so all code keeps its place.
    fn shipment(&self, project: &Project) -> Result<Shipment, LanguageError> {
        let node = NodeProject::open(project)?;
        let settings = node.settings()?;
        node.require_sdk()?;
        let policy = operators_policy().map_err(LanguageError::new)?;
        let beside = code::outside_project(&node, policy.as_ref(), env::home_dir().as_deref());
        Ok(Shipment { source_root: node.source_root().to_owned(), beside, settings, ..Shipment::default() })
    }

    async fn runtime(&self, listener: BuildListener<'_>) -> Result<LanguageRuntime, LanguageError> {
        let directory = RUNTIME.find_or_build(listener).await.map_err(LanguageError::new)?;
        Ok(LanguageRuntime {
            component: directory.join(COMPONENT),
            directory,
            vocabulary: &Vocabulary::NODEJS,
            variables: VARIABLES,
        })
    }
}

/// Editors and CI services set `NODE_OPTIONS` for every Node process, so what it asks for is not an error.
fn node_options_warning(value: &str) -> Option<String> {
    if NodeArguments::parse(value).is_ok_and(|arguments| arguments.preload.is_empty()) {
        return None;
    }
    let help = "put what the program needs of it in the runtime option `nodeargs`";
    Some(format!("warning: NODE_OPTIONS is not applied in the sandbox; {help}"))
}

fn package_manager_of(project: &Project) -> PackageManager {
    NodeProject::open(project).map_or(PackageManager::Npm, |node| node.package_manager())
}
