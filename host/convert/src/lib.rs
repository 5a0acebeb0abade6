//! Turns a program in PCL, the language that `pulumi convert` and `pulumi import` hand over, into Rust.
//!
//! It does no I/O, and the same program and schemas give the same bytes. `syntax` parses the files, `lower` types them
//! against the `packages` and builds a tree of Rust, and `rust` decides what is moved or cloned, and lays the tree out.
//! A program's text reaches the result only through `rust::literal` and the generator's `Words`.

mod converted;
mod diagnostic;
//MODS
use wardian_codegen::Package;

pub use converted::{CRATES, Converted, UsedPackage};
pub use diagnostic::{Diagnostic, Position};

/// A file of PCL.
#[derive(Debug, Clone)]
pub struct Source {
    /// From the program's folder, with `/` between its parts.
    pub path: String,
    pub text: String,
}

/// Fetches what a program refers to. An error is a sentence, which is shown at the place that refers to it.
pub trait Loader: Send {
    /// A package's schema. That of `pulumi` itself is never asked for.
    fn package(&mut self, request: &PackageRequest) -> Result<Package, String>;

    /// The `.pp` files directly in a component's folder. The path is from the program's, and may start with `../`.
    fn folder(&mut self, path: &str) -> Result<Vec<Source>, String>;
}

/// A plugin, and what makes it serve another package than its own.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PackageRequest {
    pub name: String,
    pub version: Option<String>,
    pub download_url: Option<String>,
    pub parameterization: Option<Parameterization>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameterization {
    pub name: String,
    pub version: String,
    pub value: Vec<u8>,
}

/// Converts a program into the `src` folder of a project.
pub fn project(_: &[Source], _: &mut dyn Loader) -> Result<Converted, Vec<Diagnostic>> {
    Err(Vec::new())
}

/// Converts a program into code to paste. A name that it does not define is taken for a resource of the user's.
pub fn program(_: &[Source], _: &mut dyn Loader) -> Result<Converted, Vec<Diagnostic>> {
    Err(Vec::new())
}
