//! Adding generated crates to a project, together with those that they refer to.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use wardian_proto::{GeneratePackageRequest, LinkRequest, PackageDependency};
use wardian_rust_cargo::{CargoProject, KEPT_SCHEMA, LinkedCrate};

use super::generate::{generate, siblings};
use super::{CORE_SDK, SchemaLoader, schemas};

/// Where a project keeps the schemas of packages that no plugin describes.
pub const SCHEMAS: &str = "schemas";

/// What to tell the user.
#[derive(Default)]
pub struct LinkOutcome {
    pub instructions: String,
    pub warnings: Vec<String>,
}

pub fn link(project: CargoProject, request: &LinkRequest, loader: &dyn SchemaLoader) -> Result<LinkOutcome, String> {
    let mut outcome = LinkOutcome::default();
    if !project.has_source() {
        outcome.instructions = "This project runs a built component, so it has no Cargo.toml to add a crate to.".into();
        return Ok(outcome);
    }
    let is_core =
        |package: &Option<PackageDependency>| package.as_ref().is_some_and(|package| package.name == CORE_SDK);
    let mut packages = Vec::from_iter(&request.packages);
    // The other crates are pointed at the SDK, so it comes first. The CLI's own order changes from run to run.
    packages.sort_by_key(|entry| (!is_core(&entry.package), &entry.path));

    let mut instructions = Vec::new();
    for entry in packages {
        let directory = project.root().join(&entry.path);
        outcome.warnings.extend(add_siblings(project, &directory, loader)?);
        let linked = project.link(&directory).map_err(|error| error.to_string())?;
        if !is_core(&entry.package) {
            instructions.push(describe(&linked, &directory));
        }
    }
    outcome.instructions = instructions.join("\n");
    Ok(outcome)
}

/// What [`restore`] wrote.
#[derive(Default)]
pub struct Restored {
    pub directories: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// Generates each absent crate whose schema the project keeps.
///
/// The CLI does not record a package that was added from a file, so it cannot restore such a package itself.
pub fn restore(project: CargoProject, loader: &dyn SchemaLoader) -> Result<Restored, String> {
    let mut restored = Restored::default();
    for directory in project.absent_crates() {
        let mut name = directory.file_name().unwrap_or_default().to_owned();
        name.push(".json");
        let file = project.root().join(SCHEMAS).join(name);
        if !file.exists() {
            continue;
        }
        let schema = fs::read_to_string(&file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        let warnings =
            write(project, &directory, schema, loader).map_err(|problem| format!("{}: {problem}", file.display()))?;
        restored.warnings.extend(warnings);
        restored.directories.push(directory);
    }
    Ok(restored)
}

/// Generates the absent crates that the crate in `directory` refers to, directly or not. Returns the warnings.
pub fn add_siblings(project: CargoProject, directory: &Path, loader: &dyn SchemaLoader) -> Result<Vec<String>, String> {
    let mut pending = vec![directory.to_owned()];
    let mut seen = BTreeSet::new();
    let mut warnings = Vec::new();
    while let Some(dependent) = pending.pop() {
        for (folder, source) in siblings(&dependent)? {
            let sibling = dependent.with_file_name(&folder);
            if !seen.insert(sibling.clone()) {
                continue;
            }
            if !sibling.join("Cargo.toml").exists() {
                let written =
                    schemas::load(loader, &source).and_then(|schema| write(project, &sibling, schema, loader));
                let in_context = |reason| format!("{} needs the package `{folder}`: {reason}", dependent.display());
                warnings.extend(written.map_err(in_context)?);
            }
            pending.push(sibling);
        }
    }
    Ok(warnings)
}

fn write(
    project: CargoProject,
    directory: &Path,
    schema: String,
    loader: &dyn SchemaLoader,
) -> Result<Vec<String>, String> {
    let path = directory.to_str().ok_or_else(|| format!("{} is not valid Unicode", directory.display()))?;
    let request =
        GeneratePackageRequest { directory: path.to_owned(), schema, local: true, ..GeneratePackageRequest::default() };
    let warnings = generate(request, loader)?;
    project.share_sdk(directory).map_err(|error| error.to_string())?;
    Ok(warnings)
}

fn describe(LinkedCrate { key, was_present }: &LinkedCrate, directory: &Path) -> String {
    let opening =
        if *was_present { format!("Cargo.toml has `{key}` already") } else { format!("Added `{key}` to Cargo.toml") };
    // No glob import is suggested, since it could shadow a name in Rust's prelude, as `random`'s `String` does.
    let name = key.replace('-', "_");
    let mut text = format!("{opening}. Its items are in `{name}::`, and `cargo doc -p {key} --open` lists them.\n");
    if directory.join(KEPT_SCHEMA).exists() {
        text += "\nIt is large, so each build writes the code of only those items that the program names. Commit its \
                 folder, and a fresh clone builds without the provider.\n";
    }
    text
}
