//! The dep-info files in which rustc and cargo list the files that they read, and the paths that build scripts watch.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::output::{ScriptRun, Unit};

pub(super) struct DepInfo {
    /// A relative path starts at the root of the workspace.
    pub(super) files: Vec<PathBuf>,
    /// Whether the crate embeds its package's path, through a `CARGO_MANIFEST_*` variable. Cargo does not count that
    /// path as an input.
    pub(super) embeds_package_path: bool,
}

impl DepInfo {
    /// The files that rustc read for a crate that is a dependency.
    pub(super) fn of(unit: &Unit) -> Option<Self> {
        let artifact = unit.filenames.first()?;
        if unit.is_build_script {
            let mut siblings = fs::read_dir(artifact.parent()?).ok()?.flatten().map(|entry| entry.path());
            let dep_info = siblings.find(|file| file.extension().is_some_and(|extension| extension == "d"))?;
            return Self::read(&dep_info);
        }
        let name = artifact.file_stem()?.to_str()?;
        let is_component = artifact.extension()? == "wasm";
        let name = if is_component { name } else { name.strip_prefix("lib")? };
        Self::read(&artifact.with_file_name(format!("{name}.d")))
    }

    /// Cargo's own dep-info file, which covers every local package of the build.
    pub(super) fn of_component(component: &Path) -> Option<Self> {
        Self::read(&component.with_extension("d"))
    }

    /// The files are the prerequisites of a Makefile's first rule.
    fn read(path: &Path) -> Option<Self> {
        let text = fs::read_to_string(path).ok()?;
        let (_, prerequisites) = text.lines().next()?.split_once(": ")?;
        // No path holds a NUL, so a NUL can stand for an escaped space.
        let listed = prerequisites.replace("\\ ", "\0");
        let files = listed.split(' ').map(|file| file.replace('\0', " ").into()).collect();
        Some(Self { files, embeds_package_path: text.contains("\n# env-dep:CARGO_MANIFEST_") })
    }
}

/// The paths in a build script's `rerun-if-changed` lines. A relative path starts at the script's package.
pub(super) fn watched_by(script: &ScriptRun) -> Option<Vec<PathBuf>> {
    let printed = fs::read(script.output_file()).ok()?;
    let printed = String::from_utf8_lossy(&printed);
    let directives = printed.lines().filter_map(|line| line.split_once(":rerun-if-changed="));
    Some(directives.map(|(_, path)| path.trim().into()).collect())
}

pub(super) fn is_within(file: &Path, folder: &Path) -> bool {
    file.strip_prefix(folder).is_ok_and(stays_inside)
}

/// Whether the path is relative and has no `..`.
pub(super) fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
