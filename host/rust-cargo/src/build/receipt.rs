//! What a component was built from, so that cargo need not be asked while all of that stays as it is.
//!
//! A receipt vouches for a build only if each input was the same before cargo started as after it ended. No clock takes
//! part, so neither an edit during a build nor a file with a time in the past can get by.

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
use super::transcript::Products;
use crate::manifest::Package;
use crate::toolchain;

/// Another version may build in another way, or know of more inputs.
const FORMAT: &str = concat!("wardian ", env!("CARGO_PKG_VERSION"), ", receipt 2");

/// Losing a receipt costs two runs of cargo, and this keeps those of deleted projects from piling up.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3_600);

/// Each is `None` where there is no file.
pub(super) type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    pub(super) component: PathBuf,
    /// Cargo would repeat them.
    pub(super) warnings: Vec<String>,
    /// One that does not vouch only says which files to look at before the next build.
    vouches: bool,
    /// A digest, since variables hold secrets.
    environment: String,
    product: Stamp,
    inputs: Stamps,
}

/// Differs after any write to a file, or its replacement. No program can set the time of a change back.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    file: (u64, u64),
    size: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let it = path.metadata().ok()?;
        let (modified, changed) = ((it.mtime(), it.mtime_nsec()), (it.ctime(), it.ctime_nsec()));
        Some(Self { file: (it.dev(), it.ino()), size: it.len(), modified, changed })
    }
}

impl Receipt {
    /// That of the package's latest build.
    pub(super) fn read(package: &Package) -> Option<Self> {
        let file = File::open(path(package)?).ok()?;
        // Whoever can write a receipt chooses the program that is deployed.
        let metadata = file.metadata().ok()?;
        if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
            return None;
        }
        serde_json::from_str(&io::read_to_string(file).ok()?).ok()
    }

    /// Its inputs as they are now.
    pub(super) fn survey(&self) -> Stamps {
        stamps(self.inputs.keys().cloned())
    }

    /// Whether cargo would find nothing to do.
    pub(super) fn holds(&self) -> bool {
        self.vouches
            && self.environment == environment()
            && Stamp::of(&self.component).as_ref() == Some(&self.product)
            && self.survey() == self.inputs
    }

    /// Notes a build that has just ended, given a survey from before it. Failing to costs only time.
    pub(super) fn issue(package: &Package, products: &Products, component: &Path, before: &Stamps) {
        let Some((path, product)) = path(package).zip(Stamp::of(component)) else { return };
        let Some(inputs) = inputs::of(package, products).map(stamps) else {
            _ = fs::remove_file(path);
            return;
        };
        let vouches = inputs.iter().all(|(file, stamp)| before.get(file) == Some(stamp));
        let (component, warnings) = (component.to_owned(), products.warnings.clone());
        _ = Self { component, warnings, vouches, environment: environment(), product, inputs }.write(&path);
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

fn stamps(files: impl IntoIterator<Item = PathBuf>) -> Stamps {
    files.into_iter().map(|file| (file.clone(), Stamp::of(&file))).collect()
}

fn path(package: &Package) -> Option<PathBuf> {
    let key = blake3::derive_key(FORMAT, package.manifest.directory.as_os_str().as_encoded_bytes());
    Some(cache_dir()?.join("builds").join(format!("{}.json", blake3::Hash::from(key))))
}

/// Any variable can reach a build, through `env!` or a build script, so all that cargo gets are taken in.
fn environment() -> String {
    let mut digest = blake3::Hasher::new();
    for (name, value) in toolchain::environment() {
        digest.update(name.as_encoded_bytes()).update(b"=").update(value.as_encoded_bytes()).update(b"\0");
    }
    digest.finalize().to_string()
}
