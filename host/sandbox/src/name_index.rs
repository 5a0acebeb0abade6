//! Finds a component's cached code by a name that stands for its bytes.
//!
//! Without it a load must read and hash both the component and its code, which takes longer than the rest of a start.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::PathBuf;
use std::time::SystemTime;

use crate::cache::{create_private, file_id, is_trusted, needs_renewal};

/// A file that was changed within the last tick of its disk's clock can change again and keep its file ID.
const COARSEST_TICK_SECONDS: i64 = 2;

/// A directory with one symlink for each name, since a symlink is written and read in one step. Its target is not a
/// path, but an [`IndexEntry`] as text.
pub(crate) struct NameIndex(pub PathBuf);

pub(crate) struct IndexEntry {
    pub digest: blake3::Hash,
    /// The cache entry's file ID.
    pub file_id: String,
}

/// A name for a file's content, or `None` if the file has only just been written.
pub(crate) fn name_of(file: &Metadata) -> Option<String> {
    let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs() as i64;
    if now - file.ctime() > COARSEST_TICK_SECONDS { Some(file_id(file)) } else { None }
}

impl NameIndex {
    pub fn get(&self, name: &str) -> Option<IndexEntry> {
        let path = self.path(name);
        if !is_trusted(&path.symlink_metadata().ok()?) {
            return None;
        }
        let text = path.read_link().ok()?;
        let (digest, file_id) = text.to_str()?.split_once(' ')?;
        Some(IndexEntry { digest: digest.parse().ok()?, file_id: file_id.to_owned() })
    }

    /// Also removes the entries that have expired.
    pub fn put(&self, name: &str, IndexEntry { digest, file_id }: IndexEntry) -> io::Result<()> {
        create_private(&self.0)?;
        let path = self.path(name);
        for entry in fs::read_dir(&self.0)?.flatten() {
            if entry.path() == path || entry.metadata().is_ok_and(|metadata| needs_renewal(&metadata)) {
                let _ = fs::remove_file(entry.path());
            }
        }
        symlink(format!("{digest} {file_id}"), path)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(blake3::hash(name.as_bytes()).to_hex().as_str())
    }
}
