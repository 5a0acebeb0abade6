//! The files that a guest is granted, at their real paths.
//!
//! The guest is given `/`, so that every path comes to the host. Each is resolved here one name at a time, and nothing
//! is opened unless a grant covers it. What exists and is not granted is a denial, however the guest looks for it. A
//! directory's descriptor is only its path, so it never gives more access than the path would.

mod access;
mod changes;
mod code_tree;
mod directories;
mod disk;
mod ownership;
mod resolve;
mod results;

pub(crate) use access::GrantedPaths;
pub(crate) use code_tree::{CodeTree, Found};
pub use directories::{DirectoryError, ReadableDirectories};
pub(crate) use disk::{Disk, NULL_DEVICE, OpenMode};
pub(crate) use resolve::GuestPath;
pub(crate) use results::{DeniedPath, FileError, FileKind, Stat};
