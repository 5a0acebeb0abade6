//! Checks that the artifacts which cargo calls fresh were built from the sources as they are now.
//!
//! Cargo goes by files' modification times, and in a shared target directory it confuses two packages that have the
//! same name and relative path. So it may return an old program or another project's program, and deploying that would
//! delete resources. Wardian keeps a digest file for each artifact, with a hash of the sources that the artifact was
//! built from. An artifact whose digest file is missing or does not match is rebuilt.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use walkdir::{DirEntry, WalkDir};

use super::dep_info::{DepInfo, is_within, watched_by};
use super::output::{BuildArtifacts, ScriptRun, Unit};
use super::target::TargetDirectory;
use crate::files;
use crate::manifest::MANIFEST;

/// The check of one run of cargo.
pub(super) struct FreshnessCheck<'a> {
    pub(super) target: &'a TargetDirectory,
    pub(super) workspace_root: &'a Path,
    pub(super) started: SystemTime,
}

/// What must be removed, so that cargo builds it again.
#[derive(Default)]
pub(super) struct StaleArtifacts<'a> {
    /// The files of libraries. `cargo clean` would also remove other projects' builds of packages with the same names.
    pub(super) libraries: Vec<&'a Path>,
    /// The ids of packages whose artifacts cargo keeps in more than one place.
    pub(super) packages: BTreeSet<&'a str>,
}

/// What one artifact was made from.
#[derive(Default)]
struct ArtifactInputs {
    /// Each file's name as the dep-info file or the build script gives it, and its resolved path.
    files: BTreeSet<(PathBuf, PathBuf)>,
    /// The package's folder, if the same text in another folder could give another artifact.
    folder: Option<PathBuf>,
}

