//! Checks the directory in which a guest wants a command to run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wardian_grants::{Authorizer, Denial, Grants};
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::resolve::{Intent, lossy_string};
use super::{FileError, GrantedPaths, GuestPath};
use crate::Mounts;

/// The directories that a guest could list through WASI.
pub struct ReadableDirectories(GrantedPaths);

#[derive(Debug)]
pub enum DirectoryError {
    Denied(Denial),
    Missing,
    NotDirectory,
}

impl ReadableDirectories {
    /// The authorizer is told of the grants that are used.
    pub fn new(grants: Grants, mounts: &Mounts, authorizer: Arc<dyn Authorizer>) -> Self {
        Self(GrantedPaths::new(grants, mounts, Some(authorizer)))
    }

    /// The real path of the directory at an absolute path.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, DirectoryError> {
        let resolved = self.0.resolve(GuestPath::absolute(&lossy_string(path)), true, Intent::Read)?;
        resolved.require_directory()?;
        resolved.base_for_read()?;
        Ok(resolved.path)
    }
}

impl From<FileError> for DirectoryError {
    fn from(error: FileError) -> Self {
        match error {
            FileError::Denied(denied) => Self::Denied(denied.denial()),
            _ if error.code() == ErrorCode::NotDirectory => Self::NotDirectory,
            _ => Self::Missing,
        }
    }
}
