//! Rust as a tree, and the passes that make text of it. Nothing here knows PCL.

mod build;
mod code;
mod imports;
mod layout;
mod line;
pub mod literal;
mod ownership;

use std::collections::BTreeSet;

pub use code::{Access, Capture, Code, CodeKind, Variable};
pub use imports::{is_taken, path};

/// A finished file.
pub struct File {
    pub text: String,
    /// The path of each item that it names.
    pub paths: BTreeSet<String>,
}

/// Writes the items of the module at `module`, such as `crate::web`.
pub fn file(module: &str, items: Vec<Code>) -> File {
    let mut items = Code::block(items);
    let variables = ownership::resolve(&mut items);
    let (imports, paths) = imports::resolve(&mut items, module, &variables);
    File { text: imports + &layout::lines(&items.parts), paths }
}
