//! Keeps a stack's state whole on a full disk.
//!
//! The engine writes each state to a new file, and renames that into place even if the write has failed part of the way. A
//! hard link to the last whole file needs no room, and outlives the rename.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use cap_std::fs::{Dir, MetadataExt};
use serde::de::IgnoredAny;

use crate::untrusted::open_untrusted;

/// How often the checkpoint is looked at. The link can be this much behind the engine.
const INTERVAL: Duration = Duration::from_millis(50);

pub struct CheckpointGuard {
    folder: Dir,
    file: PathBuf,
}

impl CheckpointGuard {
    /// `file` is below `folder`.
    pub fn new(folder: Dir, file: PathBuf) -> Self {
        Self { folder, file }
    }

    /// Links to the file as it is now, if it is whole.
    pub(crate) fn renew(&self) -> io::Result<()> {
        let draft = self.beside("draft");
        if self.folder.hard_link(&self.file, &self.folder, &draft).is_err() {
            self.folder.remove_file(&draft)?;
            self.folder.hard_link(&self.file, &self.folder, &draft)?;
        }
        if !self.is_truncated("draft") {
            self.folder.rename(&draft, &self.folder, self.beside("whole"))?;
        }
        // A rename between two links to one file leaves both.
        let _ = self.folder.remove_file(draft);
        Ok(())
    }

    /// Renews the link whenever the engine has written the file.
    pub(crate) async fn follow_writes<Never>(self: Arc<Self>) -> Never {
        let mut known = None;
        loop {
            tokio::time::sleep(INTERVAL).await;
            let metadata = self.folder.symlink_metadata(&self.file).ok();
            let version = metadata.map(|file| (file.ino(), file.len(), file.mtime_nsec()));
            if version != known {
                known = version;
                let this = Arc::clone(&self);
                // If this fails, the link stays as it was.
                let _ = tokio::task::spawn_blocking(move || this.renew()).await;
            }
        }
    }

    /// Puts the last whole file back if the current one is truncated, and returns whether it did. The engine must be
    /// gone.
    pub fn restore_if_truncated(&self) -> io::Result<bool> {
        let whole = self.beside("whole");
        if self.is_truncated("") {
            self.folder.rename(whole, &self.folder, &self.file)?;
            return Ok(true);
        }
        let _ = self.folder.remove_file(whole);
        Ok(false)
    }

    fn is_truncated(&self, extension: &str) -> bool {
        let Ok(file) = open_untrusted(&self.folder, self.beside(extension)) else { return false };
        serde_json::from_reader::<_, IgnoredAny>(io::BufReader::new(file)).is_err_and(|error| !error.is_io())
    }

    fn beside(&self, extension: &str) -> PathBuf {
        self.file.with_added_extension(extension)
    }
}
