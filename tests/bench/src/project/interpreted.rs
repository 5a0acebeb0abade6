//! The projects in TypeScript and in Python. Each has its own copy of its packages, as a user's has.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Project, Twins};
use crate::lab::Lab;
use crate::meter;

/// The tests' sets of packages have these too, and the programs here do not use them.
const OTHER_PROVIDERS: [&str; 9] =
    ["awsx", "azure?native", "command", "docker", "docker?build", "gcp", "kubernetes", "random", "tls"];

pub fn typescript(lab: &Lab) -> Result<Twins<'_>> {
    twins(lab, "nodejs", "index.ts", |folder| {
        fs::copy(lab.twin("typescript/index.ts"), folder.join("index.ts"))?;
        let dependencies = json!({"@pulumi/aws": "*", "@pulumi/pulumi": "*", "typescript": "*"});
        fs::write(folder.join("package.json"), json!({"main": "index.ts", "dependencies": dependencies}).to_string())?;
        let unused = OTHER_PROVIDERS.map(|name| format!("@pulumi/{name}"));
        copy_packages(lab, "node-packages/current/node_modules", &unused, folder)
    })
}

pub fn python(lab: &Lab) -> Result<Twins<'_>> {
    twins(lab, "python", "__main__.py", |folder| {
        fs::copy(lab.twin("python/service.py"), folder.join("__main__.py"))?;
        let modules = OTHER_PROVIDERS.map(|name| format!("site-packages/pulumi_{name}"));
        let records = OTHER_PROVIDERS.map(|name| format!("site-packages/pulumi_{name}-*"));
        let unused = [&modules[..], &records[..], &["__pycache__".into()]].concat();
        copy_packages(lab, "python-packages/current/venv", &unused, folder)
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

/// Copies a folder of the cache into `project`, without the paths that end in one of the patterns.
fn copy_packages(lab: &Lab, folder: &str, unused: &[String], project: &Path) -> Result<()> {
    let source = lab.cache.join(folder).canonicalize()?;
    let script = r#"tar -C "${0%/*}" -c "$@" "${0##*/}" | tar -x"#;
    let mut copy = lab.command("bash", project)?;
    copy.args(["-o", "pipefail", "-c", script]).arg(source);
    meter::run(copy.args(unused.iter().map(|pattern| format!("--exclude={pattern}"))))?;
    Ok(())
}
