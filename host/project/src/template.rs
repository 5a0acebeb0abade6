//! Writes a language's template into a folder, and overwrites nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

/// These would compete with a new `Pulumi.yaml`.
const OTHER_PROJECT_FILES: [&str; 2] = ["Pulumi.yml", "Pulumi.json"];

/// Pulumi's limit on a project's name, which is below npm's.
const MAX_NAME_LENGTH: usize = 100;

/// YAML would read these as something other than text, and the engine keeps the namespace `pulumi` for itself.
const RESERVED: [&str; 10] = ["false", "n", "no", "null", "off", "on", "pulumi", "true", "y", "yes"];

/// The files of a new project. In their text, `{{name}}` stands for the project's name.
pub struct Template {
    pub project_file: &'static str,
    /// The other files, by their paths.
    pub program: &'static [(&'static str, &'static str)],
    /// The folders that the language fills afterwards.
    pub reserved: &'static [&'static str],
    /// The lines for `.gitignore`.
    pub ignored: &'static str,
    /// Makes a valid name of a folder's.
    pub name_from_folder: fn(&str) -> String,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TemplateError {
    #[error("{} already holds {}; choose another folder, or move that away", directory.display(), files.join(", "))]
    Clash { directory: PathBuf, files: Vec<&'static str> },
    #[error("{} is not a folder; choose another name, or move it away", .0.display())]
    NotAFolder(PathBuf),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

impl Template {
    /// Makes a project in `directory`, which may exist already, and returns the project's name.
    ///
    /// A clash is refused before anything is written, and a `.gitignore` is only added to.
    pub fn create(&self, directory: &Path) -> Result<String, TemplateError> {
        self.refuse_clashes(directory)?;

        let absolute = path::absolute(directory).map_err(|cause| failed(directory, cause))?;
        fs::create_dir_all(&absolute).map_err(|cause| failed(directory, cause))?;
        // A path that ends in `..` has no name until it is resolved.
        let resolved = absolute.canonicalize().map_err(|cause| failed(directory, cause))?;
        let folder_name = absolute.file_name().or(resolved.file_name()).unwrap_or_default();
        let name = (self.name_from_folder)(&folder_name.to_string_lossy());

        write_new(&directory.join("Pulumi.yaml"), self.project_file, &name)?;
        self.fill(directory, &name)?;
        Ok(name)
    }

    /// Writes those of the program's files that `directory` lacks.
    pub fn fill(&self, directory: &Path, project_name: &str) -> Result<(), TemplateError> {
        let name = (self.name_from_folder)(project_name);
        for (file, text) in self.program {
            let path = directory.join(file);
            if !path.exists() {
                write_new(&path, text, &name)?;
            }
        }
        let gitignore = directory.join(".gitignore");
        self.update_gitignore(&gitignore).map_err(|cause| failed(&gitignore, cause))
    }

    /// A name that is valid for a Pulumi project and a package of npm or Python, and needs no quotes in YAML.
    pub fn plain_name(folder: &str) -> String {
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

    fn refuse_clashes(&self, directory: &Path) -> Result<(), TemplateError> {
        let mut paths = vec!["Pulumi.yaml"];
        paths.extend(self.program.iter().map(|(file, _)| file).chain(self.reserved).chain(&OTHER_PROJECT_FILES));

        // Unlike `exists`, this counts a broken link.
        let is_taken = |path: &Path| path.symlink_metadata().is_ok();
        let mut folders = vec![directory.to_owned()];
        folders.extend(paths.iter().filter_map(|path| path.split_once('/')).map(|(folder, _)| directory.join(folder)));
        if let Some(path) = folders.into_iter().find(|path| is_taken(path) && !path.is_dir()) {
            return Err(TemplateError::NotAFolder(path));
        }
        paths.retain(|path| is_taken(&directory.join(path)));
        if !paths.is_empty() {
            return Err(TemplateError::Clash { directory: directory.to_owned(), files: paths });
        }
        Ok(())
    }

    /// Appends the patterns that the file lacks. A repository made on a site such as GitHub usually has the file already.
    fn update_gitignore(&self, gitignore: &Path) -> io::Result<()> {
        let mut file = File::options().read(true).append(true).create(true).open(gitignore)?;
        let bytes = fs::read(gitignore)?;
        let found = String::from_utf8_lossy(&bytes);
        let newline = if found.contains("\r\n") { "\r\n" } else { "\n" };

        let is_listed = |pattern: &str| found.lines().any(|line| line.trim_matches('/') == pattern.trim_matches('/'));
        let mut missing = String::new();
        for pattern in self.ignored.lines().filter(|pattern| !is_listed(pattern)) {
            missing.extend([pattern, newline]);
        }
        if !missing.is_empty() && !found.is_empty() && !found.ends_with('\n') {
            missing.insert_str(0, newline);
        }
        file.write_all(missing.as_bytes())
    }
}

fn write_new(path: &Path, text: &str, name: &str) -> Result<(), TemplateError> {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        File::create_new(path)?.write_all(text.replace("{{name}}", name).as_bytes())
    };
    write().map_err(|cause| failed(path, cause))
}

fn failed(path: &Path, cause: io::Error) -> TemplateError {
    TemplateError::Write { path: path.to_owned(), cause }
}
