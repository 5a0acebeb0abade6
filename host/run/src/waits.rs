//! What a submitted entity waits for in the host, and how it moves on from state to state.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use wardian_report::Vocabulary;
use wardian_value::View;

use crate::budget;
use crate::contract::{CallbackKind, EntityId, Event, FailureId, Node, QueryKind, ResourceKind, Value};
use crate::entity::{Entities, EntityKind, EntityState, NAME_SHOWN, STACK};
use crate::failure::{FailureCause, Rejection};
use crate::run::{Barriers, ReplyPurpose, Run};

/// A submitted entity's values, and what it waits for before they can be sent.
pub(crate) struct Submission {
    pub inputs: Value,
    pub options: Value,
    pub parent: EntityId,
    /// The prerequisites that are still to be checked. The last in the list is checked first.
    pub prerequisites: Vec<Prerequisite>,
    /// The components whose children have been added to the prerequisites.
    expanded: HashSet<EntityId>,
}

impl Submission {
    pub fn new(inputs: Value, options: Value, parent: EntityId, prerequisites: Vec<Prerequisite>) -> Self {
        Self { inputs, options, parent, prerequisites, expanded: HashSet::new() }
    }
}

/// An entity that a submission waits for.
#[derive(Clone)]
pub(crate) struct Prerequisite {
    pub on: EntityId,
    pub extent: WaitExtent,
    pub role: WaitRole,
}

/// What must happen to a prerequisite before its waiter can go on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WaitExtent {
    /// The entity must succeed.
    Itself,
    /// The entity must succeed. So must its children, if it is a component and not an ancestor of the waiter.
    WithChildren,
    /// The entity must end, whether or not it succeeds.
    AnyEnd,
}

/// Why a prerequisite is waited for.
#[derive(Clone)]
pub(crate) enum WaitRole {
    Parent,
    Input(Arc<str>),
    Option(Arc<str>),
    /// An output that a transform or a hook has listed.
    Listed,
    Other(&'static str),
}

impl WaitRole {
    /// The label of an edge in the wait graph.
    pub fn label(&self, vocabulary: &Vocabulary) -> String {
        match self {
            WaitRole::Parent => "its parent".to_owned(),
            WaitRole::Input(key) => format!("input `{key:.NAME_SHOWN$}`"),
            WaitRole::Option(key) => format!("option `{key:.NAME_SHOWN$}`"),
            WaitRole::Listed => format!("in its {}", vocabulary.needs),
            WaitRole::Other(text) => (*text).to_owned(),
        }
    }
}

pub(crate) enum PrerequisiteStatus {
    Met,
    /// Look again when this entity changes.
    Unmet(EntityId),
    Failed(FailureId),
    /// The children of this component are needed too.
    NeedsChildren(EntityId),
}

impl Entities {
    /// Checks one prerequisite of `waiter`, whose parent is `parent`.
    pub fn prerequisite_status(
        &self,
        waiter: EntityId,
        parent: EntityId,
        prerequisite: &Prerequisite,
    ) -> PrerequisiteStatus {
        let entity = &self[prerequisite.on];
        match entity.state {
            EntityState::Draft | EntityState::Waiting(_) | EntityState::Working => {
                return PrerequisiteStatus::Unmet(prerequisite.on);
            }
            EntityState::Failed(failure) | EntityState::Skipped(failure)
                if prerequisite.extent != WaitExtent::AnyEnd =>
            {
                return PrerequisiteStatus::Failed(failure);
            }
            _ => {}
        }
        if prerequisite.extent != WaitExtent::WithChildren
            || !entity.is_component()
            || self.encloses(prerequisite.on, waiter, parent)
        {
            return PrerequisiteStatus::Met;
        }
        let Some(body) = entity.body() else { return PrerequisiteStatus::NeedsChildren(prerequisite.on) };
        match self[body].state {
            // The component's members are not all known until its body is sealed.
            EntityState::Draft => PrerequisiteStatus::Unmet(body),
            EntityState::Failed(failure) => PrerequisiteStatus::Failed(failure),
            _ => PrerequisiteStatus::NeedsChildren(prerequisite.on),
        }
    }
}

impl Run {
    /// Takes in a draft's inputs, and works out what it has to wait for.
    pub(crate) fn enqueue(&mut self, id: EntityId, inputs: Value, options: Value) {
        let parent = match self.chosen_parent(id, options.view()) {
            Ok(parent) => parent,
            Err(rejection) => return self.reject(id, rejection),
        };
        let mut prerequisites = Vec::new();
        if let Some(call) = self.entities[id].call {
            // The engine is waiting for this callback, so the draft may use only entities that the callback listed,
            // which were ready before it was installed. A package is the exception: a typed SDK registers its package
            // on first use, and that registration waits for no resource.
            let is_package = |id: &EntityId| matches!(self.entities[*id].kind, EntityKind::Package { .. });
            let package = options.view().get("package").and_then(|option| option.entities().find(is_package));
            let others = options.view().entries().filter(|(key, _)| *key != "package" || package.is_none());
            if let Err(rejection) = self.check_listed(call, others.map(|(_, value)| value).chain([inputs.view()])) {
                return self.reject(id, rejection);
            }
            if let Some(on) = package {
                let role = WaitRole::Option("package".into());
                prerequisites.push(Prerequisite { on, extent: WaitExtent::Itself, role });
                self.note_work(Some(call), on);
            }
        } else {
            self.add_value_prerequisites(id, inputs.view(), options.view(), &mut prerequisites);
            self.add_order_prerequisites(id, &mut prerequisites);
            prerequisites.reverse();
            // The parent is checked first, since it determines who the ancestors are.
            prerequisites.push(Prerequisite { on: parent, extent: WaitExtent::Itself, role: WaitRole::Parent });
            prerequisites.push(Prerequisite { on: STACK, extent: WaitExtent::Itself, role: WaitRole::Other("") });
        }
        self.set_parent(id, parent);
        let value_bytes = budget::value_bytes(inputs.view()) + budget::value_bytes(options.view());
        self.charge(id, value_bytes + size_of_val(&prerequisites[..]) as u64);
        let submission = Submission::new(inputs, options, parent, prerequisites);
        self.set_state(id, EntityState::Waiting(Box::new(submission)));
        self.woken.push_back(id);
    }

