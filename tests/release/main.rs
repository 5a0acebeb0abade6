//! What a release is: its archives, and its promises to earlier ones.

mod default_build;
mod earlier;
mod freeze;
mod install;

use std::path::{Path, PathBuf};
use std::process::Command;

use wardian_harness::{Finished, Running, Tools};

/// The secret of every stack here.
const PASSWORD: &str = "hunter2";

/// So that what a service has stored never expires in a later test.
const RETENTION: &str = "100years";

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
