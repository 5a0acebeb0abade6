//! The text files that a user names.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most that is read of a file. It is far above the size of the state of a stack with 100,000 resources.
pub const MAX_BYTES: u64 = 1 << 30;

/// A file that cannot be used. Its message is complete, and may quote the file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct InputError {
    path: PathBuf,
    problem: String,
}

impl InputError {
    pub fn new(path: &Path, problem: impl ToString) -> Self {
        Self { path: path.to_owned(), problem: problem.to_string() }
    }
}

/// The text of a file, which Windows may have given a byte order mark or written as UTF-16.
pub fn text(path: &Path) -> Result<String, InputError> {
    let unreadable = |error| InputError::new(path, format!("cannot read it: {error}"));
    let file = File::open(path).map_err(unreadable)?;
    let too_large = || InputError::new(path, "it is larger than 1 GiB");
    if file.metadata().map_err(unreadable)?.len() > MAX_BYTES {
        return Err(too_large());
    }
    let mut file = file.take(MAX_BYTES + 1);
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&mut file);
    let mut text = String::new();
    decoder.read_to_string(&mut text).map_err(unreadable)?;
    if file.limit() == 0 { Err(too_large()) } else { Ok(text) }
}
