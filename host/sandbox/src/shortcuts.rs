//! Finds a component's code by a name that stands for its bytes. Reading and hashing the two takes longer than all the
//! rest of a start.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::PathBuf;
use std::time::SystemTime;

use crate::cache::{create_private, is_due, is_ours, stamp};

/// A file that was changed within the last tick of its disk's clock can change again and keep its stamp.
const COARSEST_TICK_SECONDS: i64 = 2;

/// Each is a symlink, which is written and read in one step. Its text is a [`Shortcut`], and no path.
pub(crate) struct Shortcuts(pub PathBuf);

pub(crate) struct Shortcut {
    pub digest: blake3::Hash,
    /// That of its entry in the cache.
    pub stamp: String,
}

/// A name for what is in a file, unless that has only just been written.
pub(crate) fn name_of(file: &Metadata) -> Option<String> {
    let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs() as i64;
    (now - file.ctime() > COARSEST_TICK_SECONDS).then(|| stamp(file))
}

impl Shortcuts {
    pub fn get(&self, name: &str) -> Option<Shortcut> {
        let path = self.path(name);
        path.symlink_metadata().ok().filter(is_ours)?;
        let text = path.read_link().ok()?;
        let (digest, stamp) = text.to_str()?.split_once(' ')?;
        Some(Shortcut { digest: digest.parse().ok()?, stamp: stamp.to_owned() })
    }

    /// Also removes those that have run out.
    pub fn put(&self, name: &str, Shortcut { digest, stamp }: Shortcut) -> io::Result<()> {
        create_private(&self.0)?;
        let path = self.path(name);
        for entry in fs::read_dir(&self.0)?.flatten() {
            if entry.path() == path || entry.metadata().is_ok_and(|it| is_due(&it)) {
                let _ = fs::remove_file(entry.path());
            }
        }
        symlink(format!("{digest} {stamp}"), path)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(blake3::hash(name.as_bytes()).to_hex().as_str())
    }
}
