//! Providers and policy packs that are components. They run on the real CLI, except where only the SDK is tested.

mod components;
mod inputs;
mod policies;
mod question;
mod subjects;

use std::fs;

use serde_json::{Value as Json, json};
use wardian_harness::{Cli, Tools, program};

const PROGRAMS: &str = "tests/programs";

/// A stack of the program `customer`.
fn customer(case: &str) -> Cli {
    let mut cli = Cli::for_component("customer", &program(format!("{PROGRAMS}/customer")));
    cli.config("case", case);
    cli
}

/// Records a provider's folder in the project, as `pulumi package add` does.
fn add_package(cli: &Cli, name: &str, folder: &str) {
    let path = cli.folder().join("Pulumi.yaml");
    let mut project: Json = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    project["packages"][name] = json!(Tools::checkout().join(folder));
    fs::write(path, project.to_string()).unwrap();
}
