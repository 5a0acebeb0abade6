//! Projects on disk, as the package managers lay them out.

mod code;
mod installed;
mod settings;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use tempfile::TempDir;
use wardian_project::Project;

const PROJECT_FILE: &str = "name: app\nruntime: nodejs\n";

/// A temporary folder, with a space in its name.
struct Folder {
    _guard: TempDir,
    root: PathBuf,
}

impl Folder {
    /// A text of the form `-> TARGET` makes a symlink.
    fn with(files: &[(&str, &str)]) -> Self {
        let guard = tempfile::Builder::new().prefix("my project ").tempdir().unwrap();
        let root = guard.path().canonicalize().unwrap();
        for (name, text) in files {
            let path = root.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match text.strip_prefix("-> ") {
                Some(target) => symlink(target, path).unwrap(),
                None => fs::write(path, text).unwrap(),
            }
        }
        Self { _guard: guard, root }
    }

    fn project(&self, folder: &str) -> Project {
        Project::find(&self.root.join(folder), &[]).unwrap()
    }

    /// The text, with this folder written as `.`.
    fn shorten(&self, text: impl ToString) -> String {
        text.to_string().replace(self.root.to_str().unwrap(), ".")
    }
}
