//! A project as it is uploaded to a service.
//!
//! An archive is a **manifest**, which names **listings**, which name files. Listings and files are **contents**, which
//! are named by their digests. So the manifest's digest covers the whole project, and a change to one file changes one
//! listing.

mod checkout;
mod content;
mod manifest;
mod pack;
mod selection;
#[cfg(test)]
mod tests;
mod tree;

pub use checkout::{Objects, check_out};
pub use content::{Digest, MAX_FILE_BYTES, decompress};
pub use manifest::{AbsentNames, Manifest, ProgramKind};
pub use pack::{PackError, Packed, ProgramSource, pack};
pub use tree::{ArchiveError, Entry, EntryKind, MAX_LISTED_BYTES, Tree};
