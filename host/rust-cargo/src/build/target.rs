//! Cargo's target directory, which projects may share.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use wardian_project::{BuildEvent, BuildListener};

use crate::files;
use crate::manifest::Package;

/// The contents of `CACHEDIR.TAG`. Cargo writes that file only into a target directory that it has made itself.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

const LOCK_POLL: Duration = Duration::from_millis(50);

/// From `cargo metadata`.
pub(super) struct Directories {
    pub target_directory: PathBuf,
    pub build_directory: PathBuf,
}

/// A locked target directory. No other Wardian builds in it until this value is dropped.
pub(super) struct TargetDirectory {
    directories: Directories,
    lock: File,
}

impl TargetDirectory {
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

    /// Removes a file in a `deps` folder, after waiting for any cargo that the user is running there.
    pub(super) async fn remove(&self, library: &Path, listener: BuildListener<'_>) -> io::Result<()> {
        let profile = library.ancestors().nth(2).ok_or(io::ErrorKind::InvalidInput)?;
        let cargo_lock = File::options().create(true).append(true).open(profile.join(".cargo-lock"))?;
        acquire(&cargo_lock, profile, listener).await;
        fs::remove_file(library)
    }

    /// The current time by the file system's clock, which lags behind the system clock.
    pub(super) fn now(&self) -> io::Result<SystemTime> {
        self.lock.set_len(1)?;
        self.lock.set_len(0)?;
        self.lock.metadata()?.modified()
    }

    /// Whether the file is in cargo's directories, and so was made by a build and not by the user.
    pub(super) fn contains(&self, path: &Path) -> bool {
        path.starts_with(&self.directories.build_directory) || path.starts_with(&self.directories.target_directory)
    }

    /// The path of the file that records which sources an artifact was built from.
    pub(super) fn digest_file(&self, artifact: &Path) -> PathBuf {
        let root = &self.directories.build_directory;
        root.join("wardian/sources").join(short_digest(artifact.strip_prefix(root).unwrap_or(artifact)))
    }

    /// Returns a path to the component that no other project's build will overwrite once the lock is released. The
    /// component is copied if the target directory is outside the workspace.
    pub(super) fn private_path(&self, component: &Path, package: &Package) -> io::Result<PathBuf> {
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

/// Waits for the lock. As in cargo, a file system that has no locks is no reason to fail.
async fn acquire(lock: &File, folder: &Path, listener: BuildListener<'_>) {
    let mut has_reported = false;
    while let Err(TryLockError::WouldBlock) = lock.try_lock() {
        if !has_reported {
            listener(BuildEvent::Status(format!("Blocking waiting for another build in {}", folder.display())));
            has_reported = true;
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}

fn short_digest(path: &Path) -> String {
    blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex()[..32].to_owned()
}
