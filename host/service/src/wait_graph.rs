//! Finds the part of a wait graph that explains it: the causes, and what waits nearest to them.

use std::collections::{HashMap, HashSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::unionfind::UnionFind;
use wardian_report::{Edge, Vertex, VertexState, WaitGraph, clip};

use crate::proto;

/// What a finished operation keeps of its graph. That is at most about 3 MB.
const KEPT_VERTICES: usize = 2_000;
const KEPT_EDGES: usize = 10_000;
const KEPT_NAME_LENGTH: usize = 200;
const KEPT_LABEL_LENGTH: usize = 60;

/// Leaves out each relay that waits for one thing. What waited for the relay waits for that thing instead.
pub(crate) fn without_relays(graph: &WaitGraph) -> WaitGraph {
    let size = graph.vertices.len();
    let mut waits = vec![0; size];
    for edge in &graph.edges {
        waits[edge.from] += 1;
    }
    // Each set ends up with one vertex that stays. The relay that would close a cycle of relays is one that stays.
    let mut sets = UnionFind::new(size);
    let mut is_gone = vec![false; size];
    for edge in graph.edges.iter().filter(|edge| graph.vertices[edge.from].is_relay && waits[edge.from] == 1) {
        is_gone[edge.from] = sets.union(edge.from, edge.to);
    }
    let staying = Vec::from_iter((0..size).filter(|vertex| !is_gone[*vertex]));
    let places = HashMap::<_, _>::from_iter(staying.iter().enumerate().map(|(place, it)| (sets.find(*it), place)));
    let place = |vertex| places[&sets.find(vertex)];
    let edges = graph.edges.iter().filter(|edge| !is_gone[edge.from]);
    WaitGraph {
        vertices: staying.iter().map(|vertex| graph.vertices[*vertex].clone()).collect(),
        edges: edges
            .map(|edge| Edge { from: place(edge.from), to: place(edge.to), label: edge.label.clone() })
            .collect(),
    }
}

/// The vertices that wait for themselves, directly or not.
pub(crate) fn in_cycles(graph: &WaitGraph) -> Vec<usize> {
    let edges = graph.edges.iter().map(|edge| (edge.from, edge.to));
    let digraph = DiGraph::<(), (), usize>::from_edges(edges);
    let cycles = kosaraju_scc(&digraph).into_iter().filter(|it| it.len() > 1 || digraph.contains_edge(it[0], it[0]));
    cycles.flatten().map(|vertex| vertex.index()).collect()
}

/// Where the waiting ends: in cycles, then in what Wardian cannot see, then in what is at work.
pub(crate) fn roots(graph: &WaitGraph) -> Vec<usize> {
    let in_state = |state| (0..graph.vertices.len()).filter(move |index| graph.vertices[*index].state == state);
    in_cycles(graph).into_iter().chain(in_state(VertexState::Open)).chain(in_state(VertexState::Working)).collect()
}

/// At most `limit` vertices, breadth first from `starts`, with at most `fan_out` new neighbours of each vertex. If the
/// whole graph fits, the vertices that the search has not reached come last.
pub(crate) fn nearest(graph: &WaitGraph, starts: &[usize], fan_out: usize, limit: usize) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); graph.vertices.len()];
    // What a vertex waits for comes before what waits for it.
    for edge in &graph.edges {
        neighbours[edge.from].push(edge.to);
    }
    for edge in &graph.edges {
        neighbours[edge.to].push(edge.from);
    }
    let mut seen = HashSet::new();
    let mut found = Vec::from_iter(starts.iter().copied().filter(|start| seen.insert(*start)));
    let mut next = 0;
    while next < found.len() && found.len() < limit {
        found.extend(neighbours[found[next]].iter().filter(|vertex| seen.insert(**vertex)).take(fan_out));
        next += 1;
    }
    if graph.vertices.len() <= limit {
        found.extend((0..graph.vertices.len()).filter(|vertex| !seen.contains(vertex)));
    }
    found.truncate(limit);
    found
}

/// What is kept of a graph once its operation has ended.
pub(crate) fn to_keep(graph: &WaitGraph) -> proto::InspectOperationResponse {
    let kept = nearest(graph, &roots(graph), usize::MAX, KEPT_VERTICES);
    let places = HashMap::<_, _>::from_iter(kept.iter().enumerate().map(|(place, index)| (*index, place)));
    let vertex = |index: &usize| {
        let vertex = graph.vertices[*index].clone();
        Vertex { name: clip(&vertex.name, KEPT_NAME_LENGTH), ..vertex }
    };
    let edge = |Edge { from, to, label }: &Edge| {
        Some(Edge { from: *places.get(from)?, to: *places.get(to)?, label: clip(label, KEPT_LABEL_LENGTH) })
    };
    let mut edges = Vec::from_iter(graph.edges.iter().filter_map(edge));
    edges.sort_by_key(|edge| edge.from.min(edge.to));
    edges.truncate(KEPT_EDGES);
    let part = WaitGraph { vertices: kept.iter().map(vertex).collect(), edges };
    proto::InspectOperationResponse {
        graph_json: serde_json::json!(part).to_string(),
        omitted_vertices: (graph.vertices.len() - kept.len()) as u64,
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A vertex that waits for no other is open.
    pub fn graph_of(size: usize, edges: &[(usize, usize)]) -> WaitGraph {
        let waiters = HashSet::<_>::from_iter(edges.iter().map(|(from, _)| *from));
        let vertex = |index: usize| Vertex {
            state: if waiters.contains(&index) { VertexState::Blocked } else { VertexState::Open },
            ..Vertex::working(&format!("v{index}"))
        };
        let edges = edges.iter().map(|&(from, to)| Edge { from, to, label: "input".into() });
        WaitGraph { vertices: (0..size).map(vertex).collect(), edges: edges.collect() }
    }

    #[test]
    fn a_path_between_two_cycles_is_no_cause() {
        let mut cycles = in_cycles(&graph_of(5, &[(0, 1), (1, 0), (1, 2), (2, 3), (3, 3), (4, 0)]));
        cycles.sort();
        assert_eq!(cycles, [0, 1, 3]);
    }

    #[test]
    fn a_relay_goes_unless_it_explains_something() {
        let mut graph = graph_of(9, &[(0, 1), (1, 2), (2, 3), (4, 3), (4, 0), (5, 6), (6, 5), (7, 0)]);
        for relay in [1, 2, 4, 5, 6, 7, 8] {
            graph.vertices[relay].is_relay = true;
        }
        let WaitGraph { vertices, edges } = without_relays(&graph);
        let edges =
            Vec::from_iter(edges.iter().map(|it| format!("{}>{}", vertices[it.from].name, vertices[it.to].name)));
        assert_eq!(Vec::from_iter(vertices.iter().map(|it| &*it.name)), ["v0", "v3", "v4", "v6", "v8"]);
        assert_eq!(edges, ["v0>v3", "v4>v3", "v4>v0", "v6>v6"]);
    }

    #[test]
    fn a_long_chain_keeps_the_end_that_has_the_cause() {
        let chain = Vec::from_iter((0..99_999).map(|index| (index, index + 1)));
        let kept = to_keep(&graph_of(100_000, &chain));
        let graph: WaitGraph = serde_json::from_str(&kept.graph_json).unwrap();
        assert_eq!((kept.omitted_vertices, graph.edges.len()), (98_000, 1_999));
        assert_eq!((&*graph.vertices[0].name, roots(&graph)), ("v99999", vec![0]));
    }
}
