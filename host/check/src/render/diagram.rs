//! A check's resources as a diagram, for Mermaid and Graphviz. An arrow points from a resource to a dependency, and a
//! dotted arrow to its parent.

use std::collections::HashMap;

use wardian_engine_mock::provider_urn;
use wardian_report::{dot_text, mermaid_text};

use crate::Checked;
use crate::plan::{Change, PlannedResource};

impl Checked {
    pub fn to_mermaid(&self) -> String {
        let mut lines = vec!["flowchart RL".to_owned()];
        for (index, planned) in self.plan.resources.iter().enumerate() {
            lines.push(format!("  r{index}[\"{}\"]", self.caption(planned, mermaid_text, "<br>")));
            if let Some(fill) = self.fill(planned) {
                lines.push(format!("  style r{index} fill:{fill},color:#000"));
            }
        }
        let arrow = |(from, to, parent)| format!("  r{from} {} r{to}", if parent { "-.->" } else { "-->" });
        lines.extend(self.edges().into_iter().map(arrow));
        lines.join("\n") + "\n"
    }

    pub fn to_dot(&self) -> String {
        let mut lines = vec!["digraph resources {".to_owned(), "  rankdir=RL;".into(), "  node [shape=box];".into()];
        for (index, planned) in self.plan.resources.iter().enumerate() {
            let fill = self.fill(planned).map(|fill| format!(", style=filled, fillcolor=\"{fill}\""));
            let caption = self.caption(planned, dot_text, "\\n");
            lines.push(format!("  r{index} [label=\"{caption}\"{}];", fill.unwrap_or_default()));
        }
        let arrow = |(from, to, parent)| format!("  r{from} -> r{to}{};", if parent { " [style=dotted]" } else { "" });
        lines.extend(self.edges().into_iter().map(arrow));
        lines.join("\n") + "\n}\n"
    }

    fn caption(&self, planned: &PlannedResource, quote: fn(&str) -> String, line_end: &str) -> String {
        let mut lines =
            [&planned.resource.name, &planned.resource.kind].map(|text| quote(&self.secrets.mask(text))).to_vec();
        if self.fill(planned).is_some() {
            let (_, description) = planned.change.sign_and_description();
            lines.push(description.to_owned());
        }
        lines.join(line_end)
    }

    fn fill(&self, planned: &PlannedResource) -> Option<&'static str> {
        match planned.change {
            _ if !self.compared => None,
            Change::Create | Change::Import => Some("#d3f0d3"),
            Change::Update | Change::Replace => Some("#fbe7b2"),
            Change::Delete => Some("#f8d0d0"),
            Change::MaybeUpdate | Change::MaybeDelete => Some("#e4e4e4"),
            Change::Unchecked | Change::Read | Change::Same => None,
        }
    }

    /// The indices of each arrow's ends, and whether it points to a parent.
    fn edges(&self) -> Vec<(usize, usize, bool)> {
        let resources = self.plan.resources.iter().map(|planned| &planned.resource).enumerate();
        let indices: HashMap<&str, usize> =
            resources.clone().map(|(index, resource)| (resource.urn.as_str(), index)).collect();
        let mut edges = Vec::new();
        for (from, resource) in resources {
            let needed = resource.dependencies.iter().map(String::as_str).chain([provider_urn(&resource.provider)]);
            let ends = needed.map(|urn| (urn, false)).chain([(resource.parent.as_str(), true)]);
            edges.extend(ends.filter_map(|(urn, parent)| Some((from, *indices.get(urn)?, parent))));
        }
        edges.sort_unstable();
        edges.dedup();
        edges
    }
}
