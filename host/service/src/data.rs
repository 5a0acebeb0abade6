//! The data directory.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use wardian_atomic_file::{AtomicFile, Readers};
use wardian_service_store::{Access, Lock, Sqlite, transact};

use crate::backup;
use crate::state::upgrade;

/// The service's private folders. An engine sees only its own workspace in `work`, and its own checkout in `projects`.
const PRIVATE: [&str; 4] = ["records", "projects", "work", "cache"];

pub(crate) const RECORDS: &str = "records/wardian.db";

/// A file whose presence says that the records here have moved to a cluster.
pub(crate) const MOVED: &str = "moved-to-cluster";

/// The data directory, locked against any other service for as long as this value lives.
pub(crate) struct DataDir {
    root: PathBuf,
    _lock: File,
}

impl DataDir {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let shown = path.display();
        let root = create_folders(path).with_context(|| format!("cannot use `{shown}` for data"))?;
        ensure!(
            root.to_str().is_some_and(|root| !root.contains(char::is_control)),
            "programs and engines take `{shown}` as text, so it must be printable Unicode; choose another `--data-dir`"
        );
        let lock = File::open(root.join("records"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { root, _lock: lock }),
            Err(fs::TryLockError::WouldBlock) => {
                bail!("another `wardian serve` or `wardian worker` is using `{shown}`")
            }
            Err(fs::TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock `{shown}`")),
        }
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// Opens the records, and creates or migrates them as needed. This blocks.
    pub fn open_records(&self) -> anyhow::Result<Sqlite> {
        let path = self.root.join(RECORDS);
        let database = Sqlite::open(&path).with_context(|| format!("cannot open `{}`", path.display()))?;
        upgrade::adopt_files(self, &database).context("cannot migrate the stacks' states; nothing is lost")?;
        transact(&database, Access::Write(Lock::All), backup::finish_restore)?;
        Ok(database)
    }

    /// Where version 2 of the records has its states, with a file backend for each tenant.
    pub fn old_states(&self) -> PathBuf {
        self.root.join("state")
    }

    /// Fails if the stacks have moved to a cluster. Two services that had the same stacks would undo each other's work.
    pub fn require_unmoved(&self) -> anyhow::Result<()> {
        let marker = self.root.join(MOVED);
        ensure!(
            !marker.exists(),
            "the stacks in `{}` have moved to a cluster; give `--database` and `--temporal` to join it. To go back to \
             them as they were then, stop the cluster and delete `{}`",
            self.root.display(),
            marker.display()
        );
        Ok(())
    }

    pub fn operator_token(&self) -> PathBuf {
        self.root.join("operator-token")
    }

    pub fn private(&self) -> impl Iterator<Item = PathBuf> {
        PRIVATE.iter().map(|name| self.root.join(name)).chain([self.operator_token(), self.old_states()])
    }

    /// The bytes that can still be written. If the system does not say, this is `u64::MAX`, so that no work is held up.
    pub fn free_space(&self) -> u64 {
        rustix::fs::statvfs(&self.root).map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
    }
}

/// Returns the data directory's canonical path.
fn create_folders(root: &Path) -> io::Result<PathBuf> {
    for name in PRIVATE.iter().chain(&["plugins"]) {
        DirBuilder::new().recursive(true).mode(0o700).create(root.join(name))?;
    }
    root.canonicalize()
}

/// Writes a file whole and durably, for this user alone.
pub(crate) fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let mut file = AtomicFile::create(path, Readers::Owner)?;
    file.write_all(text.as_bytes())?;
    file.commit_durably()
}
