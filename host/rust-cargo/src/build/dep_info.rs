//! The lists that rustc, cargo and build scripts leave of what they read.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::transcript::{Script, Unit};

pub(super) struct DepInfo {
    /// A relative one starts at the root of the workspace.
    pub(super) files: Vec<PathBuf>,
    /// Whether the crate has its own folder's path in it, which cargo does not count as an input.
    pub(super) knows_its_folder: bool,
}

impl DepInfo {
    /// What rustc read for a crate that another depends on.
    pub(super) fn of(unit: &Unit) -> Option<Self> {
        let product = unit.filenames.first()?;
        if unit.is_build_script {
            let mut beside = fs::read_dir(product.parent()?).ok()?.flatten().map(|entry| entry.path());
            return Self::read(&beside.find(|file| file.extension().is_some_and(|it| it == "d"))?);
        }
        let name = product.file_stem()?.to_str()?;
        let is_component = product.extension()? == "wasm";
        let name = if is_component { name } else { name.strip_prefix("lib")? };
        Self::read(&product.with_file_name(format!("{name}.d")))
    }

    /// Cargo's own list, which covers every local package of the build.
    pub(super) fn of_component(component: &Path) -> Option<Self> {
        Self::read(&component.with_extension("d"))
    }

    /// The files are the prerequisites of a Makefile's first rule.
    fn read(path: &Path) -> Option<Self> {
        let text = fs::read_to_string(path).ok()?;
        // No path holds a NUL, so one can stand for an escaped space.
        let listed = text.lines().next()?.split_once(": ")?.1.replace("\\ ", "\0");
        let files = listed.split(' ').map(|file| file.replace('\0', " ").into()).collect();
        Some(Self { files, knows_its_folder: text.contains("\n# env-dep:CARGO_MANIFEST_") })
    }
}

/// The files and folders for which a build script has asked to be run again, from its package's folder.
pub(super) fn watched_by(script: &Script) -> Option<Vec<PathBuf>> {
    let printed = fs::read(script.transcript()).ok()?;
    let printed = String::from_utf8_lossy(&printed);
    Some(printed.lines().filter_map(|line| Some(line.split_once(":rerun-if-changed=")?.1.trim().into())).collect())
}

pub(super) fn is_within(file: &Path, folder: &Path) -> bool {
    file.strip_prefix(folder).is_ok_and(goes_down)
}

pub(super) fn goes_down(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
