//! The result of a conversion.

use std::collections::BTreeMap;

use wardian_rust_codegen::Package;

use crate::{Diagnostic, PackageRequest};

/// Every crate from the registry that converted code may use, with its value in `Cargo.toml`.
pub const CRATES: &[(&str, &str)] = &[
    ("base64", r#""0.22""#),
    ("serde", r#"{ version = "1", features = ["derive"] }"#),
    ("serde_json", r#""1""#),
    ("sha1", r#""0.10""#),
    ("sha2", r#""0.10""#),
    ("unicode-segmentation", r#""1""#),
];

/// A program in Rust, and what it needs.
#[derive(Debug, Clone)]
pub struct Converted {
    /// By relative path, with `/` between its parts.
    pub files: BTreeMap<String, String>,
    /// The packages that the code names, and those that the program declares.
    pub packages: Vec<UsedPackage>,
    /// The entries of [`CRATES`] that the code uses.
    pub crates: Vec<(String, String)>,
    /// The executables that its hooks run, which need the grant `commands`.
    pub commands: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug, Clone)]
pub struct UsedPackage {
    pub request: PackageRequest,
    pub package: Package,
    /// The cargo features that the code needs. A small package has all of its own on, and lists none.
    pub features: Vec<String>,
}

impl Converted {
    /// The lines under `[dependencies]`, except the line for the SDK.
    pub fn dependencies(&self, path_of: impl Fn(&Package) -> String) -> String {
        let package = |UsedPackage { package, features, .. }: &UsedPackage| {
            let mut entry = toml_edit::InlineTable::new();
            entry.insert("path", path_of(package).into());
            if !features.is_empty() {
                entry.insert("features", features.iter().collect());
            }
            format!("{} = {entry}\n", package.crate_name())
        };
        let crates = self.crates.iter().map(|(name, value)| format!("{name} = {value}\n"));
        self.packages.iter().map(package).chain(crates).collect()
    }
}
