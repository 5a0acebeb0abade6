//! The run's state, and the calls that its driver makes.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use wardian_grants::{Authorizer, Grants};
use wardian_proto::{LogRequest, LogSeverity, Request};
use wardian_report::{Code, WaitGraph};

use crate::assignment::Assigned;
use crate::budget::{self, Budget};
use crate::callbacks::{FailedCalls, OpenCall};
use crate::console::Console;
use crate::contract::{CallId, EntityId, Event, FailureId, Origin, Progress, ResourceKind, Site, Snapshot, Value};
use crate::diagnosis::{self, Panic};
use crate::driver::{Command, Death, Settings, Ticket, Turn};
use crate::entity::{Entities, STACK, State, Subject};
use crate::failure::Cause;
use crate::features::Features;
use crate::handshake::Question;
use crate::judge::Judge;
use crate::requests::Expected;
use crate::secrets::Secrets;

/// One run of a program against one stack.
pub struct Run {
    pub(crate) settings: Settings,
    pub(crate) authorizer: Arc<dyn Authorizer>,
    pub(crate) assignment: Assigned,
    pub(crate) budget: Budget,
    pub(crate) judge: Judge,
    pub(crate) guest: Guest,
    pub(crate) entities: Entities,
    pub(crate) features: Features,
    pub(crate) secrets: Secrets,
    pub(crate) console: Console,
    pub(crate) barriers: Barriers,
    /// Waiting entities that may be able to go on. A queue rather than recursion, since chains are long.
    pub(crate) woken: VecDeque<EntityId>,
    pub(crate) commands: VecDeque<Command>,
    /// What the guest's next turn delivers.
    pub(crate) events: Vec<Event>,
    pub(crate) outstanding: HashMap<Ticket, Purpose>,
    pub(crate) timers: BTreeSet<EntityId>,
    pub(crate) calls: BTreeMap<CallId, OpenCall>,
    pub(crate) failed_calls: FailedCalls,
    /// The guest's last words.
    pub(crate) panic: Option<Panic>,
    /// The help that the guest wants for some kinds of report.
    pub(crate) advice: BTreeMap<Code, String>,
    /// The keys of the configuration that the guest has asked for in another spelling.
    pub(crate) misspelt: BTreeSet<String>,
    /// A denial in this turn that the guest has yet to stumble over.
    pub(crate) fresh_denial: Option<FailureId>,
    pub(crate) next_call: u32,
    next_ticket: u64,
}

pub(crate) enum Guest {
    New,
    Running,
    Idle(Progress),
    /// The run has stalled, and the guest is about to be asked why.
    Stalled,
    /// Callbacks are answered with this failure from now on.
    Dead(FailureId),
}

impl Guest {
    pub fn death(&self) -> Option<FailureId> {
        match self {
            Guest::Dead(failure) => Some(*failure),
            _ => None,
        }
    }
}

/// Why a reply is awaited.
pub(crate) enum Purpose {
    Handshake(Question),
    Entity(EntityId),
    HostCall(EntityId, Expected),
    Shutdown,
}

/// What keeps stack-wide transforms in the program's order, whatever the order of replies.
#[derive(Default)]
pub(crate) struct Barriers {
    pub stack_transforms: Vec<EntityId>,
    pub invoke_transforms: Vec<EntityId>,
    pub remotes: Vec<EntityId>,
    pub invokes: Vec<EntityId>,
    /// Whether there is any resource transform, which may invoke.
    pub has_transforms: bool,
}

impl Run {
    /// A run with the default grants, which have no project's files among them.
    pub fn new(settings: Settings) -> Self {
        Self::with_authorizer(settings, Arc::new(Grants::default()))
    }

