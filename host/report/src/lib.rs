//! Reports and wait graphs as data, and their renderings. Nothing here does I/O.
//!
//! Every rendering masks first and escapes afterwards, because a secret that has been escaped no longer matches.

mod code;
mod diagram;
mod escape;
mod graph;
mod json;
mod mask;
mod report;
mod span;
mod style;
mod summary;
mod text;
mod vocabulary;

pub use code::Code;
pub use diagram::{dot_text, mermaid_text};
pub use escape::{clip, one_line, printable};
pub use graph::{Edge, Vertex, VertexState, WaitGraph};
pub use json::to_json;
pub use mask::Mask;
pub use report::{Label, Report, Severity, Site};
pub use style::Style;
pub use text::Renderer;
pub use vocabulary::Vocabulary;
