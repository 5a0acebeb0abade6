//! TypeScript and JavaScript programs in the sandbox, with real Node.js as the control.

mod builtins;
mod commands;
mod comparison;
mod differential;
mod faults;
mod modules;
mod moving;
mod package_managers;
mod replaying;
mod scale;
mod secrets;
mod stalls;
mod unknowns;

use std::path::PathBuf;

use wardian_control::{Packages, Project};
use wardian_harness::Tools;

/// A path in this suite's folder.
fn in_suite(path: &str) -> PathBuf {
    Tools::checkout().join("tests/nodejs").join(path)
}

/// A project whose `index.ts` is a file in `stacks`, beside the SDK of the provider `test`.
fn stack_program(file: &str, packages: Packages) -> Project {
    let read = |file| std::fs::read_to_string(in_suite("stacks").join(file)).unwrap();
    let case = wardian_control::Case { packages, ..Default::default() };
    Project::new(case, &[("index.ts", &read(file)), ("test.ts", &read("test.ts"))])
}
