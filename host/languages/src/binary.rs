//! The option `binary`: a component that is already built, and needs no tools.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use async_trait::async_trait;
use wardian_project::{
    BuildListener, Evidence, Install, Language, LanguageError, LanguageName, Plugin, Program, Project, Toolchain,
};
use wardian_rust_cargo::CargoProject;
use wasmparser::{Parser, Payload};

use crate::rust::restore_crates;

/// The custom section that holds one plugin's record a line, for each generated package in a component.
const PLUGINS_SECTION: &str = "wardian-packages";

pub(crate) struct Binary;

#[derive(Debug, thiserror::Error)]
#[error(
    "cannot read {}, which `runtime.options.binary` in Pulumi.yaml names: {cause}; build the component or correct the \
     path, or remove the option to build with cargo",
    path.display()
)]
struct Unreadable {
    path: PathBuf,
    cause: io::Error,
}

#[async_trait]
impl Language for Binary {
    /// A component that is already built is taken to use Rust's SDK.
    fn name(&self) -> LanguageName {
        LanguageName::Rust
    }

    fn recognises(&self, project: &Project) -> Evidence {
        if project.options().binary.is_some() { Evidence::Program } else { Evidence::None }
    }

    async fn build(&self, project: &Project, _: BuildListener<'_>) -> Result<Program, LanguageError> {
        let component = component_of(project);
        file_length(&component).map_err(|cause| LanguageError::new(Unreadable { path: component.clone(), cause }))?;
        // If the component's own cargo package is at hand, its sites are relative to that package's workspace.
        let workspace_root = CargoProject(project).workspace_root();
        let source_root = workspace_root.unwrap_or_else(|| project.program_directory().to_owned());
        Ok(Program::prebuilt(project, component, source_root))
    }

    /// Builds nothing. If the component's source is at hand, that gets its generated crates.
    async fn install(
        &self,
        project: &Project,
        extent: Install,
        listener: BuildListener<'_>,
    ) -> Result<(), LanguageError> {
        restore_crates(project, listener).await?;
        if extent == Install::PackagesOnly {
            CargoProject(project).update_sdk(listener).map_err(LanguageError::new)?;
        }
        Ok(())
    }

    /// A file that is absent, too large or not a component gives an empty list. The run reports that problem.
    fn plugins(&self, project: &Project) -> Result<Vec<Plugin>, LanguageError> {
        let component = component_of(project);
        let is_too_large = |length| project.permissions().is_ok_and(|(_, limits)| length > limits.component_size);
        if file_length(&component).ok().is_none_or(is_too_large) {
            return Ok(Vec::new());
        }
        let bytes = fs::read(&component).unwrap_or_default();
        let mut plugins = BTreeSet::new();
        for payload in Parser::new(0).parse_all(&bytes).map_while(Result::ok) {
            let Payload::CustomSection(section) = payload else { continue };
            if section.name() != PLUGINS_SECTION {
                continue;
            }
            let records = section.data().split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
            for record in records {
                plugins.insert(Plugin::from_record(record, &component).map_err(LanguageError::new)?);
            }
        }
        Ok(plugins.into_iter().collect())
    }

    fn toolchain(&self) -> Option<&dyn Toolchain> {
        None
    }
}

fn component_of(project: &Project) -> PathBuf {
    project.options().binary.clone().unwrap_or_default()
}

/// Refuses all but a regular file, since reading a pipe or a device might never end.
fn file_length(path: &Path) -> io::Result<u64> {
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(metadata.len())
}
