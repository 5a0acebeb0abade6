//! A run's outcome as files, for tools.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use wardian_atomic_file::Readers;

use crate::Outcome;

const EXTENSIONS: [&str; 3] = ["json", "dot", "mmd"];

pub(crate) struct ReportFiles {
    directory: PathBuf,
    stem: String,
}

/// Removes the files of a stack's last run, so that a run that fails before it starts does not leave them as its own.
pub fn remove_report_files(directory: &Path, stack: &str) {
    let files = ReportFiles::new(directory, stack);
    for extension in EXTENSIONS {
        // A folder that cannot be changed is reported when the new files are written.
        let _ = fs::remove_file(files.path(extension));
    }
}

pub(crate) fn file_stem(stack: &str) -> String {
    stack.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_")
}

impl ReportFiles {
    pub(crate) fn new(directory: &Path, stack: &str) -> Self {
        Self { directory: directory.to_owned(), stem: file_stem(stack) }
    }

    /// Fails with a message for the user.
    pub(crate) fn write(&self, outcome: &Outcome) -> Result<(), String> {
        let json = wardian_report::to_json(outcome.succeeded, &outcome.reports, &outcome.graph);
        let texts = [json, outcome.graph.to_dot(), outcome.graph.to_mermaid()];
        for (extension, text) in EXTENSIONS.into_iter().zip(texts) {
            let path = self.path(extension);
            self.replace(&path, &text).map_err(|error| {
                format!("cannot write `{}` ({error}); set `report-dir` to a folder that can be written", path.display())
            })?;
        }
        Ok(())
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.directory.join(format!("{}.{extension}", self.stem))
    }

    fn replace(&self, path: &Path, text: &str) -> io::Result<()> {
        fs::create_dir_all(&self.directory)?;
        wardian_atomic_file::write(path, text.as_bytes(), Readers::Usual)
    }
}
