//! What a release is: its archives, and its promises to earlier ones.

mod default_build;
mod earlier;
mod freeze;
mod install;
mod systemd;

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use wardian_harness::{Cli, Finished, Running, Tools};

/// The secret of every stack here.
const PASSWORD: &str = "hunter2";

/// So that what a service has stored never expires in a later test.
const RETENTION: &str = "100years";

/// The interpreted languages. Each names a template of `wardian new`, and a project's folder here.
const INTERPRETED: [&str; 2] = ["typescript", "python"];

fn here() -> PathBuf {
    Tools::checkout().join("tests/release")
}

#[track_caller]
fn succeed(command: &mut Command) -> Finished {
    Running::start(command).finish().assert_ok()
}

/// Copies all that is in one folder into another.
fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    succeed(Command::new("cp").arg("-R").arg(from.join(".")).arg(to));
}

/// Gives a project the tests' packages, in place of an install.
fn link_packages(language: &str, project: &Path) {
    let (set, name) =
        if language == "python" { ("python-packages", "venv") } else { ("node-packages", "node_modules") };
    symlink(Tools::cache().join(set).join("current").join(name), project.join(name)).unwrap();
}

/// A stack for a copy of the interpreted project in `parent`. The copy is in the scratch folder of `outside`.
fn interpreted_stack(parent: &Path, language: &str, outside: &Cli) -> Cli {
    let project = outside.scratch(language);
    copy(&parent.join(language), &project);
    link_packages(language, &project);
    Cli::for_project(project)
}

/// Runs a command of the service's client.
#[track_caller]
fn remotely(url: &str, token: &str, arguments: &[&str]) -> Finished {
    let outside = Cli::for_runtime("outside", "wasm".into());
    succeed(outside.command(Tools::wardian()).args(arguments).envs([("WARDIAN_SERVER", url), ("WARDIAN_TOKEN", token)]))
}
