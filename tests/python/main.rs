//! Python programs in the sandbox, with real CPython as the control.

mod commands;
mod differential;
mod environments;
mod faults;
mod moving;
mod replaying;
mod scale;
mod secrets;
mod stalls;
mod unknowns;

use std::fs;
use std::path::PathBuf;

use wardian_control::{Case, Packages, Project};
use wardian_harness::Tools;

/// A path in this suite's folder.
fn in_suite(path: &str) -> PathBuf {
    Tools::checkout().join("tests/python").join(path)
}

/// A project whose `__main__.py` is a file in `stacks`, beside the SDK of the provider `test`.
fn stack_program(file: &str, packages: Packages) -> Project {
    let project = Project::from_script(&in_suite("stacks").join(file), |case: &mut Case| case.packages = packages);
    project.write("provider.py", &fs::read_to_string(in_suite("stacks/provider.py")).unwrap());
    project
}
