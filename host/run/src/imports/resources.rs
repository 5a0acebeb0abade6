//! The WIT's interface `resources`: declaring entities, and submitting them.

use std::collections::BTreeMap;

use super::Violation;
use crate::contract::{
    Activity, CallId, CallbackKind, EntityId, FailureId, Gap, Identity, Node, Origin, QueryKind, ResourceKind,
    TaskKind, Value,
};
use crate::entity::{Callback, Entity, EntityKind, EntityState, Query, Resource, STACK};
use crate::failure::{FailureCause, Rejection};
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
        match self.state_and_kind(body) {
            (EntityState::Draft, EntityKind::Body { members, .. }) => members.push(id),
            _ => self.entities.attach(id, owner),
        }
        if kind == ResourceKind::Remote {
            self.barriers.remotes.push(id);
        }
        self.count_resource(id);
        self.check_new_draft(id)
    }

    pub fn declare_query(&mut self, kind: QueryKind, token: String, origin: Origin) -> Result<EntityId, Violation> {
        let is_barrier = kind == QueryKind::Invoke && origin.call.is_none();
        let id = self.declare(EntityKind::Query(Query::new(kind, token)), origin)?;
        if is_barrier {
            self.barriers.invokes.push(id);
        }
        Ok(id)
    }

    pub fn declare_package(&mut self, plugin: String, origin: Origin) -> Result<EntityId, Violation> {
        self.declare(EntityKind::Package { plugin, reference: String::new() }, origin)
    }

    pub fn declare_callback(
        &mut self,
        kind: CallbackKind,
        name: String,
        origin: Origin,
    ) -> Result<EntityId, Violation> {
        let id = self.declare(EntityKind::Callback(Callback::new(kind, name.clone())), origin)?;
        if matches!(kind, CallbackKind::Hook | CallbackKind::ErrorHook) {
            let first = *self.entities.hooks.entry(name).or_insert(id);
            if first != id {
                self.reject(id, Rejection::Duplicate(first));
            }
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
        let id = self.declare(EntityKind::Export { name: name.clone(), value: None }, origin)?;
        let rejection = match self.state_and_kind(body) {
            (EntityState::Draft, EntityKind::Body { exports, .. }) => {
                let first = *exports.entry(name).or_insert(id);
                if first == id { None } else { Some(Rejection::Duplicate(first)) }
            }
            _ => {
                Some(Rejection::invalid("its component's body has returned", "export it inside the body, as an output"))
            }
        };
        if let Some(rejection) = rejection {
            self.reject(id, rejection);
        }
        Ok(id)
    }

    pub fn attach(&mut self, child: EntityId, parent: EntityId) -> Result<(), Violation> {
        self.check_entity(parent)?;
        if self.is_draft(child)? && self.entities[parent].resource().is_some() {
            self.set_parent(child, parent);
        }
        self.enforce_limits(Some(child))
    }

    pub fn submit(&mut self, draft: EntityId, inputs: Vec<Node>, options: Vec<Node>) -> Result<(), Violation> {
        let inputs = self.accept(inputs)?;
        let options = self.accept(options)?;
        if self.is_draft(draft)? {
            match inputs.and_then(|inputs| self.secrets.guard_draft(draft, &self.entities[draft], inputs, options?)) {
                Ok((inputs, options)) => self.enqueue(draft, inputs, options),
                Err(rejection) => self.reject(draft, rejection),
            }
            self.make_progress();
        }
        self.enforce_limits(Some(draft))
    }

    pub fn withdraw(&mut self, draft: EntityId, because: Gap) -> Result<(), Violation> {
        self.check_gap(&because)?;
        if self.is_draft(draft)? {
            match because {
                Gap::Failure(failure) if self.judge.attribute_to_draft(failure, draft, &self.entities[draft].site) => {
                    self.end(draft, EntityState::Failed(failure));
                }
                Gap::Failure(failure) => self.end(draft, EntityState::Skipped(failure)),
                Gap::Unknown(source) => {
                    let site = self.entities[draft].site.clone();
                    self.judge.note_gap(Activity { kind: TaskKind::Then, site }, source);
                    self.end(draft, EntityState::Omitted);
                }
            }
            self.make_progress();
        }
        Ok(())
    }

    /// The guest dropped a draft without submitting or withdrawing it.
    pub fn drop_draft(&mut self, draft: EntityId) -> Result<(), Violation> {
        if self.is_draft(draft)? {
            let message = format!("{} was never finished", self.entities.describe(draft));
            self.fail_entity(draft, FailureCause::Abandoned, message);
            self.make_progress();
        }
        Ok(())
    }

    pub fn seal(&mut self, component: EntityId, failed: Option<FailureId>) -> Result<(), Violation> {
        let body = self.body_of(component)?;
        if component == STACK || !matches!(self.entities[body].state, EntityState::Draft) {
            return Err(Violation::Entity(component.0, "a component whose body is open"));
        }
        match failed {
            Some(failure) => self.end(body, EntityState::Failed(self.judge.failures().check(failure)?)),
            None => self.enqueue(body, Value::null(), Value::empty_map()),
        }
        self.make_progress();
        Ok(())
    }

    /// An answer to a call that the run has ended already is ignored.
    pub fn answer(&mut self, call: CallId, outcome: Result<Vec<Node>, FailureId>) -> Result<(), Violation> {
        match outcome {
            Ok(nodes) if self.is_wire_call(call) => self.wire_call_returned(call, &nodes),
            Ok(nodes) => {
                let result = self.accept(nodes)?;
                self.call_returned(call, result);
            }
            Err(failure) => self.call_failed(call, self.judge.failures().check(failure)?),
        }
        self.enforce_limits(None)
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
            inheritance: Default::default(),
            attached: Vec::new(),
            inputs: Default::default(),
            has_unknown_inputs: false,
            is_updated: false,
        };
        let site = origin.site.clone();
        let id = self.entities.add(EntityKind::Resource(Box::new(resource)), origin, EntityState::Draft);
        if kind == ResourceKind::Component {
            let body = EntityKind::Body { members: Vec::new(), exports: BTreeMap::new() };
            let body = self.entities.add(body, Origin { site, owner: id, call: None }, EntityState::Draft);
            if let Some(resource) = self.entities[id].resource_mut() {
                resource.body = Some(body);
            }
        }
        id
    }

    fn declare(&mut self, kind: EntityKind, mut origin: Origin) -> Result<EntityId, Violation> {
        self.body_of(origin.owner)?;
        // With one of Pulumi's SDKs, what a callback has started may go on after the callback returns.
        if self.wire.is_used {
            origin.call.take_if(|call| !self.calls.contains_key(call));
        }
        let id = self.entities.add(kind, origin, EntityState::Draft);
        self.check_new_draft(id)
    }

    /// Rejects a new draft that could make the engine wait for itself, or that comes too late.
    fn check_new_draft(&mut self, id: EntityId) -> Result<EntityId, Violation> {
        let needs_monitor = match &self.entities[id].kind {
            EntityKind::Query(query) => query.kind != QueryKind::Host,
            kind => !matches!(kind, EntityKind::Export { .. }),
        };
        match self.entities[id].call {
            Some(call) => self.check_draft_in_call(call, id),
            None if needs_monitor && self.is_question() => {
                let help = "declare it in a program or a component";
                self.reject(id, Rejection::invalid("no deployment is at hand", help));
            }
            None if self.judge.is_running() => {}
            None => {
                self.reject(id, Rejection::invalid("the program had ended", "declare it before its last task ends"))
            }
        }
        self.enforce_limits(Some(id))?;
        Ok(id)
    }

    fn state_and_kind(&mut self, id: EntityId) -> (&EntityState, &mut EntityKind) {
        let entity = &mut self.entities[id];
        (&entity.state, &mut entity.kind)
    }
}
