//! TypeScript and JavaScript as a [`Language`](wardian_project::Language).
//!
//! Nothing is built for a project: its program is the Node.js runtime, with the settings and the code that this crate
//! finds. Only `pulumi install`, `pulumi about` and `wardian doctor` start any of the project's tools.

mod code;
mod error;
mod installed;
mod language;
mod manifest;
mod new;
mod node_arguments;
mod options;
mod package_manager;
mod project;
#[cfg(test)]
mod tests;
mod tsconfig;
mod variables;

pub use error::NodeError;
pub use language::{Nodejs, RUNTIME};
pub use new::new_project;
