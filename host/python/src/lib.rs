//! Python as a [`Language`](wardian_project::Language).
//!
//! Nothing is built for a project: its program is the Python runtime, with the settings and the code that this crate
//! finds by reading the project's environment. Only `pulumi install` starts that environment's interpreter.

mod code;
mod environment;
mod error;
mod installed;
mod installer;
mod language;
mod machine;
mod new;
mod options;
mod poetry;
mod project;
mod shipment;
#[cfg(test)]
mod tests;
mod variables;

pub use error::PythonError;
pub use language::{Python, RUNTIME};
pub use new::new_project;
