//! The calls that a guest makes: one method for each import in the WIT. Nothing that they are given is trusted.

use std::collections::BTreeMap;
use std::time::Duration;

use wardian_grants::Limit;
use wardian_proto::LogSeverity;
use wardian_value::ShapeError;

use crate::contract::{
    Activity, CallId, CallbackKind, EntityId, FailureId, Gap, Identity, Node, Origin, QueryKind, ResourceKind,
    Severity, Site, TaskKind, Value,
};
use crate::diagnosis::Panic;
use crate::driver::Command;
use crate::ending::Phase;
use crate::entity::{Callback, Query, Resource, STACK, State, Subject};
use crate::failure::{Cause, Flaw};
use crate::run::Run;

/// A call that breaks the contract, which no language layer makes. The guest must be trapped.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("the program named entity {0}, which is not {1}")]
    Entity(u32, &'static str),
    #[error("the program named failure {0}, which does not exist")]
    Failure(u32),
    #[error("the program sent a malformed value: {0}")]
    Value(ShapeError),
    /// No breach of the contract: the run has ended the guest for passing a limit, and has said why.
    #[error("the program was stopped")]
    Stopped,
}

impl Run {
    pub fn declare_resource(
        &mut self,
        kind: ResourceKind,
        type_token: String,
        name: String,
        origin: Origin,
    ) -> Result<EntityId, Violation> {
        let body = self.body_of(origin.owner)?;
        let id = self.add_resource(kind, type_token, name, origin);
        if let (State::Draft, Subject::Body { members, .. }) = self.state_and_subject(body) {
            members.push(id);
        }
        if kind == ResourceKind::Remote {
            self.barriers.remotes.push(id);
        }
        self.budget.resources += 1;
        self.admit(id)
    }

