//! The limits that a run can count by itself. They bound what a guest can make the host hold.

use wardian_grants::{Limit, LimitExceeded, Pool, Share};
use wardian_proto::Request;
use wardian_value::View;

use crate::contract::{EntityId, Event, Node, Site};
use crate::driver::{Death, Frame};
use crate::entity::Subject;
use crate::failure::Flaw;
use crate::imports::Violation;
use crate::run::Run;

/// What a line of the log counts for besides its text, so that empty lines reach the limit too.
const LINE_BYTES: u64 = 32;

/// Each wait looks through all the components around its resource.
const DEEPEST_NESTING: u32 = 4096;

#[derive(Default)]
pub(crate) struct Budget {
    share: Share,
    resources: u64,
    logged: u64,
    /// The bytes that unfinished entities hold.
    passing: u64,
    /// The bytes of the events that the guest has not been given yet.
    pub undelivered: u64,
}

impl Budget {
    pub fn new(pool: &Pool) -> Self {
        Self { share: pool.for_host(), ..Self::default() }
    }
}

/// About what a value takes in memory.
pub(crate) fn weight(value: View) -> u64 {
    (value.size() + size_of_val(value.nodes())) as u64
}

pub(crate) fn event_weight(event: &Event) -> u64 {
    match event {
        Event::Reply { outcome: Ok(value), .. } | Event::Call { arguments: value, .. } => weight(value.view()),
        Event::Reply { outcome: Err((_, message)), .. } => (message.len() + size_of::<Node>()) as u64,
    }
}

/// A request can be far larger than its inputs, since a component stands for all of its members' URNs.
pub(crate) fn request_weight(request: &Request) -> u64 {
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
    pub(crate) fn hold(&mut self, id: EntityId, bytes: u64) {
        self.entities[id].held += bytes;
        self.budget.passing += bytes;
    }

    /// Stops counting what an entity held, unless it keeps that: an export its value, and a callback its list of needs.
    pub(crate) fn release(&mut self, id: EntityId) {
        if !matches!(self.entities[id].subject, Subject::Export { .. } | Subject::Callback(_)) {
            self.budget.passing -= std::mem::take(&mut self.entities[id].held);
        }
    }

    /// Stops the guest if the run's books have passed a limit, and puts that down to the entity, if one is given.
    pub(crate) fn audit(&mut self, cause: Option<EntityId>) -> Result<(), Violation> {
        let (budget, limits) = (&mut self.budget, &self.settings.limits);
        let kept = self.entities.bytes + self.judge.ledger().bytes + self.secrets.bytes();
        let counts = [
            (Limit::Resources, budget.resources),
            (Limit::Calls, (self.outstanding.len() + self.timers.len()) as u64),
            (Limit::LogSize, budget.logged),
            (Limit::Memory, budget.share.set(kept + budget.passing + budget.undelivered)),
        ];
        if let Some((limit, _)) = counts.into_iter().find(|(limit, count)| *count > limits.get(*limit)) {
            self.overrun(limit, cause.map(|id| self.entities[id].site.clone()));
        }
        self.require_life()
    }

    /// A guest that the run has stopped may not have noticed yet.
    pub(crate) fn require_life(&self) -> Result<(), Violation> {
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
        self.audit(None)
    }

    pub(crate) fn check_value(&self, value: View) -> Result<(), Flaw> {
        let limits = &self.settings.limits;
        if value.size() as u64 > limits.value_size {
            Err(Flaw::Limit(limits.exceeded(Limit::ValueSize)))
        } else if value.nodes().len() as u64 > limits.value_depth && value.depth() as u64 > limits.value_depth {
            Err(Flaw::Limit(limits.exceeded(Limit::ValueDepth)))
        } else {
            Ok(())
        }
    }

    /// Only the guest can count its tasks. One that lies is still held by the limits on memory and CPU time.
    pub fn tasks_peaked(&mut self, count: u32, site: Site) -> Result<(), Violation> {
        if u64::from(count) > self.settings.limits.tasks {
            self.overrun(Limit::Tasks, Some(site));
        }
        self.require_life()
    }

    /// The run has passed its limit on wall time. It does not wait for the engine, unless that is deleting already.
    pub fn ran_out_of_time(&mut self) {
        self.overrun(Limit::WallTime, None);
        if self.judge.is_undecided() {
            self.cancel();
        }
    }

    fn overrun(&mut self, limit: Limit, site: Option<Site>) {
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
