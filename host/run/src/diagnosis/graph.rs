//! The host's waits and the guest's tasks, joined into one graph. An edge runs from a waiter to what it waits for.

use std::collections::{HashMap, HashSet};

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use wardian_report::{Edge, Vertex, VertexState, Vocabulary, WaitGraph};

use super::task_name;
use crate::contract::{Deferred, EntityId, Setter, Site, Snapshot, Task, TaskKind, WaitTarget};
use crate::entity::{Entities, EntityKind, EntityState, STACK};
use crate::run::Run;
use crate::waits::{Prerequisite, PrerequisiteStatus, Submission};

#[derive(Clone, Copy)]
pub(super) enum WaitNode<'a> {
    /// A draft shares one vertex with the task that is gathering its inputs.
    Entity(EntityId),
    Task(&'a Task),
    Deferred(&'a Deferred),
}

pub(super) struct WaitEdge<'a> {
    pub label: String,
    pub site: Option<&'a Site>,
}

impl WaitEdge<'_> {
    /// Whether its label can be the subject of a sentence. The WIT gives these two forms their meaning.
    pub fn names_a_property(&self) -> bool {
        self.label.starts_with("input ") || self.label.starts_with("option ")
    }
}

pub(crate) struct JoinedGraph<'a> {
    pub(super) entities: &'a Entities,
    pub(super) vocabulary: &'static Vocabulary,
    pub(super) waits: DiGraph<WaitNode<'a>, WaitEdge<'a>>,
    index: HashMap<WaitTarget, NodeIndex>,
}

impl<'a> JoinedGraph<'a> {
    /// Whatever the snapshot says of entities and tasks that do not exist, or have ended, is left out.
    pub fn join(run: &'a Run, snapshot: &'a Snapshot) -> Self {
        let entities = &run.entities;
        let mut graph =
            Self { entities, vocabulary: run.settings.vocabulary, waits: DiGraph::new(), index: HashMap::new() };
        for (id, entity) in entities.iter().filter(|(_, entity)| entity.state.is_open()) {
            // Nothing waits for a component's outputs, so they would only repeat its members' waits.
            let is_redundant = matches!(entity.kind, EntityKind::Body { .. })
                && (entity.owner == STACK || matches!(entity.state, EntityState::Waiting(_)));
            if !is_redundant {
                graph.add(WaitTarget::Entity(id), WaitNode::Entity(id));
            }
        }
        for deferred in &snapshot.deferreds {
            graph.add(WaitTarget::Deferred(deferred.id), WaitNode::Deferred(deferred));
        }
        for task in &snapshot.tasks {
            let is_draft =
                |id: &EntityId| entities.get(*id).is_some_and(|entity| matches!(entity.state, EntityState::Draft));
            let draft = task.submits.filter(is_draft);
            match draft.and_then(|id| graph.index.get(&WaitTarget::Entity(id)).copied()) {
                Some(vertex) => {
                    graph.index.insert(WaitTarget::Task(task.id), vertex);
                }
                None => graph.add(WaitTarget::Task(task.id), WaitNode::Task(task)),
            }
        }

        for (id, entity) in entities.iter() {
            if let EntityState::Waiting(submission) = &entity.state {
                graph.link_prerequisites(id, submission);
            }
        }
        for task in &snapshot.tasks {
            for wait in &task.waits {
                graph.link(WaitTarget::Task(task.id), wait.target, wait.label.clone(), wait.site.as_ref());
            }
        }
        for deferred in &snapshot.deferreds {
            if let Setter::Held(Some(holder)) = deferred.setter {
                graph.link(WaitTarget::Deferred(deferred.id), WaitTarget::Task(holder), "its setter".into(), None);
            }
        }
        graph
    }

    fn add(&mut self, key: WaitTarget, node: WaitNode<'a>) {
        self.index.entry(key).or_insert_with(|| self.waits.add_node(node));
    }

    fn link(&mut self, from: WaitTarget, to: WaitTarget, label: String, site: Option<&'a Site>) {
        if let (Some(from), Some(to)) = (self.index.get(&from), self.index.get(&to)) {
            self.waits.add_edge(*from, *to, WaitEdge { label, site });
        }
    }

    fn link_prerequisites(&mut self, id: EntityId, submission: &Submission) {
        let mut prerequisites = submission.prerequisites.clone();
        let mut seen = HashSet::new();
        while let Some(prerequisite) = prerequisites.pop() {
            match self.entities.prerequisite_status(id, submission.parent, &prerequisite) {
                PrerequisiteStatus::Unmet(on) if seen.insert(on) => {
                    let label = prerequisite.role.label(self.vocabulary);
                    self.link(WaitTarget::Entity(id), WaitTarget::Entity(on), label, None);
                }
                PrerequisiteStatus::NeedsChildren(component) if seen.insert(component) => {
                    for on in self.entities.children_for(component, id) {
                        prerequisites.push(Prerequisite { on, ..prerequisite.clone() });
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn name(&self, vertex: NodeIndex) -> String {
        match self.waits[vertex] {
            WaitNode::Entity(id) => self.entities.describe(id),
            WaitNode::Task(task) => task_name(task.activity.kind, self.vocabulary),
            WaitNode::Deferred(_) => self.vocabulary.a_deferred.into(),
        }
    }

    pub(super) fn site(&self, vertex: NodeIndex) -> &'a Site {
        match self.waits[vertex] {
            WaitNode::Entity(id) => &self.entities[id].site,
            WaitNode::Task(task) => &task.activity.site,
            WaitNode::Deferred(deferred) => &deferred.site,
        }
    }

    pub(super) fn entity(&self, vertex: NodeIndex) -> Option<EntityId> {
        match self.waits[vertex] {
            WaitNode::Entity(id) => Some(id),
            _ => None,
        }
    }

    pub(super) fn is_resource(&self, vertex: NodeIndex) -> bool {
        self.entity(vertex).is_some_and(|id| self.entities[id].resource().is_some())
    }

    /// Whether a vertex only passes a value on, so that the user would not think of it as a task.
    pub(super) fn is_pass_through(&self, vertex: NodeIndex) -> bool {
        match self.waits[vertex] {
            WaitNode::Entity(_) => false,
            WaitNode::Task(task) => task.activity.kind == TaskKind::Relay,
            WaitNode::Deferred(_) => true,
        }
    }

    pub(super) fn waits_for_nothing(&self, vertex: NodeIndex) -> bool {
        self.waits.edges(vertex).next().is_none()
    }

    pub fn to_public(&self) -> WaitGraph {
        let vertex = |vertex| Vertex {
            name: self.name(vertex),
            site: Some(self.site(vertex).clone()).filter(|site| !site.file.is_empty()),
            state: match self.entity(vertex).map(|id| &self.entities[id].state) {
                Some(EntityState::Working) => VertexState::Working,
                _ if self.waits_for_nothing(vertex) => VertexState::Open,
                _ => VertexState::Blocked,
            },
            is_relay: self.is_pass_through(vertex),
        };
        let edges = self.waits.edge_references().map(|edge| Edge {
            from: edge.source().index(),
            to: edge.target().index(),
            label: edge.weight().label.clone(),
        });
        WaitGraph { vertices: self.waits.node_indices().map(vertex).collect(), edges: edges.collect() }
    }
}
