//! A project that was uploaded without some of its files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A program that looks for a file which stayed behind gets a denial. "Not found" would be false, and might make it
/// declare less than it does on its own machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Upload {
    /// The folder that has all of the uploaded files.
    pub folder: PathBuf,
    /// Where the files and folders that stayed behind would be.
    pub withheld: BTreeSet<PathBuf>,
}

impl Upload {
    pub fn lacks(&self, path: &Path) -> bool {
        path.ancestors().any(|ancestor| self.withheld.contains(ancestor))
    }
}
