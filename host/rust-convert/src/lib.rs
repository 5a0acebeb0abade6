//! Turns a program in PCL, the language that `pulumi convert` and `pulumi import` hand over, into Rust.
//!
//! The same program and schemas give the same bytes. `syntax` parses the files, `lower` types them
//! against the `packages` and builds a tree of Rust, and `rust` decides what is moved or cloned, and lays the tree out.
//! A program's text reaches the result only through `rust::literal` and the generator's `Words`. None of these
//! does I/O: that is left to `project`, which reads the program's files and writes the new project.

mod converted;
mod diagnostic;
mod lower;
mod packages;
#[cfg(feature = "project")]
pub mod project;
mod rust;
mod syntax;
mod typed;

use lower::Purpose;
use wardian_rust_codegen::Package;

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
pub fn project(sources: &[Source], loader: &mut dyn Loader) -> Result<Converted, Vec<Diagnostic>> {
    convert(sources, loader, Purpose::Project)
}

/// Converts a program into code to paste. A name that it does not define is taken for a resource of the user's.
pub fn program(sources: &[Source], loader: &mut dyn Loader) -> Result<Converted, Vec<Diagnostic>> {
    convert(sources, loader, Purpose::Pasting)
}

/// The limits on nesting keep every recursion within this, even unoptimised. Only what is used of it is ever mapped.
const STACK: usize = 256 << 20;

fn convert(sources: &[Source], loader: &mut dyn Loader, purpose: Purpose) -> Result<Converted, Vec<Diagnostic>> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK);
        match thread.spawn_scoped(scope, || lower::convert(sources, loader, purpose)) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => {
                let (message, start) =
                    (format!("no thread could be started: {error}"), Position { line: 1, column: 1, byte: 0 });
                let file = sources.first().map(|source| source.path.clone()).unwrap_or_default();
                Err(vec![Diagnostic { message, file, start, end: start }])
            }
        }
    })
}
