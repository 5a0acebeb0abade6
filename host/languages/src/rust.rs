//! Rust with its generated crates. The generator depends on cargo's driver, so the two are joined here.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use wardian_project::{
    BuildEvent, BuildListener, Evidence, Install, Language, LanguageError, LanguageName, Plugin, Program, Project,
    Toolchain,
};
use wardian_proto::loader::GetSchemaRequest;
use wardian_rust_cargo::{CargoProject, CrateUsers, KEPT_SCHEMA, Rust as Cargo};
use wardian_rust_codegen::project::{SchemaLoader, Unused, restore, write_on_demand};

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
        if !CargoProject(project).is_built() {
            write_crates(project, listener).await?;
        }
        Cargo.build(project, listener).await
    }

    async fn install(
        &self,
        project: &Project,
        extent: Install,
        listener: BuildListener<'_>,
    ) -> Result<(), LanguageError> {
        restore_crates(project, listener).await?;
        write_crates(project, listener).await?;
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

/// Runs a generator on another thread, since a large schema takes seconds.
async fn generate<T: Send + 'static>(
    generator: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, LanguageError> {
    let generated = tokio::task::spawn_blocking(generator).await;
    let generated = generated.unwrap_or_else(|error| Err(format!("the generator failed: {error}")));
    generated.map_err(|message| LanguageError::new(GeneratorError(message)))
}

/// Writes the code that the program asks of its large packages.
async fn write_crates(project: &Project, listener: BuildListener<'_>) -> Result<(), LanguageError> {
    for users in CargoProject(project).crates_on_demand() {
        let status = format!("Writing {}", users.directory.display());
        let (started, on_start) = tokio::sync::oneshot::channel();
        let write = generate(move || write_on_demand(&users, Unused::Removed, || _ = started.send(())));
        let show = async {
            if on_start.await.is_ok() {
                listener(BuildEvent::Status(status));
            }
        };
        tokio::join!(write, show).0?;
    }
    Ok(())
}

/// Does the work of the build script of the crate in `directory`, and returns the files that decide its code.
pub fn write_crate_for_cargo(directory: &Path, output: &Path) -> Result<Vec<PathBuf>, LanguageError> {
    let users = CrateUsers::around(directory, output);
    write_on_demand(&users, Unused::Kept, || {}).map_err(|message| LanguageError::new(GeneratorError(message)))?;
    Ok(users.sources.into_iter().chain(users.manifests).chain([directory.join(KEPT_SCHEMA)]).collect())
}

/// Generates the absent crates whose schemas the project keeps.
pub(crate) async fn restore_crates(project: &Project, listener: BuildListener<'_>) -> Result<(), LanguageError> {
    let project = project.clone();
    let restored = generate(move || restore(CargoProject(&project), &NoLoader)).await?;
    for directory in restored.directories {
        listener(BuildEvent::Status(format!("Wrote {}", directory.display())));
    }
    for warning in restored.warnings {
        listener(BuildEvent::Diagnostic(format!("warning: {warning}")));
    }
    Ok(())
}