    /// Does nothing for an entity that is not a resource.
    pub(crate) fn set_parent(&mut self, id: EntityId, parent: EntityId) {
        if let Some(resource) = self.entities[id].resource_mut()
            && resource.parent != parent
        {
            resource.parent = parent;
            self.entities.attach(id, parent);
        }
    }

    fn chosen_parent(&mut self, id: EntityId, options: View) -> Result<EntityId, Rejection> {
        let entity = &self.entities[id];
        let option = options.unmarked().get("parent").map(|parent| parent.unmarked().root());
        match (option, &entity.kind) {
            (None, EntityKind::Resource(_) | EntityKind::Query(_) | EntityKind::Body { .. })
                if entity.call.is_none() =>
            {
                Ok(entity.owner)
            }
            (None, _) => Ok(STACK),
            (Some(Node::Entity(parent)), _) if self.entities[*parent].resource().is_some() => Ok(*parent),
            (Some(Node::Reference(parent)), _) => Ok(wardian_proto::Intern::intern(&mut self.entities, &parent.urn)),
            (Some(_), _) => {
                Err(Rejection::invalid("option `parent` is not a resource", "pass a resource or a component"))
            }
        }
    }

    /// Adds the entities that the inputs and options refer to or depend on.
    fn add_value_prerequisites(
        &self,
        id: EntityId,
        inputs: View,
        options: View,
        prerequisites: &mut Vec<Prerequisite>,
    ) {
        let mut add = |value: View, role: &dyn Fn() -> WaitRole, with_dependencies: bool, reference_extent| {
            // All the prerequisites under one key share one copy of the key, since a guest chooses both the key's
            // length and the number of prerequisites.
            let role = LazyCell::new(role);
            let mut push = |on, extent| prerequisites.push(Prerequisite { on, extent, role: WaitRole::clone(&role) });
            for node in value.nodes() {
                match node {
                    Node::Entity(on) => push(*on, reference_extent),
                    Node::Depends(resources) if with_dependencies => {
                        for on in resources {
                            push(*on, WaitExtent::WithChildren);
                        }
                    }
                    _ => {}
                }
            }
        };
        match &self.entities[id].kind {
            EntityKind::Export { .. } => add(inputs, &|| WaitRole::Other("for its value"), false, WaitExtent::Itself),
            EntityKind::Callback(_) => add(inputs, &|| WaitRole::Listed, true, WaitExtent::WithChildren),
            _ => {
                for (key, value) in inputs.entries() {
                    add(value, &|| WaitRole::Input(key.into()), true, WaitExtent::WithChildren);
                }
            }
        }
        for (key, value) in options.unmarked().entries().filter(|(key, _)| *key != "parent") {
            let is_dependency = key == "dependsOn" || key == "id";
            let extent = if is_dependency { WaitExtent::WithChildren } else { WaitExtent::Itself };
            add(value, &|| WaitRole::Option(key.into()), is_dependency, extent);
        }
    }

