//! A file of machine code: wasmtime's serialized component, and then a checksum that binds it to a key.
//!
//! The checksum guards against accidents only.

use std::io::{self, Read, Write};
use std::path::Path;

use wardian_atomic_file::{AtomicFile, Readers};

pub(crate) fn write(path: &Path, key: &blake3::Hash, code: &[u8], readers: Readers) -> io::Result<()> {
    let mut file = AtomicFile::create(path, readers)?;
    file.write_all(code)?;
    file.write_all(blake3::keyed_hash(key.as_bytes(), code).as_bytes())?;
    file.commit()
}

/// The length of the code in a file of `length` bytes, if the file is intact and was written with this key.
pub(crate) fn verify(mut file: impl Read, length: u64, key: &blake3::Hash) -> Option<u64> {
    let code_length = length.checked_sub(blake3::OUT_LEN as u64)?;
    let mut hasher = blake3::Hasher::new_keyed(key.as_bytes());
    hasher.update_reader(file.by_ref().take(code_length)).ok()?;
    let mut checksum = [0; blake3::OUT_LEN];
    file.read_exact(&mut checksum).ok()?;
    (hasher.finalize() == checksum).then_some(code_length)
}
