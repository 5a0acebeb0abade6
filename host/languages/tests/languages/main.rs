//! Projects on disk, through the language interface. None of these tests needs cargo.

mod choice;
mod find;
mod manifests;
mod plugins;

use wardian_languages::language_of;
use wardian_project::{Dependency, LanguageError, Program, Project};
use wardian_test_folder::Folder;

async fn build(project: &Project) -> Result<Program, LanguageError> {
    language_of(project)?.build(project, &mut drop).await
}

async fn install(project: &Project) -> Result<(), LanguageError> {
    language_of(project)?.install(project, wardian_project::Install::All, &mut drop).await
}

fn dependencies(project: &Project, transitive: bool) -> Result<Vec<Dependency>, LanguageError> {
    language_of(project)?.toolchain().unwrap().dependencies(project, transitive)
}
