//! Python, which is recognised only to say that it cannot be run.

use async_trait::async_trait;
use wardian_project::{
    BuildListener, Evidence, Install, Language, LanguageError, LanguageName, Plugin, Program, Project, Toolchain,
};

pub(crate) struct Python;

#[derive(Debug, thiserror::Error)]
#[error("this version of Wardian cannot run Python; use Pulumi's own runtime, with `runtime: python` in Pulumi.yaml")]
struct Unsupported;

#[async_trait]
impl Language for Python {
    fn name(&self) -> LanguageName {
        LanguageName::Python
    }

    fn recognises(&self, project: &Project) -> Evidence {
        let has_entry = match project.entry_file() {
            Some(file) => file.ends_with(".py"),
            None => project.program_directory().join("__main__.py").is_file(),
        };
        // A program that cannot be run must not put one that can in doubt.
        if has_entry { Evidence::Files } else { Evidence::None }
    }

    async fn build(&self, _: &Project, _: BuildListener<'_>) -> Result<Program, LanguageError> {
        Err(LanguageError::new(Unsupported))
    }

    async fn install(&self, _: &Project, _: Install, _: BuildListener<'_>) -> Result<(), LanguageError> {
        Err(LanguageError::new(Unsupported))
    }

    fn plugins(&self, _: &Project) -> Result<Vec<Plugin>, LanguageError> {
        Ok(Vec::new())
    }

    fn toolchain(&self) -> Option<&dyn Toolchain> {
        None
    }
}
