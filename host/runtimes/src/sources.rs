//! The runtimes' sources: those that a release build carries, or a debug build's checkout.

use std::io;

#[cfg(embedded_sources)]
include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// Names the sources that this executable's runtimes are built from. A built runtime has it in its file `VERSION`.
#[cfg(embedded_sources)]
pub fn source_version() -> io::Result<String> {
    Ok(VERSION.to_owned())
}

#[cfg(embedded_sources)]
pub(crate) fn files() -> io::Result<Vec<(String, Vec<u8>)>> {
    Ok(FILES.iter().map(|(name, contents)| (name.to_string(), contents.to_vec())).collect())
}

/// Names the sources that this executable's runtimes are built from. A built runtime has it in its file `VERSION`.
#[cfg(not(embedded_sources))]
pub fn source_version() -> io::Result<String> {
    Ok(crate::listing::digest(&files()?))
}

#[cfg(not(embedded_sources))]
pub(crate) fn files() -> io::Result<Vec<(String, Vec<u8>)>> {
    crate::listing::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../..").as_ref())
}
