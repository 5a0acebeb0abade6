//! Finds the root causes of a stall: the places in the wait graph where waiting starts.

use std::collections::{HashSet, VecDeque};

use petgraph::Direction::Incoming;
use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use wardian_report::{Code, Report, WaitGraph};

use super::graph::{Graph, Thing};
use super::{Allowance, cycle, failure, tally};
use crate::contract::{Setter, Site, Snapshot};
use crate::entity::State;
use crate::run::Run;

/// What is kept of a stall for the end of the run.
pub(crate) struct Stall {
    pub graph: WaitGraph,
    /// Where a preview stopped because of what it had skipped, and what that held up.
    pub(super) stops: Vec<(Site, Option<String>)>,
}

impl Stall {
    pub fn is_excused(&self) -> bool {
        !self.stops.is_empty()
    }
}

struct Cause {
    vertices: Vec<NodeIndex>,
    /// Whether it would be a fault even if everything that was skipped or failed had run.
    certain: bool,
}

/// What waits for a cause, directly or not.
struct Blocked {
    /// The nearest resource, or else the nearest thing that the user would know, with the edge by which it waits.
    nearest: Option<(NodeIndex, EdgeIndex)>,
    /// Nearest first.
    all: Vec<NodeIndex>,
}

pub(crate) fn explain_stall(run: &Run, snapshot: &Snapshot, allowance: Allowance) -> (Stall, Vec<Report>) {
    let graph = Graph::join(run, snapshot);
    let failing = run.judge.ledger().standing().next().is_some()
        || (allowance == Allowance::None && run.judge.ledger().is_incomplete());
    let partial = allowance == Allowance::Preview && !run.judge.ledger().gaps.is_empty();
    let mut causes = find_causes(&graph);
    // Each waiter counts once, and for a certain cause rather than for one that may go unreported.
    causes.sort_by_key(|cause| (!cause.certain, graph.site(cause.vertices[0])));
    let mut claimed = causes.iter().flat_map(|cause| cause.vertices.iter().copied()).collect();

    let (mut reports, mut stops) = (Vec::new(), Vec::new());
    for cause in causes.iter().filter(|cause| cause.certain || !failing) {
        let blocked = graph.blocked_by(cause, &mut claimed);
        if partial && !cause.certain {
            stops.push((graph.site(cause.vertices[0]).clone(), graph.tally(blocked.all.iter().copied())));
        } else {
            reports.push(explain(run, &graph, cause, blocked));
        }
    }
    (Stall { graph: graph.to_public(), stops }, reports)
}

/// The report for a run that is unfinished although its guest names nothing that is.
pub(crate) fn unexplained_stall() -> Report {
    let help = "this is a fault in the program's SDK, whose `inspect` must list every unfinished task";
    Report::error(Code::Stalled, "the program has not finished, and does not say what it waits for", help)
}

fn find_causes(graph: &Graph) -> Vec<Cause> {
    let mut causes: Vec<_> = cycle::find(graph).map(|vertices| Cause { vertices, certain: true }).collect();
    let mut drafts = Vec::new();
    for vertex in graph.waits.node_indices().filter(|vertex| graph.waits_for_nothing(*vertex)) {
        let cause = |certain| Cause { vertices: vec![vertex], certain };
        match graph.waits[vertex] {
            Thing::Task(_) => causes.push(cause(false)),
            Thing::Deferred(_) if graph.waits.edges_directed(vertex, Incoming).next().is_none() => {}
            Thing::Deferred(deferred) => causes.push(cause(deferred.setter == Setter::Dropped)),
            Thing::Entity(id) if matches!(graph.entities[id].state, State::Draft) => drafts.push(cause(true)),
            Thing::Entity(_) => {}
        }
    }
    // A draft that no task is gathering inputs for may be in the hands of one that is stuck.
    if causes.is_empty() { drafts } else { causes }
}

