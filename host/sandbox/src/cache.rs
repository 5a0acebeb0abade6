//! Compiled code on disk. Nothing here can fail a load: a cache that does not work only costs time.

use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use wardian_atomic_file::{AtomicFile, Readers};
use wasmtime::Engine;
use wasmtime::component::Component;

/// Is part of every key, and names the format of an entry: wasmtime's serialized component, and then a checksum.
const FORMAT: &[u8] = b"wardian compiled 2";

/// Past this size the entries that were used least recently go. It holds some hundreds of builds.
const MAX_BYTES: u64 = 1 << 30;

/// An entry that is in use has its checksum verified, and its time renewed, this often.
const RENEWAL: Duration = Duration::from_secs(24 * 3_600);

pub(crate) struct Cache {
    directory: PathBuf,
    engine: Engine,
    /// Has taken in the format and all that decides whether this engine can use compiled code.
    key_prefix: blake3::Hasher,
}

/// Stands for one version of one file. No program can set the time of a change back.
pub(crate) fn stamp(file: &Metadata) -> String {
    format!("{}-{}-{}-{}.{}", file.dev(), file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

/// Whoever can write to the cache can run code as this user.
pub(crate) fn is_ours(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw() && (file.is_symlink() || file.mode() & 0o022 == 0)
}

pub(crate) fn is_due(file: &Metadata) -> bool {
    !file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age < RENEWAL))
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

    /// The code for the component with this digest, if a sound entry holds it. One that still has the stamp which
    /// [`Cache::vouch`] gave is not read through again.
    pub(crate) fn get(&self, digest: &blake3::Hash, vouched: Option<&str>) -> Option<Component> {
        let (file, metadata) = self.open(digest)?;
        match vouched {
            Some(vouched) if vouched != stamp(&metadata) || is_due(&metadata) => return None,
            Some(_) => {}
            None => self.verify(digest, &file, &metadata)?,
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

    /// The stamp of the component's entry, if that is sound and will be so after a power cut.
    pub(crate) fn vouch(&self, digest: &blake3::Hash) -> Option<String> {
        let (file, metadata) = self.open(digest)?;
        self.verify(digest, &file, &metadata)?;
        file.sync_data().and_then(|()| file.metadata()).ok().as_ref().map(stamp)
    }

    fn open(&self, digest: &blake3::Hash) -> Option<(File, Metadata)> {
        // An entry is opened twice, so nobody else may be able to swap it.
        self.directory.metadata().ok().filter(is_ours)?;
        let file = File::open(self.path(&self.key(digest))).ok()?;
        file.metadata().ok().filter(is_ours).map(|metadata| (file, metadata))
    }

    /// A checksum guards against accidents only.
    fn verify(&self, digest: &blake3::Hash, mut file: &File, metadata: &Metadata) -> Option<()> {
        let (mut found, mut stated) = (blake3::Hasher::new_keyed(self.key(digest).as_bytes()), [0; blake3::OUT_LEN]);
        found.update_reader(file.take(metadata.len().checked_sub(stated.len() as u64)?)).ok()?;
        file.read_exact(&mut stated).ok().filter(|()| found.finalize() == stated)?;
        // Pruning goes by this time, because many systems do not keep the time of access.
        if is_due(metadata) {
            let _ = file.set_modified(SystemTime::now());
        }
        Some(())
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
        create_private(&self.directory)?;
        let mut file = AtomicFile::create(&self.path(key), Readers::Owner)?;
        for part in [code, blake3::keyed_hash(key.as_bytes(), code).as_bytes()] {
            file.write_all(part)?;
        }
        file.commit()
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
