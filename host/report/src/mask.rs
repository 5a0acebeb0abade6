//! Applies a run's masking to every piece of text that a program can influence.

use crate::{Edge, Label, Report, Site, Vertex, WaitGraph, clip};

/// A program can make a text of any length. It is cut after masking, since part of a secret would not be masked.
const LONGEST_TEXT: usize = 16_000;

/// Returns its argument with the secrets in it replaced.
pub type Mask<'a> = &'a dyn Fn(&str) -> String;

impl Site {
    fn masked(&self, mask: Mask<'_>) -> Self {
        Self { file: mask(&self.file), line: self.line, column: self.column }
    }
}

impl Report {
    /// A copy without secrets, and with very long texts cut short.
    pub fn masked(&self, mask: Mask<'_>) -> Self {
        let mask = &|text: &str| clip(&mask(text), LONGEST_TEXT);
        let label = |label: &Label| Label { site: label.site.masked(mask), text: mask(&label.text) };
        Self {
            severity: self.severity,
            code: self.code,
            title: mask(&self.title),
            urn: self.urn.as_deref().map(mask),
            labels: self.labels.iter().map(label).collect(),
            notes: self.notes.iter().map(|note| mask(note)).collect(),
            help: mask(&self.help),
        }
    }
}

impl WaitGraph {
    /// A copy without secrets, and with very long texts cut short.
    pub fn masked(&self, mask: Mask<'_>) -> Self {
        let mask = &|text: &str| clip(&mask(text), LONGEST_TEXT);
        let vertex = |vertex: &Vertex| Vertex {
            name: mask(&vertex.name),
            site: vertex.site.as_ref().map(|site| site.masked(mask)),
            ..*vertex
        };
        let edge = |edge: &Edge| Edge { from: edge.from, to: edge.to, label: mask(&edge.label) };
        Self { vertices: self.vertices.iter().map(vertex).collect(), edges: self.edges.iter().map(edge).collect() }
    }
}
