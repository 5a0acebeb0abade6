//! A temporary folder of files, for tests.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// A temporary folder, with a space in its name.
pub struct Folder {
    _guard: TempDir,
    pub root: PathBuf,
}

impl Folder {
    /// A text of the form `-> TARGET` makes a symlink.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let guard = tempfile::Builder::new().prefix("my project ").tempdir().unwrap();
        let folder = Self { root: guard.path().canonicalize().unwrap(), _guard: guard };
        for (name, text) in files {
            match text.strip_prefix("-> ") {
                Some(target) => folder.link(name, target),
                None => folder.write(name, text),
            }
        }
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn link(&self, name: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// An error's message, with this folder written as `.`.
    pub fn message(&self, error: impl ToString) -> String {
        error.to_string().replace(self.root.to_str().unwrap(), ".")
    }
}
