//! Making a TypeScript project from the template.

use std::path::Path;

use wardian_project::{Evidence, Project, Template, TemplateError};

use crate::manifest::Manifest;
use crate::project::evidence;

const TEMPLATE: Template = Template {
    project_file: include_str!("../template/Pulumi.yaml.in"),
    program: &[
        ("package.json", include_str!("../template/package.json.in")),
        ("tsconfig.json", include_str!("../template/tsconfig.json.in")),
        ("index.ts", include_str!("../template/index.ts.in")),
    ],
    reserved: &[],
    ignored: include_str!("../template/gitignore.in"),
    name_from_folder: Template::plain_name,
};

/// Makes a project in `directory`, which may exist already, and returns its name. Nothing is overwritten.
pub fn new_project(directory: &Path) -> Result<String, TemplateError> {
    TEMPLATE.create(directory)
}

/// Writes the template's program into a project that `pulumi new` has made, unless the project already has a program.
pub(crate) fn fill_project(project: &Project, name: &str) -> Result<(), TemplateError> {
    let directory = project.program_directory();
    if Manifest::path_in(directory).is_some() || evidence(project) == Evidence::Program {
        return Ok(());
    }
    TEMPLATE.fill(directory, name)
}
