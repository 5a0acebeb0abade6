//! Finds the root causes of a stall: the places in the wait graph where waiting starts.

use std::collections::{HashSet, VecDeque};

use petgraph::Direction::Incoming;
use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use wardian_report::{Code, Report, Vocabulary, WaitGraph};

use super::graph::{JoinedGraph, WaitNode};
use super::{GapTolerance, cycle, failure, summarize};
use crate::contract::{Setter, Site, Snapshot};
use crate::entity::EntityState;
use crate::run::Run;

/// What is kept of a stall for the end of the run.
pub(crate) struct Stall {
    pub graph: WaitGraph,
    pub(super) preview_stops: Vec<PreviewStop>,
}

/// A place where a preview stopped because of the code that it had skipped.
pub(super) struct PreviewStop {
    pub site: Site,
    /// A summary of what was waiting behind it.
    pub blocked: Option<String>,
}

impl Stall {
    /// Whether this is a preview that stalled behind code that an unknown made it skip.
    pub fn is_caused_by_gaps(&self) -> bool {
        !self.preview_stops.is_empty()
    }
}

/// A loop, or one vertex that waits for nothing in the graph.
struct RootCause {
    vertices: Vec<NodeIndex>,
    /// Whether it would be a fault even if everything that was skipped or failed had run.
    certain: bool,
}

/// What waits for a cause, directly or not.
struct Blocked {
    /// The nearest resource, or else the nearest vertex that the user would know, with the edge by which it waits.
    nearest: Option<(NodeIndex, EdgeIndex)>,
    /// Nearest first.
    all: Vec<NodeIndex>,
}

pub(crate) fn explain_stall(run: &Run, snapshot: &Snapshot, tolerance: GapTolerance) -> (Stall, Vec<Report>) {
    let graph = JoinedGraph::join(run, snapshot);
    let failures = run.judge.failures();
    let is_failing = failures.has_unresolved() || (tolerance == GapTolerance::None && failures.is_incomplete());
    let is_partial_preview = tolerance == GapTolerance::Preview && !failures.gaps.is_empty();
    let mut causes = find_causes(&graph);
    // Each waiter is counted under one cause. Certain causes claim theirs first, since the others may go unreported.
    causes.sort_by_key(|cause| (!cause.certain, graph.site(cause.vertices[0])));
    let mut claimed = causes.iter().flat_map(|cause| cause.vertices.iter().copied()).collect();

    let mut reports = Vec::new();
    let mut preview_stops = Vec::new();
    // If the run fails anyway, a cause that is not certain may only follow from that failure, and gets no report.
    for cause in causes.iter().filter(|cause| cause.certain || !is_failing) {
        let blocked = graph.blocked_by(cause, &mut claimed);
        if is_partial_preview && !cause.certain {
            let site = graph.site(cause.vertices[0]).clone();
            preview_stops.push(PreviewStop { site, blocked: graph.summarize(blocked.all.iter().copied()) });
        } else {
            reports.push(explain(run, &graph, cause, blocked));
        }
    }
    (Stall { graph: graph.to_public(), preview_stops }, reports)
}

/// The report for a run that is unfinished although its guest lists no unfinished task.
pub(crate) fn unexplained_stall() -> Report {
    let help = "this is a fault in the program's SDK, whose `inspect` must list every unfinished task";
    Report::error(Code::Stalled, "the program has not finished, and does not say what it waits for", help)
}

fn find_causes(graph: &JoinedGraph) -> Vec<RootCause> {
    let mut causes: Vec<_> = cycle::find(graph).map(|vertices| RootCause { vertices, certain: true }).collect();
    let mut drafts = Vec::new();
    for vertex in graph.waits.node_indices().filter(|vertex| graph.waits_for_nothing(*vertex)) {
        let cause = |certain| RootCause { vertices: vec![vertex], certain };
        match graph.waits[vertex] {
            WaitNode::Task(_) => causes.push(cause(false)),
            WaitNode::Deferred(_) if graph.waits.edges_directed(vertex, Incoming).next().is_none() => {}
            WaitNode::Deferred(deferred) => causes.push(cause(deferred.setter == Setter::Dropped)),
            WaitNode::Entity(id) if matches!(graph.entities[id].state, EntityState::Draft) => drafts.push(cause(true)),
            WaitNode::Entity(_) => {}
        }
    }
    // A draft that no task is gathering inputs for may be held by a stuck task. So it counts as abandoned only if there
    // is no other cause.
    if causes.is_empty() { drafts } else { causes }
}

