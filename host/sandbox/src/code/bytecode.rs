//! What interpreters have compiled, on disk. Nothing here can fail a run: a cache that does not work only costs time.
//!
//! An interpreter runs its bytecode without verifying it. So an entry is given only to the project and the runtime that
//! stored it, and only if it is whole.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use wardian_atomic_file::{AtomicFile, Readers};

use crate::cache::{create_private, is_trusted, needs_renewal, prune};

/// Names the format of an entry: the guest's bytes, and then a checksum. It is part of every key.
const FORMAT: &str = "wardian bytecode 1";

/// An entry is taken to need a whole number of these, as it does on most disks.
const BLOCK_BYTES: u64 = 4 << 10;

/// Gains a byte for each block that any run stores, and is emptied when the cache is pruned. Listing the cache for
/// every entry would cost more than compiling it.
const GROWTH_FILE: &str = "growth";

/// The cache's caps, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Caps {
    /// A larger value is not stored.
    entry: u64,
    /// What one run may store. It is well below `total`, so that one run cannot evict all else.
    run: u64,
    /// Pruning removes the least recently used entries until the rest fit in this.
    total: u64,
    /// How much is stored between two prunings.
    growth: u64,
}

pub(super) const CAPS: Caps = Caps { entry: 128 << 20, run: 256 << 20, total: 1 << 30, growth: 64 << 20 };

/// One run's view of the cache.
pub(super) struct BytecodeCache {
    directory: PathBuf,
    /// The key with which this project's and this runtime's keys are hashed.
    scope: blake3::Hash,
    caps: Caps,
    stored_bytes: u64,
}

impl BytecodeCache {
    /// `None` if the folder cannot be made private to this user.
    pub(super) fn open(cache_directory: &Path, project: &Path, runtime: &blake3::Hash, caps: Caps) -> Option<Self> {
        let directory = cache_directory.join("bytecode");
        let is_private = || directory.metadata().is_ok_and(|metadata| is_trusted(&metadata));
        if !is_private() {
            create_private(&directory).ok()?;
        }
        let mut scope = blake3::Hasher::new_derive_key(FORMAT);
        scope.update(runtime.as_bytes()).update(project.as_os_str().as_encoded_bytes());
        if is_private() { Some(Self { directory, scope: scope.finalize(), caps, stored_bytes: 0 }) } else { None }
    }

    pub(super) fn load(&self, key: &str) -> Option<Vec<u8>> {
        let name = self.name(key);
        let mut file = File::open(self.path(&name)).ok()?;
        let metadata = file.metadata().ok().filter(is_trusted)?;
        let length = metadata.len().checked_sub(blake3::OUT_LEN as u64)?;
        if length > self.caps.entry {
            return None;
        }
        let mut value = vec![0; metadata.len() as usize];
        file.read_exact(&mut value).ok()?;
        let checksum = value.split_off(length as usize);
        if blake3::keyed_hash(name.as_bytes(), &value) != checksum[..] {
            return None;
        }
        if needs_renewal(&metadata) {
            let _ = file.set_modified(SystemTime::now());
        }
        Some(value)
    }

    pub(super) fn store(&mut self, key: &str, value: &[u8]) {
        let size = ((value.len() + blake3::OUT_LEN) as u64).next_multiple_of(BLOCK_BYTES);
        if value.len() as u64 > self.caps.entry || self.stored_bytes + size > self.caps.run {
            return;
        }
        self.stored_bytes += size;
        let _ = self.write(&self.name(key), value).and_then(|()| self.note_growth(size));
    }

    fn name(&self, key: &str) -> blake3::Hash {
        blake3::keyed_hash(self.scope.as_bytes(), key.as_bytes())
    }

    fn path(&self, name: &blake3::Hash) -> PathBuf {
        self.directory.join(name.to_hex().as_str())
    }

    fn write(&self, name: &blake3::Hash, value: &[u8]) -> io::Result<()> {
        let mut file = AtomicFile::create(&self.path(name), Readers::Owner)?;
        file.write_all(value)?;
        file.write_all(blake3::keyed_hash(name.as_bytes(), value).as_bytes())?;
        file.commit()
    }

    fn note_growth(&self, size: u64) -> io::Result<()> {
        let mut growth =
            File::options().append(true).create(true).mode(0o600).open(self.directory.join(GROWTH_FILE))?;
        growth.write_all(&vec![0; (size / BLOCK_BYTES) as usize])?;
        if growth.metadata()?.len() * BLOCK_BYTES >= self.caps.growth {
            growth.set_len(0)?;
            prune(&self.directory, self.caps.total)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// With its checksum, this takes exactly one block.
    const VALUE: [u8; BLOCK_BYTES as usize - blake3::OUT_LEN] = [7; _];

    fn open(directory: &Path) -> BytecodeCache {
        let caps = Caps { entry: BLOCK_BYTES, run: 3 * BLOCK_BYTES, total: 2 * BLOCK_BYTES, growth: 4 * BLOCK_BYTES };
        BytecodeCache::open(directory, Path::new("/app"), &blake3::hash(b"runtime"), caps).unwrap()
    }

    #[test]
    fn a_run_stores_no_more_than_its_caps() {
        let directory = tempfile::tempdir().unwrap();
        let mut cache = open(directory.path());
        cache.store("large", &[7; BLOCK_BYTES as usize + 1]);
        for key in ["a", "b", "c", "d"] {
            cache.store(key, b"");
        }
        assert_eq!(
            ["large", "a", "b", "c", "d"].map(|key| cache.load(key).is_some()),
            [false, true, true, true, false]
        );
    }

    #[test]
    fn growth_over_many_runs_evicts_the_least_recently_used() {
        let directory = tempfile::tempdir().unwrap();
        for (key, days) in [("used", 5), ("old", 4), ("newer", 3)] {
            let mut cache = open(directory.path());
            cache.store(key, &VALUE);
            let stored_at = SystemTime::now() - Duration::from_secs(days * 24 * 3_600);
            File::open(cache.path(&cache.name(key))).unwrap().set_modified(stored_at).unwrap();
        }
        let mut cache = open(directory.path());
        assert!(cache.load("used").is_some());
        cache.store("last", &VALUE);
        assert_eq!(["used", "old", "newer", "last"].map(|key| cache.load(key).is_some()), [true, false, false, true]);
    }
}
