//! The provider plugins that a program needs, as its generated crates record them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use wardian_project::{Plugin, PluginError};

use crate::dependencies;
use crate::manifest::Package;

/// The file at the root of a generated crate that names the crate's plugin.
const PLUGIN_FILE: &str = "wardian-package.json";

/// The plugins of the crates that the package reaches by path. An absent crate is skipped: the build reports it.
pub(crate) fn of_package(package: &Package) -> Result<BTreeSet<Plugin>, PluginError> {
    let crates = dependencies::by_path(package).into_iter().filter(|found| !found.optional);
    crates.filter_map(|found| read(&found.directory)).collect()
}

pub(crate) fn is_generated(directory: &Path) -> bool {
    directory.join(PLUGIN_FILE).is_file()
}

/// Whether both folders hold a crate that was generated for the same package.
pub(crate) fn are_same(one: &Path, other: &Path) -> bool {
    matches!((read(one), read(other)), (Some(Ok(one)), Some(Ok(other))) if one == other)
}

/// `None` if the folder holds no generated crate.
fn read(directory: &Path) -> Option<Result<Plugin, PluginError>> {
    let path = directory.join(PLUGIN_FILE);
    let record = fs::read(&path).ok()?;
    Some(Plugin::from_record(&record, &path))
}
