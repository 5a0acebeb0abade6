//! What a submitted entity waits for in the host, and how it moves on from state to state.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use wardian_report::Vocabulary;
use wardian_value::View;

use crate::budget;
use crate::contract::{CallbackKind, EntityId, Event, FailureId, Node, QueryKind, ResourceKind, Value};
use crate::entity::{Entities, NAME_SHOWN, STACK, State, Subject};
use crate::failure::{Cause, Flaw};
use crate::run::{Barriers, Purpose, Run};

pub(crate) struct Submission {
    pub inputs: Value,
    pub options: Value,
    pub parent: EntityId,
    /// What is still to be checked, last first.
    pub needs: Vec<Need>,
    /// The components whose members have been added to the needs.
    expanded: HashSet<EntityId>,
}

impl Submission {
    pub fn new(inputs: Value, options: Value, parent: EntityId, needs: Vec<Need>) -> Self {
        Self { inputs, options, parent, needs, expanded: HashSet::new() }
    }
}

#[derive(Clone)]
pub(crate) struct Need {
    pub on: EntityId,
    pub extent: Extent,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// The entity must succeed.
    Itself,
    /// So must its children, if it is a component and no ancestor of the waiter.
    Members,
    /// It must end, in whatever way.
    End,
}

/// What something is needed as.
#[derive(Clone)]
pub(crate) enum Role {
    Parent,
    Input(Arc<str>),
    Option(Arc<str>),
    /// An output that a transform or a hook has listed.
    Listed,
    Other(&'static str),
}

impl Role {
    /// The label of an edge in the wait graph.
    pub fn label(&self, vocabulary: &Vocabulary) -> String {
        match self {
            Role::Parent => "its parent".to_owned(),
            Role::Input(key) => format!("input `{key:.NAME_SHOWN$}`"),
            Role::Option(key) => format!("option `{key:.NAME_SHOWN$}`"),
            Role::Listed => format!("in its {}", vocabulary.needs),
            Role::Other(text) => (*text).to_owned(),
        }
    }
}

pub(crate) enum Standing {
    Met,
    /// Look again when this entity changes.
    Unmet(EntityId),
    Failed(FailureId),
    /// The children of this component are needed too.
    Members(EntityId),
}

impl Entities {
    pub fn standing(&self, waiter: EntityId, parent: EntityId, need: &Need) -> Standing {
        let entity = &self[need.on];
        match entity.state {
            State::Draft | State::Waiting(_) | State::Working => return Standing::Unmet(need.on),
            State::Failed(failure) | State::Skipped(failure) if need.extent != Extent::End => {
                return Standing::Failed(failure);
            }
            _ => {}
        }
        if need.extent != Extent::Members || !entity.is_component() || self.encloses(need.on, waiter, parent) {
            return Standing::Met;
        }
        match entity.body().map(|body| (body, &self[body].state)) {
            Some((body, State::Draft)) => Standing::Unmet(body),
            Some((_, State::Failed(failure))) => Standing::Failed(*failure),
            _ => Standing::Members(need.on),
        }
    }
}

impl Run {
    /// Takes in a draft's inputs, and works out what it has to wait for.
    pub(crate) fn enqueue(&mut self, id: EntityId, inputs: Value, options: Value) {
        let parent = match self.chosen_parent(id, options.view()) {
            Ok(parent) => parent,
            Err(flaw) => return self.refuse(id, flaw),
        };
        let mut needs = Vec::new();
        if let Some(call) = self.entities[id].call {
            // The engine is waiting for this callback, so what it uses was settled before it was installed.
            // A package is the exception: a typed SDK registers its own on first use, and that waits for no resource.
            let is_package = |id: &EntityId| matches!(self.entities[*id].subject, Subject::Package { .. });
            let package = options.view().get("package").and_then(|it| it.entities().find(is_package));
            let others = options.view().entries().filter(|(key, _)| *key != "package" || package.is_none());
            if let Err(flaw) = self.check_listed(call, others.map(|(_, value)| value).chain([inputs.view()])) {
                return self.refuse(id, flaw);
            }
            if let Some(on) = package {
                needs.push(Need { on, extent: Extent::Itself, role: Role::Option("package".into()) });
                self.note_work(Some(call), on);
            }
        } else {
            self.value_needs(id, inputs.view(), options.view(), &mut needs);
            self.order_needs(id, &mut needs);
            needs.reverse();
            // The parent is checked first, since that fixes who the ancestors are.
            needs.push(Need { on: parent, extent: Extent::Itself, role: Role::Parent });
            needs.push(Need { on: STACK, extent: Extent::Itself, role: Role::Other("") });
        }
        self.set_parent(id, parent);
        self.hold(id, budget::weight(inputs.view()) + budget::weight(options.view()) + size_of_val(&needs[..]) as u64);
        let submission = Submission::new(inputs, options, parent, needs);
        self.set_state(id, State::Waiting(Box::new(submission)));
        self.woken.push_back(id);
    }