impl FreshnessCheck<'_> {
    /// Writes the digest files of the artifacts that this run built, and returns the artifacts that it wrongly reused.
    pub(super) fn stale<'p>(&self, artifacts: &'p BuildArtifacts) -> StaleArtifacts<'p> {
        let mut stale = StaleArtifacts::default();
        for unit in &artifacts.units {
            let Some(artifact) = unit.filenames.first() else { continue };
            if self.record_or_validate(artifact, !unit.fresh, self.inputs_of_crate(unit, artifacts)) {
                continue;
            }
            if artifact.parent().is_some_and(|folder| folder.ends_with("deps")) {
                stale.libraries.extend(unit.filenames.iter().map(PathBuf::as_path));
            } else {
                stale.packages.insert(&unit.package_id);
            }
        }
        for script in &artifacts.scripts {
            let Some(unit) = artifacts.units.iter().find(|unit| unit.package_id == script.package_id) else { continue };
            let output_file = script.output_file();
            let modified = output_file.metadata().and_then(|metadata| metadata.modified());
            let has_run = modified.is_ok_and(|time| time >= self.started);
            if !self.record_or_validate(&output_file, has_run, self.inputs_of_script(script, unit)) {
                stale.packages.insert(&script.package_id);
            }
        }
        stale
    }

    /// Records the inputs of an artifact that `is_new`, and validates those of a reused artifact. Returns `false` if
    /// the artifact is stale. `inputs` is `None` if they are unknown.
    fn record_or_validate(&self, artifact: &Path, is_new: bool, inputs: Option<ArtifactInputs>) -> bool {
        if inputs.as_ref().is_some_and(|inputs| inputs.files.is_empty() && inputs.folder.is_none()) {
            return true;
        }
        let digest_file = self.target.digest_file(artifact);
        if !is_new {
            let Ok(recorded) = fs::read_to_string(digest_file) else { return false };
            return inputs.and_then(|inputs| inputs.digest_line(artifact)) == Some(recorded);
        }
        // If a file was edited during the build, the artifact may hold either version of it. The artifact then gets no
        // digest file, so that it is rebuilt next time.
        if let Some(inputs) = inputs
            && let Some(line) = inputs.digest_line(artifact)
            && !inputs.changed_since(self.started)
        {
            _ = files::replace(&digest_file, line.as_bytes());
        } else {
            _ = fs::remove_file(digest_file);
        }
        true
    }

    fn inputs_of_crate(&self, unit: &Unit, artifacts: &BuildArtifacts) -> Option<ArtifactInputs> {
        let dep_info = match &artifacts.component {
            Some(component) if unit.filenames.contains(component) => DepInfo::of_component(component)?,
            _ => DepInfo::of(unit)?,
        };
        let folder =
            if dep_info.embeds_package_path && unit.is_local() { Some(unit.folder().to_owned()) } else { None };
        Some(ArtifactInputs { files: self.expand(unit, self.workspace_root, dep_info.files), folder })
    }

    fn inputs_of_script(&self, script: &ScriptRun, unit: &Unit) -> Option<ArtifactInputs> {
        let mut watched = watched_by(script)?;
        // If a script names no path, cargo watches its whole package.
        if watched.is_empty() {
            watched.push(PathBuf::from("."));
        }
        let folder = if unit.is_local() { Some(unit.folder().to_owned()) } else { None };
        Some(ArtifactInputs { files: self.expand(unit, unit.folder(), watched), folder })
    }

    /// The files at and below these paths, except build outputs and the files of a downloaded package. A downloaded
    /// package never changes.
    fn expand(&self, unit: &Unit, base: &Path, listed: Vec<PathBuf>) -> BTreeSet<(PathBuf, PathBuf)> {
        let mut files = BTreeSet::new();
        for name in listed {
            let path = base.join(&name);
            if self.target.contains(&path) || (!unit.is_local() && is_within(&path, unit.folder())) {
                continue;
            }
            if !path.is_dir() {
                files.insert((name, path));
                continue;
            }
            let is_package = path.join(MANIFEST).exists();
            let is_source = |entry: &DirEntry| entry.depth() == 0 || !is_package || self.is_of_package(entry);
            let entries = WalkDir::new(&path).follow_links(true).into_iter().filter_entry(is_source).flatten();
            let paths = entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path);
            files.extend(paths.map(|path| (path.clone(), path)));
        }
        files
    }

    /// Whether cargo counts an entry in a package's folder as part of that package.
    fn is_of_package(&self, entry: &DirEntry) -> bool {
        let path = entry.path();
        let name = entry.file_name().as_encoded_bytes();
        let is_other_package_or_cache = path.join(MANIFEST).exists() || path.join("CACHEDIR.TAG").exists();
        !(is_other_package_or_cache || name.starts_with(b".") || name == b"Cargo.lock" || self.target.contains(path))
    }
}

impl ArtifactInputs {
    /// The contents of an artifact's digest file. They include the artifact's own size and modification time, since
    /// the user may have rebuilt it by running cargo directly.
    fn digest_line(&self, artifact: &Path) -> Option<String> {
        let mut digest = blake3::Hasher::new();
        digest.update(self.folder.clone().unwrap_or_default().as_os_str().as_encoded_bytes());
        for (name, path) in &self.files {
            digest.update(b"\0").update(name.as_os_str().as_encoded_bytes()).update(b"\0");
            // A build script may watch a file that does not exist.
            if let Ok(file) = File::open(path) {
                let contents = blake3::Hasher::new().update_reader(file).ok()?.finalize();
                digest.update(contents.as_bytes());
            }
        }
        let metadata = artifact.metadata().ok()?;
        Some(format!("1 {} {}.{} {}\n", metadata.len(), metadata.mtime(), metadata.mtime_nsec(), digest.finalize()))
    }

    fn changed_since(&self, time: SystemTime) -> bool {
        for (_, path) in &self.files {
            // Either a symbolic link or the file that it leads to may have changed.
            for metadata in [path.metadata(), path.symlink_metadata()].into_iter().flatten() {
                let changed = UNIX_EPOCH + Duration::new(metadata.ctime() as u64, metadata.ctime_nsec() as u32);
                if changed >= time {
                    return true;
                }
            }
        }
        false
    }
}
