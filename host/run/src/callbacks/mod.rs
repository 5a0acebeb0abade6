//! The engine's calls to transforms, hooks and state migrations. The engine waits for each, so each must end.

mod payloads;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use prost::Message;
use wardian_proto::{ErrorHookResponse, ResourceHookResponse};
use wardian_value::View;

use self::payloads::EncodedAnswer;
pub(crate) use self::payloads::ReadCallError;
use crate::authorization::Changeable;
use crate::contract::{CallId, CallbackKind, EntityId, Event, FailureId, Node, QueryKind, Site, Value};
use crate::driver::Command;
use crate::entity::{EntityKind, EntityState, STACK};
use crate::failure::{CallContext, FailureCause, Rejection};
use crate::run::Run;

/// Stands for a transform that changes nothing, and that the run answers itself.
pub(crate) const UNCHANGED: EntityId = STACK;

/// A call from the engine that has not been answered yet.
pub(crate) struct OpenCall {
    pub kind: CallbackKind,
    pub context: CallContext,
    /// What the engine gave it, to tell which permissions its answer adds.
    pub changeable: Changeable,
    /// Whether a transform's resource is custom.
    custom: bool,
    /// The provider that the engine gave a transform's resource. For a local component it is only the parent's.
    provider: String,
    /// The values that a transform was given, to tell which secrets it adds.
    pub arguments: Option<Value>,
    /// Whether the guest has been given the call.
    delivered: bool,
    /// The queries and timers that it has started.
    work: Vec<EntityId>,
}

/// The failures of callback calls, indexed by everything that can lead back to them. An error that only follows from
/// such a failure is then not reported as a second failure.
#[derive(Default)]
pub(crate) struct FailedCalls {
    by_id: HashMap<CallId, FailureId>,
    /// A hook or a migration that fails also fails its resource's step.
    pub by_urn: HashMap<String, FailureId>,
    by_text: BTreeMap<String, FailureId>,
}

impl FailedCalls {
    /// The callback failure whose text the engine quotes in this error message, if any.
    pub fn quoted_in(&self, message: &str) -> Option<FailureId> {
        let quoted = self.by_text.iter().filter(|(text, _)| message.contains(text.as_str()));
        quoted.max_by_key(|(text, _)| text.len()).map(|(_, failure)| *failure)
    }
}

impl OpenCall {
    pub fn new(kind: CallbackKind, context: CallContext) -> Self {
        Self {
            kind,
            context,
            changeable: Changeable::Nothing,
            custom: false,
            provider: String::new(),
            arguments: None,
            delivered: false,
            work: Vec::new(),
        }
    }

    pub fn note_delivery(&mut self) {
        self.delivered = true;
    }
}

