//! The files that decide what cargo builds.
//!
//! Each function returns `None` if it cannot name all of its files. The build then has no fingerprint, and cargo always
//! runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml_edit::DocumentMut;

use super::dep_info::{DepInfo, is_within, stays_inside, watched_by};
use super::output::BuildArtifacts;
use crate::manifest::{MANIFEST, Package};
use crate::toolchain;
use crate::users::{KEPT_SCHEMA, is_written_on_demand};

const CONFIG_NAMES: [&str; 2] = ["config.toml", "config"];

/// A file that does not exist is listed if creating it could change the build.
pub(super) fn of(package: &Package, artifacts: &BuildArtifacts) -> Option<BTreeSet<PathBuf>> {
    let mut files = sources(artifacts)?;
    for unit in artifacts.units.iter().filter(|unit| unit.is_local()) {
        // Any of these could be the workspace that the package inherits from.
        files.extend(unit.folder().ancestors().map(|folder| folder.join(MANIFEST)));
        files.insert(unit.folder().join("build.rs"));
    }
    let lock = package.workspace_root().join("Cargo.lock");
    // An edit to an unused `[patch]` crate, whose files are not listed here, can bring that crate into the build.
    if fs::read_to_string(&lock).ok()?.contains("[[patch.unused]]") {
        return None;
    }
    files.extend([lock, package.workspace().path()]);
    files.extend(configuration(&package.manifest.directory)?);
    files.extend(tools(&package.manifest.directory)?);
    Some(files)
}

/// Every file that rustc read, except those of downloaded packages. Cargo too assumes that those never change.
fn sources(artifacts: &BuildArtifacts) -> Option<BTreeSet<PathBuf>> {
    // Cargo's own dep-info file covers every local package.
    let component = artifacts.component.as_ref()?;
    let mut files = BTreeSet::from_iter(DepInfo::of_component(component)?.files);
    for unit in &artifacts.units {
        if !unit.is_local() {
            let read = DepInfo::of(unit)?.files;
            files.extend(read.into_iter().filter(|file| !is_within(file, unit.folder())));
        } else if is_written_on_demand(unit.folder()) {
            files.insert(unit.folder().join(KEPT_SCHEMA));
        } else if unit.is_build_script {
            // A local build script may ask to be run again for any file, for any folder, or every time.
            return None;
        }
    }
    for script in &artifacts.scripts {
        if !watched_by(script)?.iter().all(|path| stays_inside(path)) {
            return None;
        }
    }
    if !files.iter().all(|file| file.is_absolute() && file.is_file()) {
        return None;
    }
    Some(files)
}

/// Cargo's configuration files, unless one of them names more files or programs.
fn configuration(directory: &Path) -> Option<Vec<PathBuf>> {
    let cargo_home = home("CARGO_HOME", ".cargo")?;
    let mut files = Vec::new();
    for folder in directory.ancestors().map(|folder| folder.join(".cargo")).chain([cargo_home]) {
        files.extend(CONFIG_NAMES.map(|name| directory.join(&folder).join(name)));
    }
    for file in files.iter().filter(|file| file.exists()) {
        let config: DocumentMut = fs::read_to_string(file).ok()?.parse().ok()?;
        if config.contains_key("include") || config.get("build").is_some_and(|build| build.get("rustc").is_some()) {
            return None;
        }
    }
    Some(files)
}

/// Every cargo and rustc that could be run, and the files that decide which of them rustup chooses.
fn tools(directory: &Path) -> Option<Vec<PathBuf>> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut files = Vec::new();
    for tool in ["cargo", "rustc"].map(toolchain::executable) {
        for folder in env::split_paths(&path).chain([PathBuf::new()]) {
            files.push(directory.join(folder).join(&tool));
        }
    }
    for folder in directory.ancestors() {
        files.extend([folder.join("rust-toolchain.toml"), folder.join("rust-toolchain")]);
    }
    let rustup = directory.join(home("RUSTUP_HOME", ".rustup")?);
    if let Ok(installed) = fs::read_dir(rustup.join("toolchains")) {
        files.extend(installed.flatten().map(|toolchain| toolchain.path().join("bin/rustc")));
    }
    files.push(rustup.join("settings.toml"));
    Some(files)
}

fn home(variable: &str, default: &str) -> Option<PathBuf> {
    match env::var_os(variable) {
        Some(chosen) if !chosen.is_empty() => Some(chosen.into()),
        _ => Some(env::home_dir()?.join(default)),
    }
}
