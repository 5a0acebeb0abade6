//! Making a Python project from the template.

use std::path::Path;

use wardian_project::{Evidence, Project, Template, TemplateError};

use crate::project::evidence;

const TEMPLATE: Template = Template {
    project_file: include_str!("../template/Pulumi.yaml.in"),
    program: &[
        ("__main__.py", include_str!("../template/__main__.py.in")),
        ("requirements.txt", include_str!("../template/requirements.txt.in")),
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
    if evidence(project) == Evidence::Program {
        return Ok(());
    }
    TEMPLATE.fill(project.program_directory(), name)
}
