//! A wait graph for Graphviz and for Mermaid. An arrow points from what waits to what it waits for.

use crate::escape::{clip, one_line};
use crate::{Edge, Vertex, VertexState, WaitGraph};

/// Graphviz refuses very long strings, and a box has no room for them.
const MAX_TEXT_CHARS: usize = 200;

const WORKING_FILL: &str = "#d3f0d3";
const OPEN_FILL: &str = "#f8d0d0";

impl WaitGraph {
    pub fn to_dot(&self) -> String {
        let mut lines = vec!["digraph waits {".to_owned(), "  rankdir=LR;".into(), "  node [shape=box];".into()];
        for (index, vertex) in self.vertices.iter().enumerate() {
            let fill = match vertex.state {
                VertexState::Working => format!(", style=filled, fillcolor=\"{WORKING_FILL}\""),
                VertexState::Open => format!(", style=\"filled,bold\", fillcolor=\"{OPEN_FILL}\""),
                VertexState::Blocked => String::new(),
            };
            lines.push(format!("  v{index} [label=\"{}\"{fill}];", caption(vertex, dot_text, "\\n")));
        }
        for Edge { from, to, label } in self.valid_edges() {
            let label = if label.is_empty() { String::new() } else { format!(" [label=\"{}\"]", dot_text(label)) };
            lines.push(format!("  v{from} -> v{to}{label};"));
        }
        lines.join("\n") + "\n}\n"
    }

    pub fn to_mermaid(&self) -> String {
        let mut lines = vec!["flowchart LR".to_owned()];
        for (index, vertex) in self.vertices.iter().enumerate() {
            let class = match vertex.state {
                VertexState::Working => ":::working",
                VertexState::Open => ":::open",
                VertexState::Blocked => "",
            };
            // Mermaid cannot parse an empty string.
            let caption = Some(caption(vertex, mermaid_text, "<br>")).filter(|text| !text.is_empty());
            lines.push(format!("  v{index}[\"{}\"]{class}", caption.as_deref().unwrap_or(" ")));
        }
        for Edge { from, to, label } in self.valid_edges() {
            let label = if label.is_empty() { String::new() } else { format!("|\"{}\"|", mermaid_text(label)) };
            lines.push(format!("  v{from} -->{label} v{to}"));
        }
        lines.push(format!("  classDef working fill:{WORKING_FILL},color:#000"));
        lines.push(format!("  classDef open fill:{OPEN_FILL},color:#000,stroke-width:3px"));
        lines.join("\n") + "\n"
    }

    /// The edges whose ends both exist. A graph that was read from JSON may have others.
    pub(crate) fn valid_edges(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|edge| edge.from.max(edge.to) < self.vertices.len())
    }
}

fn caption(vertex: &Vertex, quote: fn(&str) -> String, line_end: &str) -> String {
    match vertex.site.as_ref().filter(|site| !site.file.is_empty()) {
        Some(site) => [quote(&vertex.name), quote(&site.to_string())].join(line_end),
        None => quote(&vertex.name),
    }
}

/// Escapes text for a quoted string in DOT.
pub fn dot_text(text: &str) -> String {
    one_line(&clip(text, MAX_TEXT_CHARS)).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// Escapes text for a quoted string in Mermaid. Mermaid reads HTML, Markdown and directives even inside quotes, so all
/// but harmless punctuation becomes a numeric entity.
pub fn mermaid_text(text: &str) -> String {
    let mut quoted = String::new();
    for c in one_line(&clip(text, MAX_TEXT_CHARS)).chars() {
        if c.is_ascii_punctuation() && !"(),-./:".contains(c) {
            quoted += &format!("#{};", u32::from(c));
        } else {
            quoted.push(c);
        }
    }
    quoted
}
