//! Reads a component's file, and explains the common ways in which a file is not a component. A validator's messages
//! for these are less clear.

use std::io::ErrorKind;
use std::path::Path;

use wardian_grants::{Limit, Limits};

use crate::Defect;

const MAGIC: &[u8] = b"\0asm";

/// What follows the magic number and a 16-bit version in a core module. A component has 1 there.
const CORE_LAYER: [u8; 2] = [0, 0];

pub(crate) fn read(path: &Path, limits: &Limits) -> Result<Vec<u8>, Defect> {
    let unreadable = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Defect::Missing,
        _ => Defect::Unreadable(error),
    };
    let metadata = std::fs::metadata(path).map_err(unreadable)?;
    // Reading a pipe or a device might never end.
    if !metadata.is_file() {
        return Err(if metadata.is_dir() { Defect::Directory } else { Defect::Special });
    }
    if metadata.len() > limits.component_size {
        return Err(Defect::Limit(limits.exceeded(Limit::ComponentSize)));
    }
    check(std::fs::read(path).map_err(unreadable)?, limits)
}

pub(crate) fn check(bytes: Vec<u8>, limits: &Limits) -> Result<Vec<u8>, Defect> {
    if bytes.len() as u64 > limits.component_size {
        return Err(Defect::Limit(limits.exceeded(Limit::ComponentSize)));
    }
    match bytes.split_first_chunk::<8>() {
        _ if bytes.is_empty() => Err(Defect::Empty),
        _ if !bytes.starts_with(MAGIC) && !MAGIC.starts_with(&bytes) => Err(Defect::NotWasm),
        Some((header, _)) if header.ends_with(&CORE_LAYER) => Err(Defect::CoreModule),
        Some((_, sections)) if are_complete(sections) => Ok(bytes),
        _ => Err(Defect::Truncated),
    }
}

/// Whether no section is truncated. A section is an ID, a size in LEB128, and that many bytes.
fn are_complete(mut sections: &[u8]) -> bool {
    while let [_id, rest @ ..] = sections {
        let Some(last) = rest.iter().take(5).position(|byte| byte & 0x80 == 0) else {
            // A size of more than five bytes is wrong in another way, which the validator will name.
            return rest.len() >= 5;
        };
        let size = rest[..=last].iter().rev().fold(0, |size: usize, byte| size << 7 | usize::from(byte & 0x7f));
        let Some(next) = rest[last + 1..].get(size..) else { return false };
        sections = next;
    }
    true
}
