//! The WIT's interface `resources`: declaring things, and handing them over.

use std::collections::BTreeMap;

use super::Violation;
use crate::contract::{
    Activity, CallId, CallbackKind, EntityId, FailureId, Gap, Identity, Node, Origin, QueryKind, ResourceKind,
    TaskKind, Value,
};
use crate::entity::{Callback, Entity, Query, Resource, STACK, State, Subject};
use crate::failure::{Cause, Flaw};
use crate::run::Run;

impl Run {
    pub fn declare_resource(
        &mut self,
        kind: ResourceKind,
        type_token: String,
        name: String,
        origin: Origin,
    ) -> Result<EntityId, Violation> {
        let body = self.body_of(origin.owner)?;
        let owner = origin.owner;
        let id = self.add_resource(kind, type_token, name, origin);
        match self.state_and_subject(body) {
            (State::Draft, Subject::Body { members, .. }) => members.push(id),
            _ => self.entities.attach(id, owner),
        }
        if kind == ResourceKind::Remote {
            self.barriers.remotes.push(id);
        }
        self.count_resource(id);
        self.admit(id)
    }

    pub fn declare_query(&mut self, kind: QueryKind, token: String, origin: Origin) -> Result<EntityId, Violation> {
        let ordered = kind == QueryKind::Invoke && origin.call.is_none();
        let query = Query {
            kind,
            token,
            marks: Default::default(),
            left_to_engine: Default::default(),
            sources: 0,
            may_be_unconfigured: kind == QueryKind::Method,
        };
        let id = self.declare(Subject::Query(query), origin)?;
        self.barriers.invokes.extend(ordered.then_some(id));
        Ok(id)
    }

    pub fn declare_package(&mut self, plugin: String, origin: Origin) -> Result<EntityId, Violation> {
        self.declare(Subject::Package { plugin, reference: String::new() }, origin)
    }

    pub fn declare_callback(
        &mut self,
        kind: CallbackKind,
        name: String,
        origin: Origin,
    ) -> Result<EntityId, Violation> {
        let hook = matches!(kind, CallbackKind::Hook | CallbackKind::ErrorHook).then(|| name.clone());
        let callback = Callback { kind, name, ignores_errors: false, listed: Default::default() };
        let id = self.declare(Subject::Callback(callback), origin)?;
        if let Some(first) =
            hook.map(|name| *self.entities.hooks.entry(name).or_insert(id)).filter(|first| *first != id)
        {
            self.refuse(id, Flaw::Duplicate(first));
        }
        self.barriers.has_transforms |= matches!(kind, CallbackKind::Transform | CallbackKind::StackTransform);
        match kind {
            CallbackKind::StackTransform => self.barriers.stack_transforms.push(id),
            CallbackKind::InvokeTransform => self.barriers.invoke_transforms.push(id),
            _ => {}
        }
        Ok(id)
    }

    pub fn declare_export(&mut self, name: String, origin: Origin) -> Result<EntityId, Violation> {
        let body = self.body_of(origin.owner)?;
        let id = self.declare(Subject::Export { name: name.clone(), value: None }, origin)?;
        let flaw = match self.state_and_subject(body) {
            (State::Draft, Subject::Body { exports, .. }) => {
                let first = *exports.entry(name).or_insert(id);
                (first != id).then_some(Flaw::Duplicate(first))
            }
            _ => Some(Flaw::invalid("its component's body has returned", "export it inside the body, as an output")),
        };
        if let Some(flaw) = flaw {
            self.refuse(id, flaw);
        }
        Ok(id)
    }

    pub fn attach(&mut self, child: EntityId, parent: EntityId) -> Result<(), Violation> {
        self.check_entity(parent)?;
        if self.is_draft(child)? && self.entities[parent].resource().is_some() {
            self.set_parent(child, parent);
        }
        self.audit(Some(child))
    }

    pub fn submit(&mut self, draft: EntityId, inputs: Vec<Node>, options: Vec<Node>) -> Result<(), Violation> {
        let (inputs, options) = (self.accept(inputs)?, self.accept(options)?);
        if self.is_draft(draft)? {
            match inputs.and_then(|inputs| self.secrets.guard_draft(draft, &self.entities[draft], inputs, options?)) {
                Ok((inputs, options)) => self.enqueue(draft, inputs, options),
                Err(flaw) => self.refuse(draft, flaw),
            }
            self.settle();
        }
        self.audit(Some(draft))
    }

