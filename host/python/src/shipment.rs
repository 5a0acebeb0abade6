//! What another machine needs of a project's environment.

use std::path::{Path, PathBuf};

use wardian_grants::Policy;
use wardian_project::Shipment;

use crate::environment::linked_by;
use crate::machine::{self, children};
use crate::project::{PythonProject, list};
use crate::{PythonError, code, installed};

/// The parts of a standard library that are native, need a screen, or are no part of it.
const UNUSED_IN_STDLIB: [&str; 8] =
    ["config-", "ensurepip", "idlelib", "lib-dynload", "site-packages", "test", "tkinter", "turtledemo"];

/// These settings are about commands, which no tenant may run.
const OF_THIS_MACHINE: [&str; 2] = ["commands", "virtual-environment"];

pub(crate) fn of(python: &PythonProject, policy: Option<&Policy>) -> Result<Shipment, PythonError> {
    let root = python.project.root_directory();
    let environment = python.usable_environment()?;
    let distributions = installed::distributions(&environment);
    let code = code::outside_project(python, &environment, &distributions, policy);
    let is_code = |path: &PathBuf| code.iter().any(|folder| path.starts_with(folder));

    let mut apart = environment.site_directories.clone();
    apart.extend(environment.stdlib.iter().cloned().chain(machine::time_zones()).chain(machine::mime_types()));
    apart.retain(is_code);
    let beside = code.iter().filter(|path| !apart.contains(path)).cloned().collect();

    let mut skipped = Vec::new();
    if let Some(stdlib) = &environment.stdlib {
        let is_unused = |path: &PathBuf| UNUSED_IN_STDLIB.iter().any(|name| name_of(path).starts_with(name));
        skipped.extend(children(stdlib).into_iter().filter(|path| path.is_dir() && is_unused(path)));
    }
    // An editable install names its source by an absolute path. That folder goes on `sys.path` in its place.
    let is_absolute_link = |file: &PathBuf| {
        name_of(file).starts_with("__editable__") || linked_by(file).iter().any(|line| Path::new(line).is_absolute())
    };
    skipped.extend(environment.site_directories.iter().flat_map(|site| children(site)).filter(is_absolute_link));
    let mut python_path = python.python_path();
    python_path.extend(code::linked_folders(&environment, &distributions));
    python_path.retain(|folder| !apart.contains(folder) && (folder.starts_with(root) || is_code(folder)));

    let mut settings = python.settings(&environment, &distributions);
    settings.retain(|name, _| !OF_THIS_MACHINE.contains(&name.as_str()));
    settings.insert("executable".into(), "python3".into());
    settings.insert("python-path".into(), list(&python_path));
    if !environment.stdlib.as_ref().is_some_and(is_code) {
        settings.remove("stdlib");
    }
    Ok(Shipment { source_root: python.source_root(), beside, apart, skipped, settings })
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
