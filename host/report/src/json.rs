//! The outcome of a run, for tools.

use serde::Serialize;

use crate::{Report, WaitGraph};

/// Grows when a field is removed or changes its meaning. New fields may appear without that.
const JSON_VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    succeeded: bool,
    reports: &'a [Report],
    graph: &'a WaitGraph,
}

/// Writes one JSON document. Mask the parts beforehand, with [`Report::masked`] and [`WaitGraph::masked`].
pub fn to_json(succeeded: bool, reports: &[Report], graph: &WaitGraph) -> String {
    let document = Document { version: JSON_VERSION, succeeded, reports, graph };
    serde_json::to_string_pretty(&document).expect("the document holds only strings, integers and lists") + "\n"
}