impl Run {
    /// The engine invoked a callback. A [`Command::Answer`] with the returned ID follows, unless the run finishes
    /// first.
    pub fn engine_called(&mut self, token: &str, request: Bytes) -> CallId {
        let id = CallId(self.next_call);
        self.next_call += 1;
        if self.serve_preview_hook(token, &request) {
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
        if kind == CallbackKind::InvokeTransform && self.is_looking_for_unregistered() {
            return self.command(Command::Answer(id, Ok(Bytes::new())));
        }
        let is_wire = self.entities[callback].is_wire;
        let read = if is_wire {
            self.read_wire_call(callback, kind, request)
        } else {
            self.read_call(callback, kind, request)
        };
        let (arguments, call) = match read {
            Ok(read) => read,
            Err(error) => {
                return self.command(Command::Answer(id, Err(format!("the request cannot be read: {error}"))));
            }
        };
        let resource = call.context.urn.as_ref().and_then(|urn| self.entities.by_urn.get(urn));
        if kind == CallbackKind::StackTransform && !is_wire && resource.is_some_and(|resource| *resource < callback) {
            // Timing decides whether the engine calls a stack transform on a resource that was declared before it.
            // Answering "unchanged" keeps that timing out of the result.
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

    pub(crate) fn call_returned(&mut self, id: CallId, result: Result<Value, Rejection>) {
        let Some(call) = self.calls.get(&id) else { return };
        let callback = call.context.callback;
        let urn = call.context.urn.clone();
        match result.and_then(|result| self.prepare_answer(id, callback, result)) {
            Ok(answer) => {
                let resource = urn.and_then(|urn| self.entities.by_urn.get(&urn).copied());
                if let Some(resource) = resource
                    && let Some((providers, protect)) = answer.inheritable
                {
                    self.entities.extend_inheritance(resource, providers, protect);
                }
                self.calls.remove(&id);
                self.command(Command::Answer(id, Ok(answer.bytes.into())));
            }
            Err(rejection) => {
                let message = rejection.message();
                let failure = self.judge.add_failure(FailureCause::Rejected(rejection), Some(callback), message);
                self.call_failed(id, failure);
            }
        }
    }

    /// Checks what an open call returned, keeps its secrets secret, authorizes it, and encodes it for the engine.
    fn prepare_answer(
        &mut self,
        id: CallId,
        callback: EntityId,
        mut result: Value,
    ) -> Result<EncodedAnswer, Rejection> {
        self.check_listed(id, [result.view()])?;
        if let Some(options) = result.view().get("options")
            && let Some(known) = self.omit_unknown_options(options, callback)?
        {
            let rest = result.view().entries().filter(|(key, _)| *key != "options");
            result = Value::map(rest.map(|(key, value)| (key, value.to_value())).chain([("options", known)]));
        }
        let call = &self.calls[&id];
        let result = self.secrets.guard_answer(call.arguments.as_ref().map(Value::view), result)?;
        let answer = self.encode_answer(call, result.view())?;
        self.authorize_answer(&call.changeable, &answer.bytes)?;
        Ok(answer)
    }

    pub(crate) fn call_failed(&mut self, id: CallId, failure: FailureId) {
        let Some(OpenCall { kind, context, .. }) = self.calls.remove(&id) else { return };
        let callback = &self.entities[context.callback];
        let urn = context.urn.clone();
        let ignores_errors = callback.callback().is_some_and(|callback| callback.ignores_errors);
        self.judge.note_failed_call(failure, context, ignores_errors);
        let logged = &self.judge.failures()[failure];
        let site = match &logged.cause {
            FailureCause::Program { site, .. } => site,
            _ => &callback.site,
        };
        // The engine shows this text, and may give up on the run before any report can follow.
        let text = match logged.cause {
            FailureCause::Explained(_) => self.secrets.mask(&logged.message),
            _ => self.secrets.mask(&format!("{} ({site})", logged.message)),
        };
        if logged.is_unresolved() {
            if let Some(urn) = urn {
                self.failed_calls.by_urn.insert(urn, failure);
            }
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

    /// Fails every open call with the guest's death. The death is attributed to the call whose callback was running at
    /// `site`.
    pub(crate) fn end_all_calls(&mut self, failure: FailureId, site: Option<&Site>) {
        let running = self.calls.values().find(|call| Some(&self.entities[call.context.callback].site) == site);
        self.judge.note_call_at_death(failure, running.map(|call| call.context.clone()));
        for id in self.calls.keys().copied().collect::<Vec<_>>() {
            self.call_failed(id, failure);
        }
    }

    /// Fails each call that the idle guest has not answered, and that nothing under way could wake. The run's own stall
    /// detection would never find these, since an open call keeps the run from counting as stalled.
    pub(crate) fn end_stuck_calls(&mut self) {
        if !self.events.is_empty() {
            return;
        }
        let working = |id: &EntityId| matches!(self.entities[*id].state, EntityState::Working);
        let can_wake_wire_calls = LazyCell::new(|| self.can_wake_open_calls());
        let can_wake = |call: &OpenCall| {
            if self.entities[call.context.callback].is_wire {
                *can_wake_wire_calls
            } else {
                call.work.iter().any(working)
            }
        };
        let stuck = self.calls.iter().filter(|(_, call)| call.delivered && !can_wake(call));
        let stuck: Vec<_> = stuck.map(|(id, call)| (*id, call.context.callback)).collect();
        for (id, callback) in stuck {
            let message = format!("it waits for {} that nothing will complete", self.settings.vocabulary.a_future);
            let failure = self.judge.add_failure(FailureCause::StuckCallback, Some(callback), message);
            self.call_failed(id, failure);
        }
    }

    /// Notes that a callback is not stuck while this entity is at work.
    pub(crate) fn note_work(&mut self, call: Option<CallId>, id: EntityId) {
        if let Some(call) = call.and_then(|call| self.calls.get_mut(&call)) {
            call.work.push(id);
        }
    }

    /// Rejects a draft that a callback may not declare. The call fails too, so that the engine does not go on without
    /// the draft.
    pub(crate) fn check_draft_in_call(&mut self, call: CallId, id: EntityId) {
        let query = if let EntityKind::Query(query) = &self.entities[id].kind { Some(query.kind) } else { None };
        let open_call_kind = self.calls.get(&call).map(|call| call.kind);
        let call_failure = self.failed_calls.by_id.get(&call).copied();
        match (open_call_kind, call_failure) {
            (Some(CallbackKind::Transform | CallbackKind::StackTransform), _) if query == Some(QueryKind::Invoke) => {}
            (Some(_), _) if query == Some(QueryKind::Host) => {}
            (Some(_), _) => {
                let problem = format!("it declares {}", self.entities.describe(id));
                let help = format!(
                    "the engine waits for this callback: declare that outside, and list it in {}",
                    self.settings.vocabulary.needs
                );
                self.reject(id, Rejection::invalid(problem, help));
                if let EntityState::Failed(failure) = self.entities[id].state {
                    self.call_failed(call, failure);
                }
            }
            (None, Some(failure)) => self.end_with_error(id, EntityState::Skipped(failure), failure),
            (None, None) => {
                let help = self.settings.vocabulary.ended_callback_help;
                self.reject(id, Rejection::invalid("the callback that declares it has ended", help));
            }
        }
    }

    /// Rejects values that use an entity which the callback did not list. Such an entity may be ready in one run and
    /// not in the next.
    pub(crate) fn check_listed<'a>(
        &self,
        call: CallId,
        values: impl IntoIterator<Item = View<'a>>,
    ) -> Result<(), Rejection> {
        let callback = self.calls.get(&call).and_then(|call| self.entities[call.context.callback].callback());
        let unlisted = values.into_iter().flat_map(View::nodes).find_map(|node| match node {
            Node::Entity(id) if *id != STACK && !callback.is_some_and(|callback| callback.listed.contains(id)) => {
                Some(*id)
            }
            _ => None,
        });
        let Some(id) = unlisted else { return Ok(()) };
        let problem = format!("it uses {}, which the callback does not list", self.entities.describe(id));
        Err(Rejection::invalid(problem, format!("list it in the callback's {}", self.settings.vocabulary.needs)))
    }
}
