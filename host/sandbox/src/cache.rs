//! Compiled code on disk. Nothing here can fail a load: a cache that does not work only costs time.

use std::fs::{self, DirBuilder, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::time::SystemTime;

use wasmtime::Engine;
use wasmtime::component::Component;

/// Starts every entry, and names its format: this, a checksum, and wasmtime's serialized component.
const MAGIC: &[u8] = b"wardian compiled 1\n";

/// Past this size the entries that were used least recently go. It holds some hundreds of builds.
const MAX_BYTES: u64 = 1 << 30;

pub(crate) struct Cache {
    directory: PathBuf,
    engine: Engine,
    /// Has taken in the format and all that decides whether this engine can use compiled code.
    key_prefix: blake3::Hasher,
}

impl Cache {
    pub(crate) fn new(directory: PathBuf, engine: &Engine) -> Self {
        let mut prefix = Blake3(blake3::Hasher::new());
        prefix.write(MAGIC);
        engine.precompile_compatibility_hash().hash(&mut prefix);
        Self { directory, engine: engine.clone(), key_prefix: prefix.0 }
    }

    /// The code for the component with this digest, if a sound entry holds it.
    pub(crate) fn get(&self, digest: &blake3::Hash) -> Option<Component> {
        let key = self.key(digest);
        let mut file = File::open(self.path(&key)).ok()?;
        // A checksum guards against accidents only. Whoever can write an entry can run code as this user.
        let metadata = file.metadata().ok()?;
        if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
            return None;
        }
        let mut entry = Vec::new();
        file.read_to_end(&mut entry).ok()?;
        let (checksum, code) = entry.strip_prefix(MAGIC)?.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        if blake3::keyed_hash(key.as_bytes(), code) != *checksum {
            return None;
        }
        // Pruning goes by this time, because many systems do not keep the time of access.
        let _ = file.set_modified(SystemTime::now());
        #[expect(unsafe_code, reason = "wasmtime cannot validate machine code")]
        // SAFETY: Only this user can have written the file, and its checksum shows that `code` is what `put` got from
        // `Component::serialize` for this key. It is a copy in memory, so it cannot change after that check.
        let component = unsafe { Component::deserialize(&self.engine, code) };
        component.ok()
    }

    /// Stores a component's code, in place of any entry that was not sound.
    pub(crate) fn put(&self, digest: &blake3::Hash, component: &Component) {
        if let Ok(code) = component.serialize() {
            let key = self.key(digest);
            let _ = self.write(&key, &code).and_then(|()| self.prune());
        }
    }

    fn key(&self, digest: &blake3::Hash) -> blake3::Hash {
        self.key_prefix.clone().update(digest.as_bytes()).finalize()
    }

    fn path(&self, key: &blake3::Hash) -> PathBuf {
        self.directory.join(format!("{key}.cwasm"))
    }

    fn write(&self, key: &blake3::Hash, code: &[u8]) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.directory)?;
        fs::set_permissions(&self.directory, fs::Permissions::from_mode(0o700))?;
        let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
        for part in [MAGIC, blake3::keyed_hash(key.as_bytes(), code).as_bytes(), code] {
            file.write_all(part)?;
        }
        file.persist(self.path(key))?;
        Ok(())
    }

    /// Keeps the newest files that fit, and always the newest of all. What a killed process left half written ages
    /// out in the same way.
    fn prune(&self) -> io::Result<()> {
        let mut files: Vec<_> = fs::read_dir(&self.directory)?
            .filter_map(|entry| {
                let entry = entry.ok()?;
                let metadata = entry.metadata().ok()?;
                Some((metadata.modified().ok()?, metadata.len(), entry.path()))
            })
            .collect();
        files.sort();
        let mut total: u64 = files.iter().map(|(_, size, _)| size).sum();
        files.pop();
        for (_, size, path) in files {
            if total <= MAX_BYTES {
                break;
            }
            let _ = fs::remove_file(path);
            total -= size;
        }
        Ok(())
    }
}

/// wasmtime gives its compatibility hash only as something to feed to a [`Hasher`].
struct Blake3(blake3::Hasher);

impl Hasher for Blake3 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let mut bytes = [0; 8];
        self.0.finalize_xof().fill(&mut bytes);
        u64::from_le_bytes(bytes)
    }
}
