//! The code outside a project's folder that its program may read without a grant.
//!
//! A stranger may have written the project's environment. So a `.pth` file or an editable install opens only a folder
//! of Python code, and never one that holds the user's home.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wardian_grants::Policy;

use crate::environment::{Environment, linked_from};
use crate::installed::Distribution;
use crate::machine::{self, children, real_paths};
use crate::project::PythonProject;

/// One of these makes a folder the source of a distribution.
const BUILD_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// The real paths of the folders that `.pth` files and editable installs point at.
pub(crate) fn linked_folders(environment: &Environment, distributions: &[Distribution]) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(distributions.iter().filter_map(Distribution::editable_source));
    folders.extend(environment.site_directories.iter().flat_map(|site| linked_from(site)));
    real_paths(folders)
}

/// Real paths, of which none is inside another. The project's own folder is not among them.
///
/// The system's tables and the environment's packages always are. All else is there because the project points at it,
/// so under an operator's policy it must be a path that the project could be granted.
pub(crate) fn outside_project(
    python: &PythonProject,
    environment: &Environment,
    distributions: &[Distribution],
    policy: Option<&Policy>,
) -> Vec<PathBuf> {
    let root = python.project.root_directory();
    let home = python.variables.path("HOME").and_then(|home| home.canonicalize().ok());
    let holds_home =
        |folder: &Path| folder.parent().is_none() || home.as_ref().is_some_and(|it| it.starts_with(folder));

    let mut pointed_at = linked_folders(environment, distributions);
    pointed_at.extend(python.python_path());
    // `main` may lead out of the project.
    pointed_at.push(python.project.program_directory().to_owned());
    pointed_at.extend(environment.stdlib.clone());
    pointed_at.retain(|folder| !folder.starts_with(root) && !holds_home(folder) && is_code(folder));
    pointed_at.retain(|folder| policy.is_none_or(|policy| policy.allows_reading(folder)));

    // An environment inside the project is listed too, since one that is named `.env` would be hidden.
    let sites = environment.site_directories.iter().filter(|site| !holds_home(site)).cloned();
    let all: BTreeSet<_> = sites.chain(pointed_at).chain(machine::mime_types()).chain(machine::time_zones()).collect();
    let mut paths: Vec<PathBuf> = Vec::new();
    // A folder sorts just before all that is in it.
    for path in all {
        if !paths.last().is_some_and(|last| path.starts_with(last)) {
            paths.push(path);
        }
    }
    paths
}

/// Whether a folder is a distribution's source, or has a module or a package to import.
fn is_code(folder: &Path) -> bool {
    let is_module = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "py");
    let has_module = |folder: &PathBuf| children(folder).iter().any(is_module);
    let entries = children(folder);
    BUILD_FILES.iter().any(|name| folder.join(name).is_file())
        || entries.iter().any(is_module)
        || entries.iter().any(has_module)
}