impl Graph<'_> {
    fn blocked_by(&self, cause: &Cause, claimed: &mut HashSet<NodeIndex>) -> Blocked {
        let mut queue: VecDeque<_> = cause.vertices.iter().copied().collect();
        let mut found = Vec::new();
        while let Some(vertex) = queue.pop_front() {
            let mut waiters: Vec<_> = self.waits.edges_directed(vertex, Incoming).collect();
            waiters.sort_by_key(|edge| (self.site(edge.source()), edge.source()));
            for edge in waiters.into_iter().filter(|edge| claimed.insert(edge.source())) {
                queue.push_back(edge.source());
                found.push((edge.source(), edge.id()));
            }
        }
        found.retain(|(vertex, _)| !self.is_plumbing(*vertex));
        let nearest = found.iter().find(|(vertex, _)| self.is_resource(*vertex)).or(found.first()).copied();
        Blocked { nearest, all: found.into_iter().map(|(vertex, _)| vertex).collect() }
    }

    fn tally(&self, vertices: impl Iterator<Item = NodeIndex> + Clone) -> Option<String> {
        let tasks = vertices.clone().filter(|vertex| self.entity(*vertex).is_none()).count();
        tally(self.entities, vertices.filter_map(|vertex| self.entity(vertex)), tasks)
    }
}

fn explain(run: &Run, graph: &Graph, cause: &Cause, blocked: Blocked) -> Report {
    let first = cause.vertices[0];
    let deferred = cause.vertices.iter().find(|vertex| matches!(graph.waits[**vertex], Thing::Deferred(_)));
    let (mut report, subject) = match (deferred, graph.waits[first]) {
        (Some(deferred), _) => never_resolved(graph, *deferred, &blocked),
        _ if !graph.waits_for_nothing(first) => cycle::explain(graph, &cause.vertices),
        (_, Thing::Entity(id)) => (failure::abandoned(graph.entities, id, graph.vocabulary), first),
        _ => (foreign_future(graph, first), first),
    };
    report.urn = graph.entity(subject).and_then(|id| run.entities.likely_urn(id, &run.settings));
    let others = graph.tally(blocked.all.iter().copied().filter(|vertex| *vertex != subject));
    report.notes.extend(others.map(|others| format!("this also blocks {others}")));
    report
}

fn never_resolved(graph: &Graph, vertex: NodeIndex, blocked: &Blocked) -> (Report, NodeIndex) {
    // If the setter's holder waits for the value, the waiters are on the loop and not behind it.
    let on_loop = || {
        let path = cycle::shortest_through(graph, vertex);
        let waiters = path.into_iter().rev().filter_map(|edge| Some((graph.waits.edge_endpoints(edge)?.0, edge)));
        let known: Vec<_> = waiters.filter(|(waiter, _)| !graph.is_plumbing(*waiter)).collect();
        known.iter().find(|(waiter, _)| graph.is_resource(*waiter)).or(known.first()).copied()
    };
    let holder = graph.waits.neighbors(vertex).next();
    let waiter = holder.and_then(|_| on_loop()).or(blocked.nearest);
    let help = match holder {
        Some(_) => "set the value before waiting for anything that needs it",
        None => graph.vocabulary.never_set_help,
    };
    let mut report = match waiter {
        Some((waiter, edge)) => {
            let fate =
                if graph.is_resource(waiter) { "was never registered" } else { "waits for a value that was never set" };
            let link = &graph.waits[edge];
            let label = if !link.names_a_property() {
                "this waits for it".into()
            } else {
                format!("{} waits for it", link.label)
            };
            Report::error(Code::NeverResolved, format!("{} {fate}", graph.name(waiter)), help)
                .label(link.site.unwrap_or(graph.site(waiter)), label)
        }
        None => Report::error(Code::NeverResolved, "a deferred value was never set", help),
    };
    report = report.label(graph.site(vertex), "this value was never set");
    if let Some(holder) = holder {
        report = report.note(format!(
            "its setter is held by {} at {}, which waits for the value",
            graph.name(holder),
            graph.site(holder)
        ));
    }
    (report, waiter.map_or(vertex, |(waiter, _)| waiter))
}

fn foreign_future(graph: &Graph, vertex: NodeIndex) -> Report {
    let title = format!("{} waits for a future that nothing will complete", graph.name(vertex));
    let help = graph.vocabulary.foreign_future_help;
    Report::error(Code::ForeignFuture, title, help).label(graph.site(vertex), "this task is stuck")
}
