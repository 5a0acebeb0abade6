//! Generates a typed Rust SDK from a provider's schema. The same schema gives the same bytes.
//!
//! `schema` binds the JSON, `naming` gives each item its path and its cargo feature, and `emit` writes the files. A
//! schema's text reaches those only through `naming::words`, `emit::literal` and `emit::docs`. None of
//! them does I/O: that is left to `project`, which writes the crates into a user's project.

mod emit;
pub mod naming;
#[cfg(feature = "project")]
pub mod project;
pub mod schema;

use std::collections::BTreeMap;

pub use emit::{generate, generate_on_demand};
pub use schema::{Package, Reference, SchemaError};

/// Where a generated crate finds its dependencies. Paths are absolute, or relative to the crate.
#[derive(Debug, Clone)]
pub struct Layout {
    /// The `wardian` crate.
    pub sdk_path: String,
    /// The packages that the schema refers to, by name, each with its crate's path. A reference to any other package
    /// becomes an untyped value, with a warning.
    pub references: BTreeMap<String, (Package, String)>,
}

impl Default for Layout {
    fn default() -> Self {
        Self { sdk_path: "../wardian".into(), references: BTreeMap::new() }
    }
}

/// A crate, ready to be written out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Generated {
    /// By relative path, with `/` between its parts. No path leads out of the crate.
    pub files: BTreeMap<String, Vec<u8>>,
    pub warnings: Vec<String>,
}