    /// Adds the prerequisites that come from an entity's place in the program, rather than from its values.
    fn add_order_prerequisites(&self, id: EntityId, prerequisites: &mut Vec<Prerequisite>) {
        let mut add = |ids: &[EntityId], extent, role| {
            prerequisites.extend(ids.iter().map(|on| Prerequisite { on: *on, extent, role: WaitRole::Other(role) }));
        };
        let count_earlier = |ids: &[EntityId]| ids.partition_point(|other| *other < id);
        // Each stack-wide transform waits for the one before it, so it is enough to wait for the last.
        let last_earlier = |ids: &[EntityId]| ids[..count_earlier(ids)].last().copied();
        let Barriers { stack_transforms, invoke_transforms, remotes, invokes, has_transforms } = &self.barriers;
        let stack_transform = last_earlier(stack_transforms);
        let invoke_transform = last_earlier(invoke_transforms);
        const EARLIER_TRANSFORM: &str = "which is declared before it";
        const MUST_END_FIRST: &str = "which must end before it is installed";
        match &self.entities[id].kind {
            EntityKind::Resource(resource) => {
                add(stack_transform.as_slice(), WaitExtent::Itself, EARLIER_TRANSFORM);
                let may_invoke = resource.kind == ResourceKind::Remote || *has_transforms;
                if may_invoke {
                    add(invoke_transform.as_slice(), WaitExtent::Itself, EARLIER_TRANSFORM);
                }
            }
            EntityKind::Query(query) if query.kind == QueryKind::Invoke => {
                add(invoke_transform.as_slice(), WaitExtent::Itself, EARLIER_TRANSFORM);
            }
            // A transform must not apply to what was declared before it. The run answers for earlier resources itself
            // when the engine calls back. But it cannot tell which entity an invoke or a remote component's child
            // belongs to, so earlier invokes and remote components have to end first.
            EntityKind::Callback(callback) if callback.kind == CallbackKind::StackTransform => {
                add(stack_transform.as_slice(), WaitExtent::Itself, EARLIER_TRANSFORM);
                add(&remotes[..count_earlier(remotes)], WaitExtent::AnyEnd, MUST_END_FIRST);
            }
            EntityKind::Callback(callback) if callback.kind == CallbackKind::InvokeTransform => {
                add(invoke_transform.as_slice(), WaitExtent::Itself, EARLIER_TRANSFORM);
                add(&invokes[..count_earlier(invokes)], WaitExtent::AnyEnd, MUST_END_FIRST);
                add(&remotes[..count_earlier(remotes)], WaitExtent::AnyEnd, MUST_END_FIRST);
            }
            EntityKind::Body { members, exports } => {
                // A member that is a local component has ended when its own body has.
                let members = members.iter().map(|member| self.entities[*member].body().unwrap_or(*member));
                let contents: Vec<_> = members.chain(exports.values().copied()).collect();
                add(&contents, WaitExtent::Itself, "member");
            }
            _ => {}
        }
    }

