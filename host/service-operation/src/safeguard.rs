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

/// The link can be this much behind the engine.
const INTERVAL: Duration = Duration::from_millis(50);

pub struct Safeguard {
    folder: Dir,
    file: PathBuf,
}

impl Safeguard {
    /// `file` is below `folder`.
    pub fn new(folder: Dir, file: PathBuf) -> Self {
        Self { folder, file }
    }

    /// Links to the file as it is now, if it is whole.
    pub(crate) fn renew(&self) -> io::Result<()> {
        let draft = self.beside("draft");
        self.folder.hard_link(&self.file, &self.folder, &draft).or_else(|_| {
            self.folder.remove_file(&draft)?;
            self.folder.hard_link(&self.file, &self.folder, &draft)
        })?;
        if !self.is_cut_short("draft") {
            self.folder.rename(&draft, &self.folder, self.beside("whole"))?;
        }
        // A rename between two links to one file leaves both.
        let _ = self.folder.remove_file(draft);
        Ok(())
    }

    /// Follows an engine's writes.
    pub(crate) async fn keep<Never>(self: Arc<Self>) -> Never {
        let mut known = None;
        loop {
            tokio::time::sleep(INTERVAL).await;
            let version = self.folder.symlink_metadata(&self.file).ok().map(|it| (it.ino(), it.len(), it.mtime_nsec()));
            if std::mem::replace(&mut known, version) != version {
                let this = Arc::clone(&self);
                // If this fails, the link stays as it was.
                let _ = tokio::task::spawn_blocking(move || this.renew()).await;
            }
        }
    }

    /// Once the engine is gone: puts the last whole file back if need be, and says whether it did.
    pub fn end(&self) -> io::Result<bool> {
        let whole = self.beside("whole");
        if self.is_cut_short("") {
            return self.folder.rename(whole, &self.folder, &self.file).map(|()| true);
        }
        let _ = self.folder.remove_file(whole);
        Ok(false)
    }

    fn is_cut_short(&self, extension: &str) -> bool {
        let file = open_untrusted(&self.folder, self.beside(extension)).map(io::BufReader::new);
        file.is_ok_and(|file| serde_json::from_reader::<_, IgnoredAny>(file).is_err_and(|error| !error.is_io()))
    }

    fn beside(&self, extension: &str) -> PathBuf {
        self.file.with_added_extension(extension)
    }
}