    pub fn with_authorizer(settings: Settings, authorizer: Arc<dyn Authorizer>) -> Self {
        let mut run = Self {
            secrets: Secrets::in_config(&settings),
            budget: Budget::new(&settings.pool),
            settings,
            authorizer,
            assignment: Assigned::default(),
            judge: Judge::default(),
            guest: Guest::New,
            entities: Entities::default(),
            features: Features::default(),
            console: Console::default(),
            barriers: Barriers::default(),
            woken: VecDeque::new(),
            commands: VecDeque::new(),
            events: Vec::new(),
            outstanding: HashMap::new(),
            timers: BTreeSet::new(),
            calls: BTreeMap::new(),
            failed_calls: FailedCalls::default(),
            panic: None,
            advice: BTreeMap::new(),
            misspelt: BTreeSet::new(),
            fresh_denial: None,
            next_call: 0,
            next_ticket: 0,
        };
        let name = format!("{}-{}", run.settings.project, run.settings.stack);
        let origin = Origin { site: Site::default(), owner: STACK, call: None };
        run.add_resource(ResourceKind::Component, "pulumi:pulumi:Stack".into(), name, origin);
        // Everything waits for the stack, and the stack for the handshake, so features are known before they matter.
        run.entities[STACK].state = State::Working;
        match run.read_assignment() {
            Err(error) => run.fail_entity(STACK, Cause::Refused(None), format!("the request cannot be read: {error}")),
            Ok(()) if run.is_question() => {
                run.features = Features::all();
                run.complete(STACK, None);
            }
            Ok(()) => run.start_handshake(),
        }
        run
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn next_command(&mut self) -> Option<Command> {
        self.commands.pop_front()
    }

    /// What the guest is to do next, if anything. From here until the turn ends, the guest counts as running.
    pub fn next_turn(&mut self) -> Option<Turn> {
        let turn = match self.guest {
            _ if self.judge.is_finished() => return None,
            Guest::New => Turn::Start,
            Guest::Idle(_) | Guest::Stalled if !self.events.is_empty() => {
                self.calls.values_mut().for_each(OpenCall::note_delivery);
                self.budget.undelivered = 0;
                Turn::Deliver(std::mem::take(&mut self.events))
            }
            Guest::Stalled => Turn::Inspect,
            _ => return None,
        };
        (self.guest, self.fresh_denial) = (Guest::Running, None);
        Some(turn)
    }

    pub fn guest_returned(&mut self, progress: Progress) {
        if matches!(self.guest, Guest::Running) {
            self.guest = Guest::Idle(progress);
            self.end_stuck_calls();
            self.settle();
        }
    }

    /// Ends a [`Turn::Inspect`].
    pub fn guest_inspected(&mut self, snapshot: Snapshot) {
        if matches!(self.guest, Guest::Running) {
            self.guest = Guest::Idle(Progress::Waiting);
            // A cancellation may have given the verdict while the guest was being asked.
            if self.judge.is_running() {
                self.close_stalled(&snapshot);
            }
            self.settle();
        }
    }

    /// Nothing new goes to the engine after this, but the run sees out the calls that it has made.
    pub fn guest_died(&mut self, mut death: Death) {
        if self.is_dead() {
            return;
        }
        let running = self.panic.as_ref().and_then(|panic| Some(panic.during.as_ref()?.site.clone()));
        let (Death::Trap { backtrace, .. }
        | Death::Exit { backtrace, .. }
        | Death::Limit { backtrace, .. }
        | Death::Blocked { backtrace }) = &mut death;
        self.relate(backtrace);
        let unwrapped = self.fresh_denial.filter(|_| self.panic.is_some() && matches!(death, Death::Trap { .. }));
        let failure = unwrapped.unwrap_or_else(|| {
            let (report, last_words) = diagnosis::explain_death(death, self.panic.take(), &self.settings);
            self.judge.latch_report(report, last_words)
        });
        self.guest = Guest::Dead(failure);
        self.events.clear();
        self.outstanding.retain(|_, purpose| !matches!(purpose, Purpose::HostCall(..)));
        self.end_all_calls(failure, running.as_ref());
        self.timers.clone().into_iter().for_each(|timer| self.cancel_timer(timer));
        self.settle();
    }

    pub fn timer_fired(&mut self, timer: EntityId) {
        if self.timers.remove(&timer) {
            self.complete(timer, Some(Value::null()));
            self.settle();
        }
    }

    /// What waits for what just now. The snapshot may be empty, if the guest cannot be asked.
    pub fn wait_graph(&self, snapshot: &Snapshot) -> WaitGraph {
        diagnosis::Graph::join(self, snapshot).to_public()
    }

    /// The entity that an unanswered call or host call is for. If the call registers a component's outputs and `output` is
    /// one of them, it is that export.
    pub fn entity_of(&self, ticket: Ticket, output: Option<&str>) -> Option<EntityId> {
        let (Purpose::Entity(id) | Purpose::HostCall(id, _)) = self.outstanding.get(&ticket)? else { return None };
        match (&self.entities[*id].subject, output) {
            (Subject::Body { exports, .. }, Some(output)) => exports.get(output).copied().or(Some(*id)),
            _ => Some(*id),
        }
    }

    /// What reports call an entity, and the line that declared it.
    pub fn describe(&self, entity: EntityId) -> Option<(String, Site)> {
        self.entities.get(entity).map(|it| (self.entities.describe(entity), it.site.clone()))
    }

    /// Replaces every secret that this run has seen.
    pub fn mask(&self, text: &str) -> String {
        self.secrets.mask(text)
    }

    /// The run may stop a guest that is still in a call, for passing a limit. That call can be dropped.
    pub fn is_dead(&self) -> bool {
        self.guest.death().is_some()
    }

    /// Whether the stack is still being registered, which everything else waits for.
    pub fn is_opening(&self) -> bool {
        self.judge.is_running() && matches!(self.entities[STACK].state, State::Working)
    }

    /// Queues a command, unless the time for it is over.
    pub(crate) fn command(&mut self, command: Command) {
        if self.judge.admits(&command) {
            self.commands.push_back(command);
        }
    }

    pub(crate) fn call_engine(&mut self, purpose: Purpose, request: Request) {
        let ticket = self.await_reply(purpose);
        self.command(Command::Engine(ticket, request));
    }

    pub(crate) fn await_reply(&mut self, purpose: Purpose) -> Ticket {
        let ticket = Ticket(self.next_ticket);
        self.next_ticket += 1;
        self.outstanding.insert(ticket, purpose);
        ticket
    }

    pub(crate) fn tell_guest(&mut self, event: Event) {
        if !self.is_dead() {
            self.budget.undelivered += budget::event_weight(&event);
            self.events.push(event);
        }
    }

    pub(crate) fn write_log(&mut self, severity: LogSeverity, text: &str, urn: String) {
        let request = LogRequest { severity: severity.into(), message: self.mask(text), urn, ..Default::default() };
        self.command(Command::Log(request));
    }
}
