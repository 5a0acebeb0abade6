//! Reads and measures folders that an engine's providers could write to.

use std::io::{self, Read};
use std::path::Path;

use cap_std::fs::{Dir, File, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;
use walkdir::WalkDir;

/// Opens a file below `folder`. No link leads out of the folder, and a pipe is refused rather than waited for.
fn open_untrusted(folder: &Dir, path: impl AsRef<Path>) -> io::Result<File> {
    let file = folder.open_with(path, OpenOptions::new().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32))?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Reads a file below `folder`, with the checks of `open_untrusted`. A file of more than `max_bytes` is an error.
pub fn read_untrusted(folder: &Dir, path: impl AsRef<Path>, max_bytes: u64) -> io::Result<Vec<u8>> {
    let file = open_untrusted(folder, path)?;
    let mut bytes = Vec::new();
    file.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(io::Error::other(format!("it is larger than {} MiB", max_bytes >> 20)));
    }
    Ok(bytes)
}

pub(crate) fn size_of_tree(folder: &Path) -> u64 {
    WalkDir::new(folder).into_iter().filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len())).sum()
}
