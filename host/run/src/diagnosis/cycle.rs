//! Loops in the wait graph.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use wardian_report::{Code, Report};

use super::graph::JoinedGraph;

/// How many hops of a loop are spelled out.
const HOPS_SHOWN: usize = 10;

/// The sets of vertices that wait for one another. The first vertex of each set is where its report should start.
pub(super) fn find<'a>(graph: &'a JoinedGraph) -> impl Iterator<Item = Vec<NodeIndex>> + 'a {
    // Kosaraju's algorithm, because petgraph's Tarjan recurses, and dependency chains can be long.
    let is_loop = |set: &Vec<NodeIndex>| set.len() > 1 || graph.waits.contains_edge(set[0], set[0]);
    kosaraju_scc(&graph.waits).into_iter().filter(is_loop).map(|mut set| {
        set.sort_by_key(|vertex| {
            (!graph.is_resource(*vertex), graph.is_pass_through(*vertex), graph.site(*vertex), *vertex)
        });
        set
    })
}

/// The edges of the shortest loop from `start` back to itself, or an empty list if `start` is on no loop.
pub(super) fn shortest_through(graph: &JoinedGraph, start: NodeIndex) -> Vec<EdgeIndex> {
    let mut reached_by = HashMap::new();
    let mut queue = VecDeque::from([start]);
    while !reached_by.contains_key(&start)
        && let Some(vertex) = queue.pop_front()
    {
        for edge in graph.waits.edges(vertex) {
            if let Entry::Vacant(unreached) = reached_by.entry(edge.target()) {
                unreached.insert(edge);
                queue.push_back(edge.target());
            }
        }
    }
    // Walk the loop backwards, from the edge that closes it.
    let mut path = Vec::new();
    let mut vertex = start;
    while let Some(edge) = reached_by.get(&vertex) {
        path.push(edge.id());
        vertex = edge.source();
        if vertex == start {
            break;
        }
    }
    path.reverse();
    path
}

/// The stretch of a loop from one vertex that the user knows to the next, with the pass-through vertices left out.
struct Hop {
    from: NodeIndex,
    first: EdgeIndex,
    last: EdgeIndex,
}

/// Returns the report for a set from [`find`], and the vertex that the report is about.
pub(super) fn explain(graph: &JoinedGraph, set: &[NodeIndex]) -> (Report, NodeIndex) {
    let start = set[0];
    let mut hops: Vec<Hop> = Vec::new();
    for edge in shortest_through(graph, start) {
        let from = graph.waits.raw_edges()[edge.index()].source();
        match hops.last_mut() {
            Some(hop) if graph.is_pass_through(from) => hop.last = edge,
            _ => hops.push(Hop { from, first: edge, last: edge }),
        }
    }

    let title = format!("{} waits for itself", graph.name(start));
    let mut report =
        Report::error(Code::Cycle, title, "remove one of these waits, or move it into a resource of its own");
    for (index, hop) in hops.iter().enumerate().take(HOPS_SHOWN) {
        let next = graph.name(hops.get(index + 1).map_or(start, |next| next.from));
        let first = &graph.waits[hop.first];
        let last = &graph.waits[hop.last];
        let wanted =
            if hop.first == hop.last || last.label.is_empty() { next } else { format!("{} of {next}", last.label) };
        let text = match first.label.as_str() {
            "" => format!("waits for {wanted}"),
            named if first.names_a_property() => format!("{named} waits for {wanted}"),
            role => format!("waits for {wanted}, {role}"),
        };
        let site = first.site.unwrap_or(graph.site(hop.from));
        // Resources that one line declares in a loop cannot each have a label.
        let taken = report.labels.iter().any(|label| label.site == *site) || site.file.is_empty();
        report =
            if taken { report.note(format!("{}: {text}", graph.name(hop.from))) } else { report.label(site, text) };
    }
    if hops.len() > HOPS_SHOWN {
        report = report.note(format!("the loop has {} more steps", hops.len() - HOPS_SHOWN));
    }
    (report, start)
}
