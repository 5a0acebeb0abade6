//! The projects in TypeScript and in Python. Each has its own copy of its packages, as a user's has.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::{Project, Twins};
use crate::lab::Lab;
use crate::meter;

/// The tests' environment has these too, and the program here does not use them.
const OTHER_PROVIDERS: [&str; 9] =
    ["awsx", "azure_native", "command", "docker", "docker_build", "gcp", "kubernetes", "random", "tls"];

pub fn typescript(lab: &Lab) -> Result<Twins<'_>> {
    twins(lab, "nodejs", "index.ts", |folder| {
        fs::copy(lab.twin("typescript/index.ts"), folder.join("index.ts"))?;
        let dependencies = json!({"@pulumi/aws": "*", "@pulumi/pulumi": "*", "typescript": "*"});
        fs::write(folder.join("package.json"), json!({"main": "index.ts", "dependencies": dependencies}).to_string())?;
        copy_node_packages(lab, folder)
    })
}

pub fn python(lab: &Lab) -> Result<Twins<'_>> {
    twins(lab, "python", "__main__.py", |folder| {
        fs::copy(lab.twin("python/service.py"), folder.join("__main__.py"))?;
        let mut members = vec!["--exclude=__pycache__".to_owned()];
        members.extend(OTHER_PROVIDERS.map(|name| format!("--exclude=site-packages/pulumi_{name}")));
        members.extend(OTHER_PROVIDERS.map(|name| format!("--exclude=site-packages/pulumi_{name}-*")));
        members.push("venv".into());
        copy(lab, &lab.cache.join("python-packages/current"), members, folder)
    })
}

fn twins<'a>(lab: &'a Lab, language: &str, file: &str, fill: impl Fn(&Path) -> Result<()>) -> Result<Twins<'a>> {
    let make = |runtime: &str| {
        let name = format!("{language}-on-{runtime}");
        let folder = lab.scratch(&name);
        fs::create_dir(&folder)?;
        fs::write(folder.join("Pulumi.yaml"), format!("name: {name}\nruntime: {runtime}\n"))?;
        fill(&folder)?;
        Project::open(lab, &name, file)
    };
    let twins = Twins { wardian: make("wasm")?, native: make(language)? };
    twins.wardian.install_providers()?;
    Ok(twins)
}

/// Copies those of the tests' packages that the project depends on, directly or not.
fn copy_node_packages(lab: &Lab, folder: &Path) -> Result<()> {
    let set = lab.cache.join("node-packages/current");
    let link = folder.join("node_modules");
    symlink(set.join("node_modules"), &link)?;
    let project = wardian_languages::find_project(folder)?;
    let toolchain = wardian_languages::language_of(&project)?.toolchain().context("Node.js has no toolchain")?;
    let dependencies = toolchain.dependencies(&project, true)?;
    fs::remove_file(link)?;
    let mut members = BTreeSet::from_iter(dependencies.iter().map(|it| format!("node_modules/{}", it.name)));
    // Some are only inside another package.
    members.retain(|member| set.join(member).exists());
    copy(lab, &set, members, folder)
}

/// Copies from one folder to another what these arguments of tar name.
fn copy(lab: &Lab, from: &Path, members: impl IntoIterator<Item = String>, to: &Path) -> Result<()> {
    let mut shell = lab.command("bash", to)?;
    shell.args(["-o", "pipefail", "-c", r#"tar -C "$0" -c "$@" | tar -x"#]).arg(from);
    meter::run(shell.args(members))?;
    Ok(())
}
