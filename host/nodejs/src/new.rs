//! Making a TypeScript project from the template.

use std::path::Path;

use wardian_project::{Evidence, Project, Template, TemplateError};

use crate::manifest::Manifest;
use crate::project::evidence;

/// Pulumi's limit on a project's name, which is below npm's.
const MAX_NAME_LENGTH: usize = 100;

/// YAML would read these as something other than text, and the engine keeps the namespace `pulumi` for itself.
const RESERVED: [&str; 10] = ["false", "n", "no", "null", "off", "on", "pulumi", "true", "y", "yes"];

const TEMPLATE: Template = Template {
    project_file: include_str!("../template/Pulumi.yaml.in"),
    program: &[
        ("package.json", include_str!("../template/package.json.in")),
        ("tsconfig.json", include_str!("../template/tsconfig.json.in")),
        ("index.ts", include_str!("../template/index.ts.in")),
    ],
    reserved: &[],
    ignored: include_str!("../template/gitignore.in"),
    name_from_folder,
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

/// A name that is valid for a Pulumi project and an npm package, and needs no quotes in YAML.
fn name_from_folder(folder: &str) -> String {
    let words = folder.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = Vec::from_iter(words).join("-").to_lowercase();
    if name.is_empty() {
        return "infrastructure".to_owned();
    }
    if name.starts_with(|letter: char| letter.is_ascii_digit()) {
        name.insert_str(0, "project-");
    }
    if RESERVED.contains(&name.as_str()) {
        name.push_str("-project");
    }
    name.truncate(MAX_NAME_LENGTH);
    name.trim_end_matches('-').to_owned()
}
