//! Compiled code on disk. Nothing here can fail a load: a cache that does not work only costs time.

use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{Hash, Hasher};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use wardian_atomic_file::Readers;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::code_file;

/// Names the format of an entry, which is a [`code_file`]. It is part of every key.
const FORMAT: &[u8] = b"wardian compiled 2";

/// Above this total size the least recently used entries are removed. It is enough for some hundreds of builds.
const MAX_BYTES: u64 = 1 << 30;

/// How often an entry that is in use has its checksum verified and its modification time renewed.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(24 * 3_600);

pub(crate) struct Cache {
    directory: PathBuf,
    engine: Engine,
    /// A hasher that has been fed [`FORMAT`] and everything that decides whether this engine can use compiled code.
    key_prefix: blake3::Hasher,
}

/// Identifies one version of one file. It includes the `ctime`, which no program can set back.
pub(crate) fn file_id(file: &Metadata) -> String {
    format!("{}-{}-{}-{}.{}", file.dev(), file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

/// Whether only this user can write the file. Whoever can write to the cache can run code as this user.
pub(crate) fn is_trusted(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw() && (file.is_symlink() || file.mode() & 0o022 == 0)
}

pub(crate) fn needs_renewal(file: &Metadata) -> bool {
    !file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age < RENEWAL_INTERVAL))
}

pub(crate) fn create_private(directory: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    fs::set_permissions(directory, fs::Permissions::from_mode(0o700))
}

impl Cache {
    pub(crate) fn new(directory: PathBuf, engine: &Engine) -> Self {
        let mut prefix = Blake3(blake3::Hasher::new());
        prefix.write(FORMAT);
        engine.precompile_compatibility_hash().hash(&mut prefix);
        Self { directory, engine: engine.clone(), key_prefix: prefix.0 }
    }

    /// The code for the component with this digest, if an intact entry holds it.
    ///
    /// `validated_id` is a file ID from [`Cache::validate`]. With it the entry must still have that ID, and its
    /// checksum is not verified again.
    pub(crate) fn get(&self, digest: &blake3::Hash, validated_id: Option<&str>) -> Option<Component> {
        let (file, metadata) = self.open(digest)?;
        match validated_id {
            Some(id) if id != file_id(&metadata) || needs_renewal(&metadata) => return None,
            Some(_) => {}
            None => self.verify_checksum(digest, &file, &metadata)?,
        }
        #[expect(unsafe_code, reason = "wasmtime cannot validate machine code")]
        // SAFETY: Only this user can have written the file, and its checksum has shown that it is what `put` got from
        // `Component::serialize` for this key. An entry is replaced or removed, and never changed in place.
        let component = unsafe {
            // Code cannot be run from a file on a disk that is mounted `noexec`.
            let path = self.path(&self.key(digest));
            let copied = |_| Component::deserialize(&self.engine, fs::read(&path)?);
            Component::deserialize_file(&self.engine, &path).or_else(copied)
        };
        component.ok()
    }

    /// Verifies the component's entry, syncs it so that it survives a power cut, and returns its file ID.
    pub(crate) fn validate(&self, digest: &blake3::Hash) -> Option<String> {
        let (file, metadata) = self.open(digest)?;
        self.verify_checksum(digest, &file, &metadata)?;
        file.sync_data().ok()?;
        Some(file_id(&file.metadata().ok()?))
    }

    fn open(&self, digest: &blake3::Hash) -> Option<(File, Metadata)> {
        // An entry is opened twice, so nobody else may be able to swap it in between.
        if !is_trusted(&self.directory.metadata().ok()?) {
            return None;
        }
        let file = File::open(self.path(&self.key(digest))).ok()?;
        let metadata = file.metadata().ok().filter(is_trusted)?;
        Some((file, metadata))
    }

    fn verify_checksum(&self, digest: &blake3::Hash, file: &File, metadata: &Metadata) -> Option<()> {
        code_file::verify(file, metadata.len(), &self.key(digest))?;
        // Pruning goes by the modification time, because many systems do not keep the time of access.
        if needs_renewal(metadata) {
            let _ = file.set_modified(SystemTime::now());
        }
        Some(())
    }

    /// Stores a component's code, in place of any damaged entry.
    pub(crate) fn put(&self, digest: &blake3::Hash, component: &Component) {
        if let Ok(code) = component.serialize() {
            let key = self.key(digest);
            let _ = self.write(&key, &code).and_then(|()| prune(&self.directory, MAX_BYTES));
        }
    }

    fn key(&self, digest: &blake3::Hash) -> blake3::Hash {
        self.key_prefix.clone().update(digest.as_bytes()).finalize()
    }

    fn path(&self, key: &blake3::Hash) -> PathBuf {
        self.directory.join(format!("{key}.cwasm"))
    }

    fn write(&self, key: &blake3::Hash, code: &[u8]) -> io::Result<()> {
        create_private(&self.directory)?;
        code_file::write(&self.path(key), key, code, Readers::Owner)
    }
}

/// Removes the oldest files until the rest fit in `max_bytes`, but never the newest. A file that a killed process
/// left half written ages out in the same way.
pub(crate) fn prune(directory: &Path, max_bytes: u64) -> io::Result<()> {
    let mut files: Vec<_> = fs::read_dir(directory)?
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
        if total <= max_bytes {
            break;
        }
        let _ = fs::remove_file(path);
        total -= size;
    }
    Ok(())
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
