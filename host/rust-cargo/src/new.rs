//! Making a project from the template.

use std::path::Path;

use wardian_project::{Project, Template, TemplateError};

use crate::{CargoProject, WriteError, name, sdk};

const TEMPLATE: Template = Template {
    project_file: include_str!("../template/Pulumi.yaml.in"),
    program: &[
        ("Cargo.toml", include_str!("../template/Cargo.toml.in")),
        ("src/lib.rs", include_str!("../template/lib.rs.in")),
    ],
    reserved: &[sdk::DIRECTORY],
    ignored: include_str!("../template/gitignore.in"),
    name_from_folder: name::from_folder,
};

/// A project that was just made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewProject {
    /// The name of both the Pulumi project and the cargo package.
    pub name: String,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NewError {
    #[error(transparent)]
    Template(#[from] TemplateError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// Makes a project in `directory`, which may exist already. Nothing is overwritten.
pub fn new_project(directory: impl AsRef<Path>) -> Result<NewProject, NewError> {
    let directory = directory.as_ref();
    let name = TEMPLATE.create(directory)?;
    sdk::write(&directory.join(sdk::DIRECTORY))?;
    Ok(NewProject { name })
}

/// Writes the template's program into a project that `pulumi new` has made, unless the project already has a program.
pub(crate) fn fill_project(project: &Project, name: &str) -> Result<(), NewError> {
    let directory = project.program_directory();
    if CargoProject(project).manifest_directory().is_some() {
        return Ok(());
    }
    TEMPLATE.fill(directory, name)?;
    sdk::write(&directory.join(sdk::DIRECTORY))?;
    Ok(())
}
