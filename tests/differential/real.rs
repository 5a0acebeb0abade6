//! Deploys a program with the real CLI.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value as Json, json};
use wardian_harness::{Cli, Tools, program};

use crate::declaration::Declaration;
use crate::generate::PACKAGES;
use crate::{Go, Outcome, describe};

pub fn our_stack() -> Cli {
    prepare(Cli::for_component("project", &program("tests/programs/generated")))
}

pub fn their_stack(go: &Go) -> Cli {
    prepare(Cli::for_runtime("project", json!({"name": "client", "options": {"address": go.address}})))
}

/// The test provider serves the second package too.
fn prepare(mut cli: Cli) -> Cli {
    let folder = cli.scratch(&format!("home/plugins/resource-{}-v1.0.0", PACKAGES[1]));
    fs::create_dir_all(&folder).unwrap();
    symlink(Tools::pinned("pulumi-resource-test"), folder.join(format!("pulumi-resource-{}", PACKAGES[1]))).unwrap();
    cli.env("PULUMI_SKIP_CHECKPOINTS", "true");
    cli
}

pub fn deploy(cli: &mut Cli, program: &[Declaration]) -> Outcome {
    let update = cli.config("program", json!(program).to_string()).up();
    update.assert_ok();
    let checkpoint: Json = serde_json::from_str(&cli.checkpoint()).unwrap();
    let stored = checkpoint["checkpoint"]["latest"]["resources"].as_array().unwrap();
    let described = cli.resources().into_iter().map(|resource| {
        let deleted_with = &stored.iter().find(|it| it["urn"] == resource.urn).unwrap()["deletedWith"];
        describe(&resource, deleted_with.as_str().unwrap_or_default(), &update)
    });
    described.collect()
}