impl JoinedGraph<'_> {
    /// Finds the waiters of a cause that are not in `claimed` yet, and adds them to it.
    fn blocked_by(&self, cause: &RootCause, claimed: &mut HashSet<NodeIndex>) -> Blocked {
        let mut queue: VecDeque<_> = cause.vertices.iter().copied().collect();
        let mut found = Vec::new();
        while let Some(vertex) = queue.pop_front() {
            let mut waiters: Vec<_> = self.waits.edges_directed(vertex, Incoming).collect();
            waiters.sort_by_key(|edge| (self.site(edge.source()), edge.source()));
            for edge in waiters {
                if claimed.insert(edge.source()) {
                    queue.push_back(edge.source());
                    found.push((edge.source(), edge.id()));
                }
            }
        }
        found.retain(|(vertex, _)| !self.is_pass_through(*vertex));
        let nearest = found.iter().find(|(vertex, _)| self.is_resource(*vertex)).or(found.first()).copied();
        Blocked { nearest, all: found.into_iter().map(|(vertex, _)| vertex).collect() }
    }

    fn summarize(&self, vertices: impl Iterator<Item = NodeIndex> + Clone) -> Option<String> {
        let tasks = vertices.clone().filter(|vertex| self.entity(*vertex).is_none()).count();
        summarize(self.entities, vertices.filter_map(|vertex| self.entity(vertex)), tasks)
    }
}

fn explain(run: &Run, graph: &JoinedGraph, cause: &RootCause, blocked: Blocked) -> Report {
    let first = cause.vertices[0];
    let deferred = cause.vertices.iter().find(|vertex| matches!(graph.waits[**vertex], WaitNode::Deferred(_)));
    let (mut report, subject) = match (deferred, graph.waits[first]) {
        (Some(deferred), _) => never_resolved(graph, *deferred, &blocked),
        _ if !graph.waits_for_nothing(first) => cycle::explain(graph, &cause.vertices),
        (_, WaitNode::Entity(id)) => (failure::abandoned(graph.entities, id, graph.vocabulary), first),
        _ => (foreign_future(graph, first), first),
    };
    report.urn = graph.entity(subject).and_then(|id| run.entities.likely_urn(id, &run.settings));
    let others = blocked.all.iter().copied().filter(|vertex| *vertex != subject);
    if let Some(others) = graph.summarize(others) {
        report = report.note(format!("this also blocks {others}"));
    }
    report
}

fn never_resolved(graph: &JoinedGraph, vertex: NodeIndex, blocked: &Blocked) -> (Report, NodeIndex) {
    // If the setter's holder waits for the value, the waiters are on the loop and not behind it.
    let on_loop = || {
        let path = cycle::shortest_through(graph, vertex);
        let waiters = path.into_iter().rev().filter_map(|edge| Some((graph.waits.edge_endpoints(edge)?.0, edge)));
        let known: Vec<_> = waiters.filter(|(waiter, _)| !graph.is_pass_through(*waiter)).collect();
        known.iter().find(|(waiter, _)| graph.is_resource(*waiter)).or(known.first()).copied()
    };
    let holder = graph.waits.neighbors(vertex).next();
    let waiter = if holder.is_some() { on_loop().or(blocked.nearest) } else { blocked.nearest };
    let &Vocabulary { a_deferred, deferred, set, setter, .. } = graph.vocabulary;
    let help = match holder {
        Some(_) => graph.vocabulary.held_setter_help,
        None => graph.vocabulary.never_set_help,
    };
    let mut report = match waiter {
        Some((waiter, edge)) => {
            let waits = format!("waits for a {deferred} that was never {set}");
            let fate = if graph.is_resource(waiter) { "was never registered" } else { &waits };
            let wait = &graph.waits[edge];
            let label = if wait.names_a_property() {
                format!("{} waits for it", wait.label)
            } else {
                "this waits for it".into()
            };
            Report::error(Code::NeverResolved, format!("{} {fate}", graph.name(waiter)), help)
                .label(wait.site.unwrap_or(graph.site(waiter)), label)
        }
        None => Report::error(Code::NeverResolved, format!("{a_deferred} was never {set}"), help),
    };
    report = report.label(graph.site(vertex), format!("this {deferred} was never {set}"));
    if let Some(holder) = holder {
        report = report.note(format!(
            "its {setter} is held by {} at {}, which waits for the {deferred}",
            graph.name(holder),
            graph.site(holder)
        ));
    }
    (report, waiter.map_or(vertex, |(waiter, _)| waiter))
}

fn foreign_future(graph: &JoinedGraph, vertex: NodeIndex) -> Report {
    let title = format!("{} waits for {} that nothing will complete", graph.name(vertex), graph.vocabulary.a_future);
    let help = graph.vocabulary.foreign_future_help;
    Report::error(Code::ForeignFuture, title, help).label(graph.site(vertex), "this task is stuck")
}
