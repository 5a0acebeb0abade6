//! Finds an interpreted language's runtime, or builds it from the sources that the executable carries. It also runs
//! the package managers of those languages.
//!
//! A runtime is a folder that holds the component `engine.wasm` and its library. Its `build.sh` makes it.

mod build;
#[cfg(not(embedded_sources))]
mod listing;
mod runtime;
mod sources;
#[cfg(test)]
mod tests;
pub mod tools;

pub use runtime::{COMPONENT, Runtime, RuntimeError};
pub use sources::source_version;