    /// Sends a waiting entity's request if its prerequisites are met, and otherwise parks it on the first unmet one.
    pub(crate) fn advance(&mut self, id: EntityId) {
        let mut submission = match std::mem::replace(&mut self.entities[id].state, EntityState::Working) {
            EntityState::Waiting(submission) => submission,
            other => {
                self.entities[id].state = other;
                return;
            }
        };
        while let Some(prerequisite) = submission.prerequisites.pop() {
            match self.entities.prerequisite_status(id, submission.parent, &prerequisite) {
                PrerequisiteStatus::Met => {}
                PrerequisiteStatus::NeedsChildren(component) if submission.expanded.insert(component) => {
                    let children = Vec::from_iter(self.entities.children_for(component, id));
                    for &on in children.iter().rev() {
                        submission.prerequisites.push(Prerequisite { on, ..prerequisite.clone() });
                    }
                    self.charge(id, (children.len() * size_of::<Prerequisite>()) as u64);
                }
                PrerequisiteStatus::NeedsChildren(_) => {}
                PrerequisiteStatus::Failed(failure) => {
                    return self.end_with_error(id, EntityState::Skipped(failure), failure);
                }
                PrerequisiteStatus::Unmet(on) => {
                    submission.prerequisites.push(prerequisite);
                    self.entities[on].waiters.push(id);
                    self.entities[id].state = EntityState::Waiting(submission);
                    return;
                }
            }
        }
        match self.prepare(id, *submission) {
            Ok(Some(request)) => {
                self.release(id);
                self.charge(id, budget::request_bytes(&request));
                self.note_work(self.entities[id].call, id);
                self.call_engine(ReplyPurpose::Entity(id), request);
            }
            Ok(None) => {}
            Err(rejection) => self.reject(id, rejection),
        }
    }

    /// Ends an entity successfully, with a reply if the guest expects one.
    pub(crate) fn complete(&mut self, id: EntityId, reply: Option<Value>) {
        self.end(id, EntityState::Done);
        if let Some(value) = reply {
            let value = self.secrets.receive(value);
            self.tell_guest(Event::Reply { entity: id, outcome: Ok(value) });
        }
    }

    /// Fails an entity that the run will not send to the engine.
    pub(crate) fn reject(&mut self, id: EntityId, rejection: Rejection) {
        let message = rejection.message();
        self.fail_entity(id, FailureCause::Rejected(rejection), message);
    }

    pub(crate) fn fail_entity(&mut self, id: EntityId, cause: FailureCause, message: String) {
        if self.entities[id].state.is_open() {
            let failure = self.judge.add_failure(cause, Some(id), message);
            self.end_with_error(id, EntityState::Failed(failure), failure);
        }
    }

    /// Ends an entity as failed or skipped, and sends the guest the error if it expects a reply.
    pub(crate) fn end_with_error(&mut self, id: EntityId, state: EntityState, failure: FailureId) {
        self.end(id, state);
        let entity = &self.entities[id];
        if id != STACK && (entity.is_wire || matches!(entity.kind, EntityKind::Resource(_) | EntityKind::Query(_))) {
            // A provider's error may quote its inputs, and the program can put this text anywhere.
            let message = self.mask(&self.judge.failures()[failure].message);
            self.tell_guest(Event::Reply { entity: id, outcome: Err((failure, message)) });
        }
    }

    pub(crate) fn end(&mut self, id: EntityId, state: EntityState) {
        if let EntityState::Failed(failure) | EntityState::Skipped(failure) = state {
            let kind = &mut self.entities[id].kind;
            self.judge.note_failed_entity(failure, id, kind, matches!(state, EntityState::Failed(_)));
            let failure = &self.judge.failures()[failure];
            match kind {
                EntityKind::Export { value, .. } if failure.is_external() => *value = Some(Value::unknown()),
                EntityKind::Export { value, .. } => *value = None,
                EntityKind::Resource(resource) => resource.inputs = Default::default(),
                _ => {}
            }
        }
        self.release(id);
        self.set_state(id, state);
    }

    fn set_state(&mut self, id: EntityId, state: EntityState) {
        let entity = &mut self.entities[id];
        entity.state = state;
        self.woken.extend(std::mem::take(&mut entity.waiters));
    }
}
