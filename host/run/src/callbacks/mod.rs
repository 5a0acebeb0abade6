//! The engine's calls to transforms, hooks and state migrations. The engine waits for each, so each must end.

mod payloads;

use bytes::Bytes;
use prost::Message;
use wardian_proto::{ErrorHookResponse, ResourceHookResponse};
use wardian_value::View;

use crate::contract::{CallId, CallbackKind, EntityId, Event, FailureId, Node, QueryKind, Value};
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
    delivered: bool,
    /// The invokes and timers that it has started.
    work: Vec<EntityId>,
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
        self.secrets.learn(arguments.view());
        self.calls.insert(id, call);
        match self.guest.death() {
            Some(failure) => self.call_failed(id, failure),
            None => self.tell_guest(Event::Call { id, callback, arguments }),
        }
    }

    pub(crate) fn call_returned(&mut self, id: CallId, result: Result<Value, Flaw>) {
        let Some(call) = self.calls.get(&id) else { return };
        let (callback, urn) = (call.occasion.callback, call.occasion.urn.clone());
        let response = result.and_then(|result| {
            self.check_listed(id, [result.view()])?;
            self.write_answer(call, result.view())
        });
        match response {
            Ok(answer) => {
                let resource = urn.and_then(|urn| self.entities.by_urn.get(&urn).copied());
                if let (Some(resource), Some(providers)) = (resource, answer.providers) {
                    self.entities[resource].resource_mut().into_iter().for_each(|it| it.adopt_providers(&providers));
                }
                self.calls.remove(&id);
                self.command(Command::Answer(id, Ok(answer.bytes.into())));
            }
            Err(flaw) => {
                let message = flaw.message();
                let failure = self.ledger.latch(Cause::Flaw(flaw), Some(callback), message);
                self.call_failed(id, failure);
            }
        }
    }

    pub(crate) fn call_failed(&mut self, id: CallId, failure: FailureId) {
        let Some(OpenCall { kind, occasion, .. }) = self.calls.remove(&id) else { return };
        let callback = &self.entities[occasion.callback];
        let latched = &mut self.ledger[failure];
        let ignored = callback.callback().is_some_and(|it| it.ignores_errors);
        match latched.cause {
            Cause::Program { .. } if ignored => latched.recovered = true,
            _ => latched.costly = true,
        }
        let place = match &latched.cause {
            Cause::Program { site, .. } => site,
            _ => &callback.site,
        };
        // The engine shows this text, and may give up on the run before any report can follow.
        let text = match latched.cause {
            Cause::Explained(_) => self.secrets.mask(&latched.message),
            _ => self.secrets.mask(&format!("{} ({place})", latched.message)),
        };
        latched.occasion.get_or_insert(occasion);
        self.failed_calls.insert(text.clone(), failure);
        let answer = match kind {
            CallbackKind::Hook => Ok(ResourceHookResponse { error: text }.encode_to_vec().into()),
            CallbackKind::ErrorHook => Ok(ErrorHookResponse { error: text, retry: false }.encode_to_vec().into()),
            _ => Err(text),
        };
        self.command(Command::Answer(id, answer));
    }

    /// The failure of ours that the engine is handing back in this error, if it is.
    pub(crate) fn failed_call_in(&self, message: &str) -> Option<FailureId> {
        let quoted = self.failed_calls.iter().filter(|(text, _)| message.contains(text.as_str()));
        quoted.max_by_key(|(text, _)| text.len()).map(|(_, failure)| *failure)
    }

    pub(crate) fn end_all_calls(&mut self, failure: FailureId) {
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
            let message = "it waits for something other than its own invokes and timers".into();
            let failure = self.ledger.latch(Cause::StuckCallback, Some(callback), message);
            self.call_failed(id, failure);
        }
    }

    pub(crate) fn note_work_in_call(&mut self, id: EntityId) {
        if let Some(call) = self.entities[id].call.and_then(|call| self.calls.get_mut(&call)) {
            call.work.push(id);
        }
    }

    /// Why a callback may not declare this, if it may not.
    pub(crate) fn forbidden_in_call(&self, call: CallId, id: EntityId) -> Option<Flaw> {
        let Some(call) = self.calls.get(&call) else {
            return Some(Flaw::invalid("the callback that declares it has ended", "await it inside the callback"));
        };
        let is_invoke = matches!(&self.entities[id].subject, Subject::Query(query) if query.kind == QueryKind::Invoke);
        if is_invoke && matches!(call.kind, CallbackKind::Transform | CallbackKind::StackTransform) {
            return None;
        }
        let problem = format!("it is declared inside {}", self.entities.describe(call.occasion.callback));
        Some(Flaw::invalid(problem, "the engine waits for that callback: declare this outside, and list it in `needs`"))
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
            Err(Flaw::invalid(problem, "list it in the callback's `needs`"))
        })
    }
}
