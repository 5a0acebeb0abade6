//! The SDK's source. It is on no registry, so the executable carries it and writes it into projects.

use std::path::Path;

use crate::{WriteError, write_crate};

/// The SDK's crate.
pub(crate) const NAME: &str = "wardian";

/// Where a project keeps its copy.
pub(crate) const DIRECTORY: &str = "sdks/wardian";

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sdk_files.rs"));

/// Makes `directory` hold this version of the SDK, and says whether that changed anything.
pub(crate) fn write(directory: &Path) -> Result<bool, WriteError> {
    write_crate(directory, FILES.iter().map(|(name, contents)| (Path::new(name), *contents)))
}