    /// Does nothing for an entity that is no resource.
    pub(crate) fn set_parent(&mut self, id: EntityId, parent: EntityId) {
        if let Some(resource) = self.entities[id].resource_mut()
            && resource.parent != parent
        {
            resource.parent = parent;
            self.entities.attach(id, parent);
        }
    }

    fn chosen_parent(&mut self, id: EntityId, options: View) -> Result<EntityId, Flaw> {
        let entity = &self.entities[id];
        match (options.unmarked().get("parent").map(|parent| parent.unmarked().root()), &entity.subject) {
            (None, Subject::Resource(_) | Subject::Query(_) | Subject::Body { .. }) if entity.call.is_none() => {
                Ok(entity.owner)
            }
            (None, _) => Ok(STACK),
            (Some(Node::Entity(parent)), _) if self.entities[*parent].resource().is_some() => Ok(*parent),
            (Some(Node::Reference(parent)), _) => Ok(wardian_proto::Intern::intern(&mut self.entities, &parent.urn)),
            (Some(_), _) => Err(Flaw::invalid("option `parent` is not a resource", "pass a resource or a component")),
        }
    }

    fn value_needs(&self, id: EntityId, inputs: View, options: View, needs: &mut Vec<Need>) {
        let mut add = |value: View, role: &dyn Fn() -> Role, dependencies: bool, references: Extent| {
            // All of a key's needs share one copy of it, since a guest chooses both its length and their number.
            let role = LazyCell::new(role);
            for node in value.nodes() {
                match node {
                    Node::Entity(on) => needs.push(Need { on: *on, extent: references, role: Role::clone(&role) }),
                    Node::Depends(resources) if dependencies => {
                        let need = |on: &EntityId| Need { on: *on, extent: Extent::Members, role: Role::clone(&role) };
                        needs.extend(resources.iter().map(need));
                    }
                    _ => {}
                }
            }
        };
        match &self.entities[id].subject {
            Subject::Export { .. } => add(inputs, &|| Role::Other("for its value"), false, Extent::Itself),
            Subject::Callback(_) => add(inputs, &|| Role::Listed, true, Extent::Members),
            _ => {
                for (key, value) in inputs.entries() {
                    add(value, &|| Role::Input(key.into()), true, Extent::Members);
                }
            }
        }
        for (key, value) in options.unmarked().entries().filter(|(key, _)| *key != "parent") {
            let depends = key == "dependsOn" || key == "id";
            add(value, &|| Role::Option(key.into()), depends, if depends { Extent::Members } else { Extent::Itself });
        }
    }

    /// Adds the needs that come from an entity's place in the program, rather than from its values.
    fn order_needs(&self, id: EntityId, needs: &mut Vec<Need>) {
        let mut add = |ids: &[EntityId], extent, role| {
            needs.extend(ids.iter().map(|on| Need { on: *on, extent, role: Role::Other(role) }));
        };
        let before = |ids: &[EntityId]| ids.partition_point(|other| *other < id);
        // Each stack-wide transform waits for the one before it, so the last stands for all.
        let last = |ids: &[EntityId]| ids[..before(ids)].last().copied();
        let Barriers { stack_transforms, invoke_transforms, remotes, invokes, has_transforms } = &self.barriers;
        let (stack_transform, invoke_transform) = (last(stack_transforms), last(invoke_transforms));
        const INSTALLED: &str = "which is declared before it";
        const UNTOUCHED: &str = "which must end before it is installed";
        match &self.entities[id].subject {
            Subject::Resource(resource) => {
                add(stack_transform.as_slice(), Extent::Itself, INSTALLED);
                let may_invoke = resource.kind == ResourceKind::Remote || *has_transforms;
                add(invoke_transform.filter(|_| may_invoke).as_slice(), Extent::Itself, INSTALLED);
            }
            Subject::Query(query) if query.kind == QueryKind::Invoke => {
                add(invoke_transform.as_slice(), Extent::Itself, INSTALLED);
            }
            // The run exempts earlier resources when the engine calls back. It cannot tell whose an invoke or a remote
            // component's child is, so those have to end first.
            Subject::Callback(callback) if callback.kind == CallbackKind::StackTransform => {
                add(stack_transform.as_slice(), Extent::Itself, INSTALLED);
                add(&remotes[..before(remotes)], Extent::End, UNTOUCHED);
            }
            Subject::Callback(callback) if callback.kind == CallbackKind::InvokeTransform => {
                add(invoke_transform.as_slice(), Extent::Itself, INSTALLED);
                add(&invokes[..before(invokes)], Extent::End, UNTOUCHED);
                add(&remotes[..before(remotes)], Extent::End, UNTOUCHED);
            }
            Subject::Body { members, exports } => {
                let ends = members.iter().map(|member| self.entities[*member].body().unwrap_or(*member));
                add(&ends.chain(exports.values().copied()).collect::<Vec<_>>(), Extent::Itself, "member");
            }
            _ => {}
        }
    }

