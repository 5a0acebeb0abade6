//! Rust with its generated crates. The generator depends on cargo's driver, so the two are joined here.

use async_trait::async_trait;
use wardian_project::{
    BuildEvent, BuildListener, Evidence, Install, Language, LanguageError, LanguageName, Plugin, Program, Project,
    Toolchain,
};
use wardian_proto::loader::GetSchemaRequest;
use wardian_rust_cargo::{CargoProject, Rust as Cargo};
use wardian_rust_codegen::project::{SchemaLoader, restore};

pub(crate) struct Rust;

#[async_trait]
impl Language for Rust {
    fn name(&self) -> LanguageName {
        Cargo.name()
    }

    fn recognises(&self, project: &Project) -> Evidence {
        Cargo.recognises(project)
    }

    async fn build(&self, project: &Project, listener: BuildListener<'_>) -> Result<Program, LanguageError> {
        Cargo.build(project, listener).await
    }

    async fn install(
        &self,
        project: &Project,
        extent: Install,
        listener: BuildListener<'_>,
    ) -> Result<(), LanguageError> {
        restore_crates(project, listener).await?;
        Cargo.install(project, extent, listener).await
    }

    fn plugins(&self, project: &Project) -> Result<Vec<Plugin>, LanguageError> {
        Cargo.plugins(project)
    }

    fn fill(&self, project: &Project, name: &str) -> Result<(), LanguageError> {
        Cargo.fill(project, name)
    }

    fn toolchain(&self) -> Option<&dyn Toolchain> {
        Cargo.toolchain()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct GeneratorError(String);

/// `pulumi install` offers its language plugin no schema loader.
struct NoLoader;

impl SchemaLoader for NoLoader {
    fn load(&self, _: GetSchemaRequest) -> Result<String, String> {
        Err("this command cannot load schemas; run `pulumi package add` on the file instead".into())
    }
}

/// Generates the absent crates whose schemas the project keeps. A large schema takes seconds, so this uses a thread.
pub(crate) async fn restore_crates(project: &Project, listener: BuildListener<'_>) -> Result<(), LanguageError> {
    let project = project.clone();
    let generated = tokio::task::spawn_blocking(move || restore(CargoProject(&project), &NoLoader)).await;
    let restored = generated.unwrap_or_else(|error| Err(format!("the generator failed: {error}")));
    let restored = restored.map_err(|message| LanguageError::new(GeneratorError(message)))?;
    for directory in restored.directories {
        listener(BuildEvent::Status(format!("Wrote {}", directory.display())));
    }
    for warning in restored.warnings {
        listener(BuildEvent::Diagnostic(format!("warning: {warning}")));
    }
    Ok(())
}
