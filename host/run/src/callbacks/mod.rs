//! The engine's calls to transforms, hooks and state migrations. The engine waits for each, so each must end.

mod payloads;

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use prost::Message;
use wardian_proto::{ErrorHookResponse, ResourceHookResponse};
use wardian_value::View;

use crate::contract::{CallId, CallbackKind, EntityId, Event, FailureId, Node, QueryKind, Site, Value};
use crate::driver::Command;
use crate::entity::{STACK, State, Subject};
use crate::failure::{Cause, Flaw, Occasion};
use crate::run::Run;

/// Stands for a transform that changes nothing, and that the run answers itself.
pub(crate) const UNCHANGED: EntityId = STACK;

pub(crate) struct OpenCall {
    kind: CallbackKind,
    occasion: Occasion,
    /// Whether a transform's resource is custom.
    custom: bool,
    /// The provider that the engine gave a transform's resource. For a local component it is only the parent's.
    provider: String,
    /// What a transform was given, to tell what it adds.
    arguments: Option<Value>,
    delivered: bool,
    /// The queries and timers that it has started.
    work: Vec<EntityId>,
}

/// The calls that have failed, by all that may lead back to one. What follows from a failure is then no second one.
#[derive(Default)]
pub(crate) struct FailedCalls {
    by_id: HashMap<CallId, FailureId>,
    /// A hook or a migration that fails also fails its resource's step.
    pub by_urn: HashMap<String, FailureId>,
    by_text: BTreeMap<String, FailureId>,
}

impl FailedCalls {
    /// The failure of ours that the engine is handing back in this error, if it is.
    pub fn quoted_in(&self, message: &str) -> Option<FailureId> {
        let quoted = self.by_text.iter().filter(|(text, _)| message.contains(text.as_str()));
        quoted.max_by_key(|(text, _)| text.len()).map(|(_, failure)| *failure)
    }
}

impl OpenCall {
    pub fn note_delivery(&mut self) {
        self.delivered = true;
    }
}

impl Run {
    /// The engine invoked a callback. A [`Command::Answer`] with the returned ID follows, unless the run finishes first.
    pub fn engine_called(&mut self, token: &str, request: Bytes) -> CallId {
        let id = CallId(self.next_call);
        self.next_call += 1;
        if self.serve_update_hook(token, &request) {
            self.command(Command::Answer(id, Ok(Bytes::new())));
            return id;
        }
        let number =
            token.strip_prefix(&self.settings.callback_prefix).and_then(|rest| rest.strip_prefix('.')?.parse().ok());
        let callback = number.map(EntityId);
        match callback.and_then(|id| Some((id, self.entities.get(id)?.callback()?.kind))) {
            Some((callback, kind)) => self.open_call(id, callback, kind, request),
            None if callback == Some(UNCHANGED) => self.command(Command::Answer(id, Ok(Bytes::new()))),
            None => self.command(Command::Answer(id, Err("this run has no such callback".into()))),
        }
        id
    }

    fn open_call(&mut self, id: CallId, callback: EntityId, kind: CallbackKind, request: Bytes) {
        let (arguments, call) = match self.read_call(callback, kind, request) {
            Ok(read) => read,
            Err(error) => {
                return self.command(Command::Answer(id, Err(format!("the request cannot be read: {error}"))));
            }
        };
        let resource = call.occasion.urn.as_ref().and_then(|urn| self.entities.by_urn.get(urn));
        if kind == CallbackKind::StackTransform && resource.is_some_and(|resource| *resource < callback) {
            // Whether a resource that was declared earlier gets here is down to timing, which must not show.
            return self.command(Command::Answer(id, Ok(Bytes::new())));
        }
        if self.judge.is_lingering() && !matches!(kind, CallbackKind::Hook | CallbackKind::ErrorHook) {
            return self.command(Command::Answer(id, Err("the run was cancelled".into())));
        }
        if kind == CallbackKind::StateMigration && self.secrets.withholds() {
            let refusal = "a state migration is given the stored secrets, which this preview's token may not see";
            return self.command(Command::Answer(id, Err(refusal.into())));
        }
        self.calls.insert(id, call);
        match self.guest.death() {
            Some(failure) => self.call_failed(id, failure),
            None => self.tell_guest(Event::Call { id, callback, arguments }),
        }
    }

    pub(crate) fn call_returned(&mut self, id: CallId, result: Result<Value, Flaw>) {
        let Some(call) = self.calls.get(&id) else { return };
        let (callback, urn) = (call.occasion.callback, call.occasion.urn.clone());
        let response = result.and_then(|mut result| {
            self.check_listed(id, [result.view()])?;
            let known = result.view().get("options").map(|options| self.omit_unknown_options(options, callback));
            if let Some(known) = known.transpose()?.flatten() {
                let rest = result.view().entries().filter(|(key, _)| *key != "options");
                result = Value::map(rest.map(|(key, value)| (key, value.to_value())).chain([("options", known)]));
            }
            let call = &self.calls[&id];
            let result = self.secrets.guard_answer(call.arguments.as_ref().map(Value::view), result)?;
            call.arguments.iter().try_for_each(|given| self.authorize_transform(given.view(), result.view()))?;
            self.write_answer(call, result.view())
        });
        match response {
            Ok(answer) => {
                let resource = urn.and_then(|urn| self.entities.by_urn.get(&urn).copied());
                if let (Some(resource), Some((providers, protect))) = (resource, answer.inheritable) {
                    self.entities.bequeath(resource, providers, protect);
                }
                self.calls.remove(&id);
                self.command(Command::Answer(id, Ok(answer.bytes.into())));
            }
            Err(flaw) => {
                let message = flaw.message();
                let failure = self.judge.latch(Cause::Flaw(flaw), Some(callback), message);
                self.call_failed(id, failure);
            }
        }
    }

