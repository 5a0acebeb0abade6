//! The fingerprint of a build: a record of its inputs, so that cargo need not run while they all stay the same.
//!
//! A fingerprint is valid only if each input was the same before cargo started as after it ended. No clock takes part,
//! so neither an edit during a build nor a file with a time in the past goes unnoticed.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wardian_atomic_file::Readers;
use wardian_project::cache_dir;

use super::inputs;
use super::output::BuildArtifacts;
use crate::manifest::Package;
use crate::toolchain;

/// Part of each file's name. It holds the version, since another Wardian may build differently or know of more inputs.
const FORMAT: &str = concat!("wardian ", env!("CARGO_PKG_VERSION"), ", receipt 2");

/// Older fingerprints are removed, so that those of deleted projects do not pile up. Losing one costs two cargo runs.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3_600);

/// A path maps to `None` if there is no such file.
pub(super) type FileStats = BTreeMap<PathBuf, Option<FileStat>>;

#[derive(Serialize, Deserialize)]
pub(super) struct Fingerprint {
    pub(super) component: PathBuf,
    /// The build's warnings, which cargo would repeat.
    pub(super) warnings: Vec<String>,
    /// An invalid fingerprint serves only to say which files to stat before the next build.
    #[serde(rename = "vouches")]
    is_valid: bool,
    /// A digest of the environment variables, since they may hold secrets.
    environment: String,
    #[serde(rename = "product")]
    component_stat: FileStat,
    inputs: FileStats,
}

/// A file's metadata. It differs after any write to the file or its replacement, since no program can set a ctime back.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FileStat {
    /// The device and the inode.
    file: (u64, u64),
    size: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl FileStat {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self {
            file: (metadata.dev(), metadata.ino()),
            size: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}

impl Fingerprint {
    /// Reads the fingerprint of the package's latest build.
    pub(super) fn read(package: &Package) -> Option<Self> {
        let file = File::open(path(package)?).ok()?;
        // Whoever can write a fingerprint chooses the program that is deployed.
        let metadata = file.metadata().ok()?;
        if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
            return None;
        }
        serde_json::from_str(&io::read_to_string(file).ok()?).ok()
    }

    /// The current metadata of the build's inputs.
    pub(super) fn stat_inputs(&self) -> FileStats {
        stat_all(self.inputs.keys().cloned())
    }

    /// Whether cargo would find nothing to do.
    pub(super) fn is_fresh(&self) -> bool {
        self.is_valid
            && self.environment == environment_digest()
            && FileStat::of(&self.component).as_ref() == Some(&self.component_stat)
            && self.stat_inputs() == self.inputs
    }

    /// Saves the fingerprint of a build that has just ended, given the inputs' metadata from `before` the build.
    ///
    /// Errors are ignored, since a missing fingerprint costs only time.
    pub(super) fn record(package: &Package, artifacts: &BuildArtifacts, component: &Path, before: &FileStats) {
        let Some(path) = path(package) else { return };
        let Some(component_stat) = FileStat::of(component) else { return };
        let Some(inputs) = inputs::of(package, artifacts).map(stat_all) else {
            _ = fs::remove_file(path);
            return;
        };
        let fingerprint = Self {
            component: component.to_owned(),
            warnings: artifacts.warnings.clone(),
            is_valid: inputs.iter().all(|(file, stat)| before.get(file) == Some(stat)),
            environment: environment_digest(),
            component_stat,
            inputs,
        };
        _ = fingerprint.write(&path);
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        wardian_atomic_file::write(path, &serde_json::to_vec(self)?, Readers::Owner)?;
        for entry in fs::read_dir(folder)?.flatten() {
            if entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > MAX_AGE) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

fn stat_all(files: impl IntoIterator<Item = PathBuf>) -> FileStats {
    files.into_iter().map(|file| (file.clone(), FileStat::of(&file))).collect()
}

fn path(package: &Package) -> Option<PathBuf> {
    let key = blake3::derive_key(FORMAT, package.manifest.directory.as_os_str().as_encoded_bytes());
    Some(cache_dir()?.join("builds").join(format!("{}.json", blake3::Hash::from(key))))
}

/// Any variable can reach a build, through `env!` or a build script, so every variable that cargo gets is hashed.
fn environment_digest() -> String {
    let mut digest = blake3::Hasher::new();
    for (name, value) in toolchain::environment() {
        digest.update(name.as_encoded_bytes()).update(b"=").update(value.as_encoded_bytes()).update(b"\0");
    }
    digest.finalize().to_string()
}
