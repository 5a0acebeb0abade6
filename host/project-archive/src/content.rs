//! Contents, which travel and are stored compressed.

use std::fmt;
use std::io::Read;

use flate2::read::GzDecoder;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use crate::ArchiveError;

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// A SHA-256 as 64 digits in lower case, which is safe as a file's name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(digest(&SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Digest {
    type Error = ArchiveError;

    fn try_from(text: String) -> Result<Self, ArchiveError> {
        let is_digest = text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if is_digest { Ok(Self(text)) } else { Err(ArchiveError::NotADigest) }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The bytes in a gzip stream, which must have this digest. Little more than [`MAX_FILE_BYTES`] is ever inflated.
pub fn decompress(compressed: &[u8], expected: &Digest) -> Result<Vec<u8>, ArchiveError> {
    let mut bytes = Vec::new();
    let read = GzDecoder::new(compressed).take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(ArchiveError::FileTooLarge(expected.to_string()));
    }
    if read.is_err() || Digest::of(&bytes) != *expected {
        return Err(ArchiveError::WrongContent(expected.clone()));
    }
    Ok(bytes)
}
