//! The limits that a run can count by itself. They bound what a guest can make the host hold.

use wardian_grants::{Limit, LimitExceeded, Pool, Share};
use wardian_proto::Request;
use wardian_value::View;

use crate::contract::{EntityId, Event, Node, Site};
use crate::driver::{Death, Frame};
use crate::entity::EntityKind;
use crate::failure::Rejection;
use crate::imports::Violation;
use crate::run::Run;

/// The bytes that a log line is charged on top of its text, so that empty lines reach the limit too.
const LINE_BYTES: u64 = 32;

/// How deep components may nest. It is capped because checking a prerequisite walks all the enclosing components.
const DEEPEST_NESTING: u32 = 4096;

#[derive(Default)]
pub(crate) struct Budget {
    share: Share,
    resources: u64,
    logged: u64,
    /// The sum of all entities' `charged_bytes`.
    charged: u64,
    /// The bytes of the events that the guest has not been given yet.
    pub undelivered: u64,
}

impl Budget {
    pub fn new(pool: &Pool) -> Self {
        Self { share: pool.for_host(), ..Self::default() }
    }
}

/// A value's approximate size in memory.
pub(crate) fn value_bytes(value: View) -> u64 {
    (value.size() + size_of_val(value.nodes())) as u64
}

pub(crate) fn event_bytes(event: &Event) -> u64 {
    match event {
        Event::Reply { outcome: Ok(value), .. } | Event::Call { arguments: value, .. } => value_bytes(value.view()),
        Event::Reply { outcome: Err((_, message)), .. } => (message.len() + size_of::<Node>()) as u64,
    }
}

/// A request can be far larger than its inputs, since a component stands for all of its members' URNs.
pub(crate) fn request_bytes(request: &Request) -> u64 {
    use prost::Message;
    (match request {
        Request::Register(request) => request.encoded_len(),
        Request::Read(request) => request.encoded_len(),
        Request::Invoke(request) => request.encoded_len(),
        Request::Call(request) => request.encoded_len(),
        Request::Exists(request) => request.encoded_len(),
        Request::Package(request) => request.encoded_len(),
        Request::RequireVersion(request) => request.encoded_len(),
        _ => 0,
    }) as u64
}

impl Run {
    /// Counts bytes against the limit on memory until the entity ends.
    pub(crate) fn charge(&mut self, id: EntityId, bytes: u64) {
        self.entities[id].charged_bytes += bytes;
        self.budget.charged += bytes;
    }

    /// Stops counting an entity's bytes. An export keeps its value and a callback its list of needs, so those stay
    /// charged.
    pub(crate) fn release(&mut self, id: EntityId) {
        if !matches!(self.entities[id].kind, EntityKind::Export { .. } | EntityKind::Callback(_)) {
            self.budget.charged -= std::mem::take(&mut self.entities[id].charged_bytes);
        }
    }

    /// Stops the guest if the run has exceeded a limit. The report points at the entity `cause`, if one is given.
    pub(crate) fn enforce_limits(&mut self, cause: Option<EntityId>) -> Result<(), Violation> {
        let budget = &mut self.budget;
        let limits = &self.settings.limits;
        let kept = self.entities.bytes + self.judge.failures().bytes + self.secrets.bytes();
        let counts = [
            (Limit::Resources, budget.resources),
            (Limit::Calls, (self.outstanding.len() + self.wire.early.len() + self.timers.len()) as u64),
            (Limit::LogSize, budget.logged),
            (Limit::Memory, budget.share.set(kept + budget.charged + budget.undelivered)),
        ];
        if let Some((limit, _)) = counts.into_iter().find(|(limit, count)| *count > limits.get(*limit)) {
            self.stop_at_limit(limit, cause.map(|id| self.entities[id].site.clone()));
        }
        self.require_alive()
    }

    /// Fails if the guest is dead. A guest that the run has stopped may still be running, and making calls.
    pub(crate) fn require_alive(&self) -> Result<(), Violation> {
        if self.is_dead() { Err(Violation::Stopped) } else { Ok(()) }
    }

    pub(crate) fn count_resource(&mut self, id: EntityId) {
        self.budget.resources += 1;
        if self.entities[id].resource().is_some_and(|resource| resource.depth > DEEPEST_NESTING) {
            let message = format!("components nest more than {DEEPEST_NESTING} deep");
            let help = "look for a component that declares itself";
            self.stop_guest(LimitExceeded::fixed(message, help), Some(self.entities[id].site.clone()));
        }
    }

    /// Counts what the guest is about to log.
    pub(crate) fn count_log(&mut self, bytes: usize) -> Result<(), Violation> {
        self.budget.logged += bytes as u64 + LINE_BYTES;
        self.enforce_limits(None)
    }

    pub(crate) fn check_value(&self, value: View) -> Result<(), Rejection> {
        let limits = &self.settings.limits;
        if value.size() as u64 > limits.value_size {
            Err(Rejection::Limit(limits.exceeded(Limit::ValueSize)))
        } else if value.nodes().len() as u64 > limits.value_depth && value.depth() as u64 > limits.value_depth {
            Err(Rejection::Limit(limits.exceeded(Limit::ValueDepth)))
        } else {
            Ok(())
        }
    }

    /// Only the guest can count its tasks. A guest that lies is still bound by the limits on memory and CPU time.
    pub fn tasks_peaked(&mut self, count: u32, site: Site) -> Result<(), Violation> {
        if u64::from(count) > self.settings.limits.tasks {
            self.stop_at_limit(Limit::Tasks, Some(site));
        }
        self.require_alive()
    }

    /// The run has exceeded its limit on wall time. It does not wait for the engine, unless the engine is deleting
    /// already.
    pub fn ran_out_of_time(&mut self) {
        self.stop_at_limit(Limit::WallTime, None);
        if self.judge.is_undecided() {
            self.cancel();
        }
    }

    fn stop_at_limit(&mut self, limit: Limit, site: Option<Site>) {
        self.stop_guest(self.settings.limits.exceeded(limit), site);
    }

    fn stop_guest(&mut self, exceeded: LimitExceeded, site: Option<Site>) {
        if !self.is_dead() {
            let site = site.filter(|site| site.line > 0);
            let backtrace = Vec::from_iter(site.map(|site| Frame { function: site.to_string(), site: Some(site) }));
            self.guest_died(Death::Limit { exceeded, backtrace });
        }
    }
}
