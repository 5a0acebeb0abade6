//! The files that decide what cargo builds. Where they cannot all be named there is no list, and cargo always runs.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use toml_edit::DocumentMut;

use super::transcript::{Artifact, Unit};
use crate::manifest::{MANIFEST, Package};
use crate::toolchain;

const CONFIG_NAMES: [&str; 2] = ["config.toml", "config"];

/// A file that does not exist is listed if its appearing would matter.
pub(super) fn of(package: &Package, artifact: &Artifact) -> Option<BTreeSet<PathBuf>> {
    let mut files = sources(artifact)?;
    for unit in artifact.units.iter().filter(|unit| unit.is_local()) {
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
fn sources(artifact: &Artifact) -> Option<BTreeSet<PathBuf>> {
    // Cargo's own list covers every local package.
    let mut files = BTreeSet::from_iter(dependency_list(&artifact.path.with_extension("d"))?);
    for unit in &artifact.units {
        match (unit.is_local(), unit.is_build_script()) {
            // It may ask to be run again for any file, any folder, or every time.
            (true, true) => return None,
            (true, false) => {}
            (false, _) => {
                let read = dependency_list(&list_of(unit)?)?;
                files.extend(read.into_iter().filter(|file| !is_within(file, unit.folder())));
            }
        }
    }
    for out_dir in &artifact.script_outputs {
        let printed = fs::read_to_string(out_dir.with_file_name("output")).ok()?;
        let mut watched = printed.lines().filter_map(|line| line.split_once(":rerun-if-changed="));
        if !watched.all(|(_, path)| goes_down(Path::new(path))) {
            return None;
        }
    }
    files.iter().all(|file| file.is_absolute() && file.is_file()).then_some(files)
}

/// Where rustc listed what it read for a downloaded crate.
fn list_of(unit: &Unit) -> Option<PathBuf> {
    let product = unit.filenames.first()?;
    if unit.is_build_script() {
        let mut beside = fs::read_dir(product.parent()?).ok()?.flatten().map(|entry| entry.path());
        return beside.find(|file| file.extension().is_some_and(|it| it == "d"));
    }
    Some(product.with_file_name(format!("{}.d", product.file_stem()?.to_str()?.strip_prefix("lib")?)))
}

/// The prerequisites of a Makefile's first rule.
fn dependency_list(path: &Path) -> Option<Vec<PathBuf>> {
    let text = fs::read_to_string(path).ok()?;
    // No path holds a NUL, so one can stand for an escaped space.
    let listed = text.lines().next()?.split_once(": ")?.1.replace("\\ ", "\0");
    Some(listed.split(' ').map(|file| file.replace('\0', " ").into()).collect())
}

fn is_within(file: &Path, folder: &Path) -> bool {
    file.strip_prefix(folder).is_ok_and(goes_down)
}

fn goes_down(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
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
