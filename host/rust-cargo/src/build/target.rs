//! Cargo's target directory, which projects may share.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use wardian_project::{BuildEvent, BuildListener};

use crate::files;
use crate::manifest::Package;

/// Cargo gives this file only to a target directory that it has made itself.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

const LOCK_POLL: Duration = Duration::from_millis(50);

/// From `cargo metadata`.
pub(super) struct Directories {
    pub target_directory: PathBuf,
    pub build_directory: PathBuf,
}

/// A target directory in which no other Wardian builds for as long as this lives.
pub(super) struct Target {
    directories: Directories,
    lock: File,
}

impl Target {
    pub(super) async fn lock(directories: Directories, listener: BuildListener<'_>) -> io::Result<Self> {
        let root = &directories.build_directory;
        if !root.exists() {
            files::replace(&root.join("CACHEDIR.TAG"), CACHE_TAG.as_bytes())?;
        }
        fs::create_dir_all(root.join("wardian"))?;
        let lock = File::options().create(true).append(true).open(root.join("wardian/lock"))?;
        acquire(&lock, root, listener).await;
        Ok(Self { directories, lock })
    }

    /// Removes a file in a `deps` folder, once no cargo that is run by hand is using it.
    pub(super) async fn remove(&self, library: &Path, listener: BuildListener<'_>) -> io::Result<()> {
        let profile = library.ancestors().nth(2).ok_or(io::ErrorKind::InvalidInput)?;
        let cargos_lock = File::options().create(true).append(true).open(profile.join(".cargo-lock"))?;
        acquire(&cargos_lock, profile, listener).await;
        fs::remove_file(library)
    }

    /// The time by the clock that stamps files, which lags behind the system's.
    pub(super) fn now(&self) -> io::Result<SystemTime> {
        self.lock.set_len(1)?;
        self.lock.set_len(0)?;
        self.lock.metadata()?.modified()
    }

    /// Whether a build, and not its user, made this file.
    pub(super) fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.directories.build_directory) || path.starts_with(&self.directories.target_directory)
    }

    /// Where to keep what is known of one of cargo's products.
    pub(super) fn note_for(&self, product: &Path) -> PathBuf {
        let root = &self.directories.build_directory;
        root.join("wardian/sources").join(short_digest(product.strip_prefix(root).unwrap_or(product)))
    }

    /// The path of a component that no other project's build will write to once the lock is gone.
    pub(super) fn keep(&self, component: &Path, package: &Package) -> io::Result<PathBuf> {
        let root = &self.directories.target_directory;
        if root.starts_with(package.workspace_root()) {
            return Ok(component.to_owned());
        }
        let folder = root.join("wardian/components").join(short_digest(&package.manifest.directory));
        let name = Path::new(component.file_name().unwrap_or_default());
        files::write_crate(&folder, [(name, &*fs::read(component)?)]).map_err(|error| error.cause)?;
        Ok(folder.join(name))
    }
}

/// As to cargo, a file system that has no locks is no reason to fail.
async fn acquire(lock: &File, folder: &Path, listener: BuildListener<'_>) {
    let mut news = Some(BuildEvent::Status(format!("Blocking waiting for another build in {}", folder.display())));
    while let Err(TryLockError::WouldBlock) = lock.try_lock() {
        news.take().into_iter().for_each(&mut *listener);
        tokio::time::sleep(LOCK_POLL).await;
    }
}

fn short_digest(path: &Path) -> String {
    blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex()[..32].to_owned()
}