    /// Sends a waiting entity on its way if it can go, and otherwise parks it on the first thing that it lacks.
    pub(crate) fn advance(&mut self, id: EntityId) {
        let mut submission = match std::mem::replace(&mut self.entities[id].state, State::Working) {
            State::Waiting(submission) => submission,
            other => return self.entities[id].state = other,
        };
        while let Some(need) = submission.needs.pop() {
            match self.entities.standing(id, submission.parent, &need) {
                Standing::Met => {}
                Standing::Members(component) if submission.expanded.insert(component) => {
                    let children = Vec::from_iter(self.entities.children_for(component, id));
                    submission.needs.extend(children.iter().rev().map(|on| Need { on: *on, ..need.clone() }));
                    self.hold(id, (children.len() * size_of::<Need>()) as u64);
                }
                Standing::Members(_) => {}
                Standing::Failed(failure) => return self.pass_on(id, State::Skipped(failure), failure),
                Standing::Unmet(on) => {
                    submission.needs.push(need);
                    self.entities[on].waiters.push(id);
                    return self.entities[id].state = State::Waiting(submission);
                }
            }
        }
        match self.prepare(id, *submission) {
            Ok(Some(request)) => {
                self.release(id);
                self.hold(id, budget::request_weight(&request));
                self.note_work(self.entities[id].call, id);
                self.call_engine(Purpose::Entity(id), request);
            }
            Ok(None) => {}
            Err(flaw) => self.refuse(id, flaw),
        }
    }

    /// Ends an entity well, with a reply if the guest expects one.
    pub(crate) fn complete(&mut self, id: EntityId, reply: Option<Value>) {
        self.end(id, State::Done);
        if let Some(value) = reply {
            let value = self.secrets.receive(value);
            self.tell_guest(Event::Reply { entity: id, outcome: Ok(value) });
        }
    }

    pub(crate) fn refuse(&mut self, id: EntityId, flaw: Flaw) {
        let message = flaw.message();
        self.fail_entity(id, Cause::Flaw(flaw), message);
    }

    pub(crate) fn fail_entity(&mut self, id: EntityId, cause: Cause, message: String) {
        if self.entities[id].state.is_open() {
            let failure = self.judge.latch(cause, Some(id), message);
            self.pass_on(id, State::Failed(failure), failure);
        }
    }

    /// Ends an entity badly, and tells the guest.
    pub(crate) fn pass_on(&mut self, id: EntityId, state: State, failure: FailureId) {
        self.end(id, state);
        if id != STACK && matches!(self.entities[id].subject, Subject::Resource(_) | Subject::Query(_)) {
            // A provider's error may quote its inputs, and the program can put this text anywhere.
            let message = self.mask(&self.judge.ledger()[failure].message);
            self.tell_guest(Event::Reply { entity: id, outcome: Err((failure, message)) });
        }
    }

    pub(crate) fn end(&mut self, id: EntityId, state: State) {
        if let State::Failed(failure) | State::Skipped(failure) = state {
            let subject = &mut self.entities[id].subject;
            self.judge.note_lost_entity(failure, id, subject, matches!(state, State::Failed(_)));
            let failure = &self.judge.ledger()[failure];
            match subject {
                Subject::Export { value, .. } => *value = failure.is_the_engines().then(Value::unknown),
                Subject::Resource(resource) => resource.inputs = Default::default(),
                _ => {}
            }
        }
        self.release(id);
        self.set_state(id, state);
    }

    fn set_state(&mut self, id: EntityId, state: State) {
        let entity = &mut self.entities[id];
        entity.state = state;
        self.woken.extend(std::mem::take(&mut entity.waiters));
    }
}
