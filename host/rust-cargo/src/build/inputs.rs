//! The files that decide what cargo builds. Where they cannot all be named there is no list, and cargo always runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml_edit::DocumentMut;

use super::dep_info::{DepInfo, goes_down, is_within, watched_by};
use super::transcript::Products;
use crate::manifest::{MANIFEST, Package};
use crate::toolchain;

const CONFIG_NAMES: [&str; 2] = ["config.toml", "config"];

/// A file that does not exist is listed if its appearing would matter.
pub(super) fn of(package: &Package, products: &Products) -> Option<BTreeSet<PathBuf>> {
    let mut files = sources(products)?;
    for unit in products.units.iter().filter(|unit| unit.is_local()) {
        // Any of these could be the workspace that the package inherits from.
        files.extend(unit.folder().ancestors().map(|folder| folder.join(MANIFEST)));
        files.insert(unit.folder().join("build.rs"));
    }
    let lock = package.workspace_root().join("Cargo.lock");
    // An edit to a patch that is in no build yet can bring it into this one.
    if fs::read_to_string(&lock).ok()?.contains("[[patch.unused]]") {
        return None;
    }
    files.extend([lock, package.workspace().path()]);
    files.extend(configuration(&package.manifest.directory)?);
    files.extend(tools(&package.manifest.directory)?);
    Some(files)
}

/// All that rustc read, but for the files of downloaded packages, which cargo too takes never to change.
fn sources(products: &Products) -> Option<BTreeSet<PathBuf>> {
    // Cargo's own list covers every local package.
    let mut files = BTreeSet::from_iter(DepInfo::of_component(products.component.as_ref()?)?.files);
    for unit in &products.units {
        match (unit.is_local(), unit.is_build_script) {
            // It may ask to be run again for any file, any folder, or every time.
            (true, true) => return None,
            (true, false) => {}
            (false, _) => {
                let read = DepInfo::of(unit)?.files;
                files.extend(read.into_iter().filter(|file| !is_within(file, unit.folder())));
            }
        }
    }
    for script in &products.scripts {
        if !watched_by(script)?.iter().all(|path| goes_down(path)) {
            return None;
        }
    }
    files.iter().all(|file| file.is_absolute() && file.is_file()).then_some(files)
}

/// Cargo's configuration files, unless one of them names more files or programs.
fn configuration(directory: &Path) -> Option<Vec<PathBuf>> {
    let folders = directory.ancestors().map(|folder| folder.join(".cargo")).chain([home("CARGO_HOME", ".cargo")?]);
    let files = Vec::from_iter(folders.flat_map(|folder| CONFIG_NAMES.map(|name| directory.join(&folder).join(name))));
    for file in files.iter().filter(|file| file.exists()) {
        let config: DocumentMut = fs::read_to_string(file).ok()?.parse().ok()?;
        if config.contains_key("include") || config.get("build").is_some_and(|build| build.get("rustc").is_some()) {
            return None;
        }
    }
    Some(files)
}

/// Every cargo and rustc that could be run, and what rustup chooses among them by.
fn tools(directory: &Path) -> Option<Vec<PathBuf>> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut files = Vec::new();
    for tool in ["cargo", "rustc"].map(toolchain::executable) {
        files.extend(env::split_paths(&path).chain([PathBuf::new()]).map(|it| directory.join(it).join(&tool)));
    }
    let choices = ["rust-toolchain.toml", "rust-toolchain"];
    files.extend(directory.ancestors().flat_map(|folder| choices.map(|name| folder.join(name))));
    let rustup = directory.join(home("RUSTUP_HOME", ".rustup")?);
    let installed = fs::read_dir(rustup.join("toolchains")).into_iter().flatten().flatten();
    files.extend(installed.map(|toolchain| toolchain.path().join("bin/rustc")));
    files.push(rustup.join("settings.toml"));
    Some(files)
}

fn home(variable: &str, default: &str) -> Option<PathBuf> {
    let chosen = env::var_os(variable).filter(|value| !value.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(default)))
}