    pub fn declare_query(&mut self, kind: QueryKind, token: String, origin: Origin) -> Result<EntityId, Violation> {
        let ordered = kind == QueryKind::Invoke && origin.call.is_none();
        let query = Query {
            kind,
            token,
            marks: Default::default(),
            left_to_engine: Default::default(),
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

    pub fn submit(&mut self, draft: EntityId, inputs: Vec<Node>, options: Vec<Node>) -> Result<(), Violation> {
        let (inputs, options) = (self.accept(inputs)?, self.accept(options)?);
        if self.is_draft(draft)? {
            match (inputs, options) {
                (Ok(inputs), Ok(options)) => self.enqueue(draft, inputs, options),
                (Err(flaw), _) | (_, Err(flaw)) => self.refuse(draft, flaw),
            }
            self.settle();
        }
        self.audit(Some(draft))
    }

    pub fn withdraw(&mut self, draft: EntityId, because: Gap) -> Result<(), Violation> {
        self.check_gap(&because)?;
        if self.is_draft(draft)? {
            match because {
                Gap::Failure(failure) if self.ledger[failure].adopt(draft, &self.entities[draft].site) => {
                    self.end(draft, State::Failed(failure));
                }
                Gap::Failure(failure) => self.end(draft, State::Skipped(failure)),
                Gap::Unknown(source) => {
                    let site = self.entities[draft].site.clone();
                    self.ledger.note_gap(Activity { kind: TaskKind::Then, site }, source);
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
            Some(failure) => self.end(body, State::Failed(self.ledger.check(failure)?)),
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
            Err(failure) => self.call_failed(call, self.ledger.check(failure)?),
        }
        self.audit(None)
    }

    pub fn log(&mut self, severity: Severity, message: &str, resource: Option<EntityId>) -> Result<(), Violation> {
        let resource = resource.map(|id| self.check_entity(id)).transpose()?;
        let urn = resource.and_then(|id| self.entities.likely_urn(id, &self.settings));
        self.count_log(message.len() + urn.as_ref().map_or(0, String::len))?;
        let severity = match severity {
            Severity::Debug => LogSeverity::Debug,
            Severity::Info => LogSeverity::Info,
            Severity::Warning => LogSeverity::Warning,
        };
        self.write_log(severity, message, urn.unwrap_or_default());
        Ok(())
    }

    pub fn conceal(&mut self, secret: &[Node]) {
        if !self.is_dead() {
            self.secrets.add(secret);
            _ = self.audit(None);
        }
    }

    pub fn start_timer(&mut self, nanoseconds: u64, origin: Origin) -> Result<EntityId, Violation> {
        self.body_of(origin.owner)?;
        let id = self.entities.add(Subject::Timer, origin, State::Working);
        self.note_work(self.entities[id].call, id);
        self.timers.insert(id);
        self.command(Command::StartTimer(id, Duration::from_nanos(nanoseconds)));
        self.audit(Some(id)).map(|()| id)
    }

    /// A timer that has fired meanwhile is left alone.
    pub fn cancel_timer(&mut self, timer: EntityId) {
        if self.timers.remove(&timer) {
            self.complete(timer, None);
            self.command(Command::CancelTimer(timer));
        }
    }

    pub fn fail(&mut self, message: String, site: Site, during: Activity) -> FailureId {
        if let Some(cause) = self.guest.death().or(self.fresh_denial.take()) {
            return cause;
        }
        let (message, help) = match message.rsplit_once("\nhelp: ") {
            Some((message, help)) => (message.to_owned(), Some(help.to_owned())),
            None => (message, None),
        };
        let failure = self.ledger.latch(Cause::Program { site, during, help }, None, message);
        _ = self.audit(None);
        failure
    }

    pub fn recover(&mut self, failure: FailureId) -> Result<(), Violation> {
        let failure = self.ledger.check(failure)?;
        self.ledger[failure].recovered = true;
        Ok(())
    }

    pub fn skipped(&mut self, what: Activity, because: Gap) -> Result<(), Violation> {
        self.check_gap(&because)?;
        match because {
            Gap::Unknown(source) => self.ledger.note_gap(what, source),
            Gap::Failure(failure) => self.ledger.note_skipped_task(failure, what.kind),
        }
        self.audit(None)
    }

    pub fn panicked(&mut self, message: String, site: Site, during: Option<Activity>) {
        self.panic.get_or_insert(Panic { message, site, during });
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
            body: None,
            urn: None,
            id: Identity::Absent,
            providers: Default::default(),
            has_transforms: false,
            inputs: Default::default(),
            has_unknown_inputs: false,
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
            None if matches!(self.phase, Phase::Running) => {}
            None => self.refuse(id, Flaw::invalid("the program had ended", "declare it before its last task ends")),
        }
        self.audit(Some(id)).map(|()| id)
    }

    /// Checks a value from the guest, and learns its secrets. Only its size and depth can be the user's mistake.
    fn accept(&mut self, nodes: Vec<Node>) -> Result<Result<Value, Flaw>, Violation> {
        let value = match Value::from_nodes(nodes) {
            Ok(value) => value,
            Err(ShapeError::TooDeep) => return Ok(Err(Flaw::Limit(self.settings.limits.passed(Limit::ValueDepth)))),
            Err(error) => return Err(Violation::Value(error)),
        };
        for id in value.view().entities() {
            self.check_entity(id)?;
        }
        Ok(self.check_value(value.view()).map(|()| {
            self.secrets.learn(value.view());
            value
        }))
    }

    /// Whether a draft is still one. The run may have refused it when it was declared.
    fn is_draft(&self, id: EntityId) -> Result<bool, Violation> {
        self.require_life()?;
        let entity = &self.entities[self.check_entity(id)?];
        match entity.state {
            State::Draft => Ok(true),
            State::Failed(_) | State::Skipped(_) => Ok(false),
            _ => Err(Violation::Entity(id.0, "a draft")),
        }
    }

    fn check_entity(&self, id: EntityId) -> Result<EntityId, Violation> {
        match self.entities.get(id).map(|entity| &entity.subject) {
            None | Some(Subject::Body { .. }) => Err(Violation::Entity(id.0, "one that it was given")),
            Some(_) => Ok(id),
        }
    }

    fn check_gap(&self, gap: &Gap) -> Result<(), Violation> {
        match gap {
            Gap::Failure(failure) => self.ledger.check(*failure).map(drop),
            Gap::Unknown(Some(source)) => self.check_entity(source.entity).map(drop),
            Gap::Unknown(None) => Ok(()),
        }
    }

    fn body_of(&self, component: EntityId) -> Result<EntityId, Violation> {
        self.entities
            .get(component)
            .and_then(|entity| entity.body())
            .ok_or(Violation::Entity(component.0, "a component"))
    }

    fn state_and_subject(&mut self, id: EntityId) -> (&State, &mut Subject) {
        let entity = &mut self.entities[id];
        (&entity.state, &mut entity.subject)
    }
}
