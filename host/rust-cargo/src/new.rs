//! Making a project from the template.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use wardian_project::Project;

use crate::{CargoProject, WriteError, name, sdk};

/// The project file comes first, and the program's files follow.
const TEMPLATE: [(&str, &str); 3] = [
    ("Pulumi.yaml", include_str!("../template/Pulumi.yaml.in")),
    ("Cargo.toml", include_str!("../template/Cargo.toml.in")),
    ("src/lib.rs", include_str!("../template/lib.rs.in")),
];

const IGNORED: &str = include_str!("../template/gitignore.in");

/// The paths, besides the template's files, that would be overwritten or would compete with the new `Pulumi.yaml`.
const ALSO_CLASHES: [&str; 3] = [sdk::DIRECTORY, "Pulumi.yml", "Pulumi.json"];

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
    #[error("{} already holds {}; choose another folder, or move that away", directory.display(), files.join(", "))]
    Clash { directory: PathBuf, files: Vec<&'static str> },
    #[error("{} is not a folder; choose another name, or move it away", .0.display())]
    NotAFolder(PathBuf),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// Makes a project in `directory`, which may exist already.
///
/// Nothing is overwritten: a clash is refused before anything is written, and a `.gitignore` is only added to.
pub fn new_project(directory: impl AsRef<Path>) -> Result<NewProject, NewError> {
    let directory = directory.as_ref();
    refuse_clashes(directory)?;

    let absolute = path::absolute(directory).map_err(|cause| failed(directory, cause))?;
    fs::create_dir_all(absolute.join("src")).map_err(|cause| failed(directory, cause))?;
    // A path that ends in `..` has no name until it is resolved.
    let resolved = absolute.canonicalize().map_err(|cause| failed(directory, cause))?;
    let folder_name = absolute.file_name().or(resolved.file_name()).unwrap_or_default();
    let name = name::from_folder(&folder_name.to_string_lossy());

    write(directory, &TEMPLATE, &name)?;
    Ok(NewProject { name })
}

/// Writes the template's program into a project that `pulumi new` has made, unless the project already has a program.
pub fn fill_project(project: &Project, name: &str) -> Result<(), WriteError> {
    let directory = project.program_directory();
    if project.options().binary.is_some() || CargoProject(project).manifest_directory().is_some() {
        return Ok(());
    }
    fs::create_dir_all(directory.join("src")).map_err(|cause| failed(directory, cause))?;
    let absent = Vec::from_iter(TEMPLATE[1..].iter().copied().filter(|(file, _)| !directory.join(file).exists()));
    write(directory, &absent, &name::from_folder(name))
}

fn write(directory: &Path, files: &[(&str, &str)], name: &str) -> Result<(), WriteError> {
    for (file, template) in files {
        let path = directory.join(file);
        File::create_new(&path)
            .and_then(|mut file| file.write_all(template.replace("{{name}}", name).as_bytes()))
            .map_err(|cause| failed(&path, cause))?;
    }
    sdk::write(&directory.join(sdk::DIRECTORY))?;
    let gitignore = directory.join(".gitignore");
    update_gitignore(&gitignore).map_err(|cause| failed(&gitignore, cause))
}

fn failed(path: &Path, cause: io::Error) -> WriteError {
    WriteError { path: path.to_owned(), cause }
}

fn refuse_clashes(directory: &Path) -> Result<(), NewError> {
    // Unlike `exists`, this counts a broken link.
    let is_taken = |path: &Path| path.symlink_metadata().is_ok();
    let folders = [directory.to_owned(), directory.join("src"), directory.join("sdks")];
    if let Some(path) = folders.into_iter().find(|path| is_taken(path) && !path.is_dir()) {
        return Err(NewError::NotAFolder(path));
    }
    let files = TEMPLATE.map(|(file, _)| file).into_iter().chain(ALSO_CLASHES);
    let files: Vec<_> = files.filter(|file| is_taken(&directory.join(file))).collect();
    if files.is_empty() { Ok(()) } else { Err(NewError::Clash { directory: directory.to_owned(), files }) }
}

/// Appends the patterns that the file lacks. A repository made on a site such as GitHub usually has the file already.
fn update_gitignore(gitignore: &Path) -> io::Result<()> {
    let mut file = File::options().read(true).append(true).create(true).open(gitignore)?;
    let bytes = fs::read(gitignore)?;
    let found = String::from_utf8_lossy(&bytes);
    let newline = if found.contains("\r\n") { "\r\n" } else { "\n" };

    let is_listed = |pattern: &str| found.lines().any(|line| line.trim_matches('/') == pattern.trim_matches('/'));
    let mut missing = String::new();
    for pattern in IGNORED.lines().filter(|pattern| !is_listed(pattern)) {
        missing.extend([pattern, newline]);
    }
    if !missing.is_empty() && !found.is_empty() && !found.ends_with('\n') {
        missing.insert_str(0, newline);
    }
    file.write_all(missing.as_bytes())
}
