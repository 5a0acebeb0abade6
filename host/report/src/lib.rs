//! Reports and wait graphs as data, and their renderings. Nothing here does I/O.

mod code;
mod graph;
mod report;

pub use code::Code;
pub use graph::{Edge, Standing, Vertex, WaitGraph};
pub use report::{Label, Report, Severity, Site};