    pub fn withdraw(&mut self, draft: EntityId, because: Gap) -> Result<(), Violation> {
        self.check_gap(&because)?;
        if self.is_draft(draft)? {
            match because {
                Gap::Failure(failure) if self.judge.adopt(failure, draft, &self.entities[draft].site) => {
                    self.end(draft, State::Failed(failure));
                }
                Gap::Failure(failure) => self.end(draft, State::Skipped(failure)),
                Gap::Unknown(source) => {
                    let site = self.entities[draft].site.clone();
                    self.judge.note_gap(Activity { kind: TaskKind::Then, site }, source);
                    self.end(draft, State::Omitted);
                }
            }
            self.settle();
        }
        Ok(())
    }

    /// The guest dropped a draft without submitting or withdrawing it.
    pub fn drop_draft(&mut self, draft: EntityId) -> Result<(), Violation> {
        if self.is_draft(draft)? {
            self.fail_entity(draft, Cause::Abandoned, format!("{} was never finished", self.entities.describe(draft)));
            self.settle();
        }
        Ok(())
    }

    pub fn seal(&mut self, component: EntityId, failed: Option<FailureId>) -> Result<(), Violation> {
        let body = self.body_of(component)?;
        if component == STACK || !matches!(self.entities[body].state, State::Draft) {
            return Err(Violation::Entity(component.0, "a component whose body is open"));
        }
        match failed {
            Some(failure) => self.end(body, State::Failed(self.judge.ledger().check(failure)?)),
            None => self.enqueue(body, Value::null(), Value::empty_map()),
        }
        self.settle();
        Ok(())
    }

    /// An answer to a call that the run has ended already is ignored.
    pub fn answer(&mut self, call: CallId, outcome: Result<Vec<Node>, FailureId>) -> Result<(), Violation> {
        match outcome {
            Ok(nodes) => {
                let result = self.accept(nodes)?;
                self.call_returned(call, result);
            }
            Err(failure) => self.call_failed(call, self.judge.ledger().check(failure)?),
        }
        self.audit(None)
    }

    pub(crate) fn add_resource(
        &mut self,
        kind: ResourceKind,
        type_token: String,
        name: String,
        origin: Origin,
    ) -> EntityId {
        let resource = Resource {
            kind,
            type_token,
            name,
            parent: origin.owner,
            depth: self.entities.get(origin.owner).and_then(Entity::resource).map_or(0, |owner| owner.depth + 1),
            body: None,
            urn: None,
            id: Identity::Absent,
            heritage: Default::default(),
            attached: Vec::new(),
            inputs: Default::default(),
            has_unknown_inputs: false,
            is_updated: false,
        };
        let site = origin.site.clone();
        let id = self.entities.add(Subject::Resource(Box::new(resource)), origin, State::Draft);
        if kind == ResourceKind::Component {
            let body = Subject::Body { members: Vec::new(), exports: BTreeMap::new() };
            let body = self.entities.add(body, Origin { site, owner: id, call: None }, State::Draft);
            if let Some(resource) = self.entities[id].resource_mut() {
                resource.body = Some(body);
            }
        }
        id
    }

    fn declare(&mut self, subject: Subject, origin: Origin) -> Result<EntityId, Violation> {
        self.body_of(origin.owner)?;
        let id = self.entities.add(subject, origin, State::Draft);
        self.admit(id)
    }

    /// Refuses a new draft that could make the engine wait for itself, or that comes too late.
    fn admit(&mut self, id: EntityId) -> Result<EntityId, Violation> {
        let needs_monitor = match &self.entities[id].subject {
            Subject::Query(query) => query.kind != QueryKind::Host,
            subject => !matches!(subject, Subject::Export { .. }),
        };
        match self.entities[id].call {
            Some(call) => self.admit_in_call(call, id),
            None if needs_monitor && self.is_question() => {
                self.refuse(id, Flaw::invalid("no deployment is at hand", "declare it in a program or a component"));
            }
            None if self.judge.is_running() => {}
            None => self.refuse(id, Flaw::invalid("the program had ended", "declare it before its last task ends")),
        }
        self.audit(Some(id)).map(|()| id)
    }

    fn state_and_subject(&mut self, id: EntityId) -> (&State, &mut Subject) {
        let entity = &mut self.entities[id];
        (&entity.state, &mut entity.subject)
    }
}
