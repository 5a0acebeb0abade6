//! The WIT's interface `wire`, through which a guest sends the engine's own messages.
//!
//! The guest's SDK has done the waiting and the inheriting, so a request goes out as soon as the stack is registered.
//! The run decodes it, authorizes it, keeps its secrets, and sends the message that it decoded.

mod aliases;
mod callbacks;
mod holds;
mod methods;
mod replies;
mod requests;
mod values;

use std::collections::{HashMap, HashSet};

use wardian_proto::{Alias, LogRequest, LogSeverity, Request, Struct};
use wardian_value::Urn;

use self::holds::Holds;
use crate::contract::{EntityId, Origin, ResourceKind};
use crate::driver::Command;
use crate::entity::{EntityState, STACK};
use crate::failure::Rejection;
use crate::imports::Violation;
use crate::run::Run;

#[derive(Default)]
pub(crate) struct Wire {
    /// Whether the guest has sent a request through this interface.
    pub is_used: bool,
    /// The requests that came before the stack was registered, in order.
    pub early: Vec<(EntityId, Request)>,
    /// Whether the guest has asked to register the stack.
    has_stack: bool,
    /// The stack's outputs, which are sent when the run closes.
    pub stack_outputs: Option<Struct>,
    /// The callback entity for each of the guest's own tokens.
    callbacks: HashMap<String, EntityId>,
    /// The engine's references for the packages that this guest has registered.
    package_refs: HashSet<String>,
    /// The aliases of each resource that has any.
    aliases: HashMap<EntityId, Vec<Alias>>,
    holds: Holds,
}

impl Run {
    /// Declares a resource. It counts as custom until its request says what it is.
    pub fn wire_declare(&mut self, type_token: String, name: String, origin: Origin) -> Result<EntityId, Violation> {
        self.body_of(origin.owner)?;
        let id = self.add_resource(ResourceKind::Custom, type_token, name, origin);
        self.count_resource(id);
        self.enforce_limits(Some(id))?;
        Ok(id)
    }

    /// Takes a request. The returned entity gets exactly one reply, unless the run ends first.
    pub fn wire_send(
        &mut self,
        method: &str,
        request: Vec<u8>,
        draft: Option<EntityId>,
        origin: Origin,
    ) -> Result<EntityId, Violation> {
        self.require_alive()?;
        self.body_of(origin.owner)?;
        let decoded = self.decode_request(method, &request);
        let id = match draft {
            Some(draft) => self.check_wire_draft(draft, method)?,
            None => self.entities.add(methods::entity_kind(method, decoded.as_ref().ok()), origin, EntityState::Draft),
        };
        self.wire.is_used = true;
        self.entities[id].is_wire = true;
        self.entities[id].state = EntityState::Working;
        self.charge(id, request.len() as u64);
        match decoded {
            Ok(request) if self.is_registering_stack() => self.wire.early.push((id, request)),
            Ok(request) => self.dispatch(id, request),
            Err(rejection) => self.reject(id, rejection),
        }
        self.make_progress();
        self.enforce_limits(Some(id))?;
        Ok(id)
    }

    pub fn wire_log(&mut self, request: &[u8]) -> Result<(), Violation> {
        self.count_log(request.len())?;
        let mut log: LogRequest = wardian_proto::decode_known(request, self.max_parts()).map_err(Violation::Log)?;
        log.message = self.mask(&log.message);
        if LogSeverity::try_from(log.severity).is_err() {
            log.set_severity(LogSeverity::Info);
        }
        // The CLI's display takes a URN apart without checking it, and shows it unmasked.
        let is_registered = self.entities.by_urn.contains_key(&log.urn);
        if !is_registered && (Urn::parse(&log.urn).is_none() || self.mask(&log.urn) != log.urn) {
            log.urn.clear();
        }
        self.command(Command::Log(log));
        Ok(())
    }

    pub fn wire_reveal(&mut self, texts: Vec<String>) -> Result<(), Violation> {
        self.require_alive()?;
        for text in texts {
            self.secrets.reveal(&text);
        }
        self.enforce_limits(None)
    }

    /// Sends the requests that have waited for the stack, once its registration has ended.
    pub(crate) fn dispatch_early_requests(&mut self) {
        if self.entities[STACK].state.is_open() {
            return;
        }
        for (id, request) in std::mem::take(&mut self.wire.early) {
            if !self.is_dead() {
                self.dispatch(id, request);
            }
        }
    }

    fn dispatch(&mut self, id: EntityId, request: Request) {
        if let EntityState::Failed(failure) | EntityState::Skipped(failure) = self.entities[STACK].state {
            return self.end_with_error(id, EntityState::Skipped(failure), failure);
        }
        if let Err(rejection) = self.check_phase(&request).and_then(|()| self.serve_request(id, request)) {
            self.reject(id, rejection);
        }
    }

    /// Rejects a request that this run cannot send, or cannot send any longer.
    fn check_phase(&self, request: &Request) -> Result<(), Rejection> {
        if self.settings.assignment.is_some() {
            return Err(Rejection::invalid("a plugin cannot send the engine's own messages", "run it as a program"));
        }
        // A hook may call functions while the engine deletes.
        let is_query = matches!(request, Request::Invoke(_) | Request::Exists(_) | Request::SupportsFeature(_));
        let serves_a_hook = is_query && !self.calls.is_empty() && !self.judge.is_lingering();
        if self.judge.is_running() || serves_a_hook {
            return Ok(());
        }
        Err(Rejection::invalid("the program had ended", "declare it before its last task ends"))
    }

    fn check_wire_draft(&self, draft: EntityId, method: &str) -> Result<EntityId, Violation> {
        let is_unsent = self.entities.get(draft).is_some_and(|entity| {
            matches!(entity.state, EntityState::Draft) && entity.resource().is_some() && entity.body().is_none()
        });
        if is_unsent && methods::takes_a_draft(method) {
            return Ok(draft);
        }
        Err(Violation::Entity(draft.0, "a draft that this method can send"))
    }
}
