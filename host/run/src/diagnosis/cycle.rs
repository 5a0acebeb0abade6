//! Loops in the wait graph.

use std::collections::{HashMap, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use wardian_report::{Code, Report};

use super::graph::Graph;

/// How many steps of a loop are spelled out.
const STEPS_SHOWN: usize = 10;

/// The sets of vertices that wait for one another. Each starts with the one that a report should start from.
pub(super) fn find<'a>(graph: &'a Graph) -> impl Iterator<Item = Vec<NodeIndex>> + 'a {
    // Kosaraju's, because petgraph's Tarjan recurses, and chains are long.
    let is_loop = |set: &Vec<NodeIndex>| set.len() > 1 || graph.waits.contains_edge(set[0], set[0]);
    kosaraju_scc(&graph.waits).into_iter().filter(is_loop).map(|mut set| {
        set.sort_by_key(|vertex| {
            (!graph.is_resource(*vertex), graph.is_plumbing(*vertex), graph.site(*vertex), *vertex)
        });
        set
    })
}

/// The edges of the shortest loop from `start` back to itself, or none if it is on no loop.
pub(super) fn shortest_through(graph: &Graph, start: NodeIndex) -> Vec<EdgeIndex> {
    let mut reached_by = HashMap::new();
    let mut queue = VecDeque::from([start]);
    while let Some(vertex) = queue.pop_front().filter(|_| !reached_by.contains_key(&start)) {
        for edge in graph.waits.edges(vertex) {
            reached_by.entry(edge.target()).or_insert_with(|| {
                queue.push_back(edge.target());
                edge
            });
        }
    }
    let previous =
        |edge: &&petgraph::graph::EdgeReference<_>| reached_by.get(&edge.source()).filter(|_| edge.source() != start);
    let mut path: Vec<_> = std::iter::successors(reached_by.get(&start), previous).map(|edge| edge.id()).collect();
    path.reverse();
    path
}

/// One thing that the user knows waiting for the next, with the plumbing between them left out.
struct Step {
    from: NodeIndex,
    first: EdgeIndex,
    last: EdgeIndex,
}

pub(super) fn explain(graph: &Graph, set: &[NodeIndex]) -> (Report, NodeIndex) {
    let start = set[0];
    let mut steps: Vec<Step> = Vec::new();
    for edge in shortest_through(graph, start) {
        let from = graph.waits.raw_edges()[edge.index()].source();
        match steps.last_mut().filter(|_| graph.is_plumbing(from)) {
            Some(step) => step.last = edge,
            None => steps.push(Step { from, first: edge, last: edge }),
        }
    }

    let title = format!("{} waits for itself", graph.name(start));
    let mut report =
        Report::error(Code::Cycle, title, "remove one of these waits, or move it into a resource of its own");
    for (index, step) in steps.iter().enumerate().take(STEPS_SHOWN) {
        let next = graph.name(steps.get(index + 1).map_or(start, |next| next.from));
        let (first, last) = (&graph.waits[step.first], &graph.waits[step.last]);
        let wanted =
            if step.first == step.last || last.label.is_empty() { next } else { format!("{} of {next}", last.label) };
        let text = match first.label.as_str() {
            "" => format!("waits for {wanted}"),
            named if first.names_a_property() => format!("{named} waits for {wanted}"),
            role => format!("waits for {wanted}, {role}"),
        };
        let site = first.site.unwrap_or(graph.site(step.from));
        // Resources that one line declares in a loop cannot each have a label.
        let taken = report.labels.iter().any(|label| label.site == *site) || site.file.is_empty();
        report =
            if taken { report.note(format!("{}: {text}", graph.name(step.from))) } else { report.label(site, text) };
    }
    if steps.len() > STEPS_SHOWN {
        report = report.note(format!("the loop has {} more steps", steps.len() - STEPS_SHOWN));
    }
    (report, start)
}