    pub(crate) fn call_failed(&mut self, id: CallId, failure: FailureId) {
        let Some(OpenCall { kind, occasion, .. }) = self.calls.remove(&id) else { return };
        let callback = &self.entities[occasion.callback];
        let urn = occasion.urn.clone();
        self.judge.note_failed_call(failure, occasion, callback.callback().is_some_and(|it| it.ignores_errors));
        let latched = &self.judge.ledger()[failure];
        let place = match &latched.cause {
            Cause::Program { site, .. } => site,
            _ => &callback.site,
        };
        // The engine shows this text, and may give up on the run before any report can follow.
        let text = match latched.cause {
            Cause::Explained(_) => self.secrets.mask(&latched.message),
            _ => self.secrets.mask(&format!("{} ({place})", latched.message)),
        };
        if latched.stands() {
            self.failed_calls.by_urn.extend(urn.map(|urn| (urn, failure)));
            self.failed_calls.by_text.insert(text.clone(), failure);
        }
        self.failed_calls.by_id.insert(id, failure);
        let answer = match kind {
            CallbackKind::Hook => Ok(ResourceHookResponse { error: text }.encode_to_vec().into()),
            CallbackKind::ErrorHook => Ok(ErrorHookResponse { error: text, retry: false }.encode_to_vec().into()),
            _ => Err(text),
        };
        self.command(Command::Answer(id, answer));
    }

    /// Fails every open call with the guest's death, which is put down to the one that was running at `site`.
    pub(crate) fn end_all_calls(&mut self, failure: FailureId, site: Option<&Site>) {
        let running = self.calls.values().find(|call| Some(&self.entities[call.occasion.callback].site) == site);
        self.judge.note_fatal_call(failure, running.map(|call| call.occasion.clone()));
        for id in self.calls.keys().copied().collect::<Vec<_>>() {
            self.call_failed(id, failure);
        }
    }

    /// Ends the calls that the idle guest has left with nothing under way. The engine's own call to us is outstanding
    /// meanwhile, so the run as a whole would never count as stalled.
    pub(crate) fn end_stuck_calls(&mut self) {
        if !self.events.is_empty() {
            return;
        }
        let working = |id: &EntityId| matches!(self.entities[*id].state, State::Working);
        let stuck = self.calls.iter().filter(|(_, call)| call.delivered && !call.work.iter().any(working));
        for (id, callback) in stuck.map(|(id, call)| (*id, call.occasion.callback)).collect::<Vec<_>>() {
            let message = "it waits for a future that nothing will complete".into();
            let failure = self.judge.latch(Cause::StuckCallback, Some(callback), message);
            self.call_failed(id, failure);
        }
    }

    /// Notes that a callback is not stuck while this entity is at work.
    pub(crate) fn note_work(&mut self, call: Option<CallId>, id: EntityId) {
        if let Some(call) = call.and_then(|call| self.calls.get_mut(&call)) {
            call.work.push(id);
        }
    }

    /// Refuses what a callback may not declare. Its call fails with that, so that the engine does not go on without it.
    pub(crate) fn admit_in_call(&mut self, call: CallId, id: EntityId) {
        let query = if let Subject::Query(query) = &self.entities[id].subject { Some(query.kind) } else { None };
        match (self.calls.get(&call).map(|call| call.kind), self.failed_calls.by_id.get(&call).copied()) {
            (Some(CallbackKind::Transform | CallbackKind::StackTransform), _) if query == Some(QueryKind::Invoke) => {}
            (Some(_), _) if query == Some(QueryKind::Host) => {}
            (Some(_), _) => {
                let problem = format!("it declares {}", self.entities.describe(id));
                let help = format!(
                    "the engine waits for this callback: declare that outside, and list it in {}",
                    self.settings.vocabulary.needs
                );
                self.refuse(id, Flaw::invalid(problem, help));
                if let State::Failed(failure) = self.entities[id].state {
                    self.call_failed(call, failure);
                }
            }
            (None, Some(failure)) => self.pass_on(id, State::Skipped(failure), failure),
            (None, None) => {
                self.refuse(
                    id,
                    Flaw::invalid("the callback that declares it has ended", "await it inside the callback"),
                );
            }
        }
    }

    /// Refuses values that use an entity which the callback did not list. It may be ready this time and not the next.
    pub(crate) fn check_listed<'a>(
        &self,
        call: CallId,
        values: impl IntoIterator<Item = View<'a>>,
    ) -> Result<(), Flaw> {
        let callback = self.calls.get(&call).and_then(|call| self.entities[call.occasion.callback].callback());
        let unlisted = values.into_iter().flat_map(View::nodes).find_map(|node| match node {
            Node::Entity(id) if *id != STACK && !callback.is_some_and(|it| it.listed.contains(id)) => Some(*id),
            _ => None,
        });
        unlisted.map_or(Ok(()), |id| {
            let problem = format!("it uses {}, which the callback does not list", self.entities.describe(id));
            Err(Flaw::invalid(problem, format!("list it in the callback's {}", self.settings.vocabulary.needs)))
        })
    }
}
