//! The run's state, and the calls that its driver makes.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use wardian_grants::{Authorizer, Grants};
use wardian_proto::{LogRequest, LogSeverity, Request};
use wardian_report::{Code, WaitGraph};
use wardian_value::Urn;

use crate::assignment::AssignmentState;
use crate::budget::{self, Budget};
use crate::callbacks::{FailedCalls, OpenCall};
use crate::console::Console;
use crate::contract::{CallId, EntityId, Event, FailureId, Origin, Progress, ResourceKind, Site, Snapshot, Value};
use crate::diagnosis::{self, Panic};
use crate::driver::{Command, Death, Settings, Ticket, Turn};
use crate::entity::{Entities, EntityKind, EntityState, STACK};
use crate::failure::FailureCause;
use crate::features::Features;
use crate::handshake::HandshakeCall;
use crate::judge::Judge;
use crate::requests::BodyFormat;
use crate::secrets::Secrets;
use crate::wire::Wire;

/// One run of a program against one stack.
pub struct Run {
    pub(crate) settings: Settings,
    pub(crate) authorizer: Arc<dyn Authorizer>,
    pub(crate) assignment: AssignmentState,
    pub(crate) budget: Budget,
    pub(crate) judge: Judge,
    pub(crate) guest: GuestState,
    pub(crate) entities: Entities,
    pub(crate) features: Features,
    pub(crate) secrets: Secrets,
    pub(crate) console: Console,
    pub(crate) barriers: Barriers,
    pub(crate) wire: Wire,
    /// Waiting entities to check again. This is a queue rather than recursion, since dependency chains can be long.
    pub(crate) woken: VecDeque<EntityId>,
    pub(crate) commands: VecDeque<Command>,
    /// What the guest's next turn delivers.
    pub(crate) events: Vec<Event>,
    /// The engine calls and host calls that have no reply yet.
    pub(crate) outstanding: HashMap<Ticket, ReplyPurpose>,
    pub(crate) timers: BTreeSet<EntityId>,
    /// The engine's calls to callbacks that have no answer yet.
    pub(crate) calls: BTreeMap<CallId, OpenCall>,
    pub(crate) failed_calls: FailedCalls,
    /// The panic that the guest reported just before it trapped.
    pub(crate) panic: Option<Panic>,
    /// Help texts that the guest has supplied, to replace the default for these report codes.
    pub(crate) advice: BTreeMap<Code, String>,
    /// The configuration keys that the guest has misspelt. Each is warned of once.
    pub(crate) misspelt: BTreeSet<String>,
    /// The configuration key that the guest last found unset.
    pub(crate) unset_key: Option<String>,
    /// A denial in this turn. The guest's next error or panic is taken to be its result, and gets no report of its own.
    pub(crate) pending_denial: Option<FailureId>,
    pub(crate) next_call: u32,
    next_ticket: u64,
}

pub(crate) enum GuestState {
    New,
    Running,
    Idle(Progress),
    /// The run has stalled, and the guest is about to be asked why.
    Stalled,
    /// Callbacks are answered with this failure from now on.
    Dead(FailureId),
}

impl GuestState {
    pub fn death(&self) -> Option<FailureId> {
        match self {
            GuestState::Dead(failure) => Some(*failure),
            _ => None,
        }
    }
}

/// What an outstanding call was made for.
pub(crate) enum ReplyPurpose {
    Handshake(HandshakeCall),
    Entity(EntityId),
    HostCall(EntityId, BodyFormat),
    /// The search for stored resources that the run has not registered.
    Stored,
    Shutdown,
}

/// The entities that stack-wide transforms are ordered against, each list in order of declaration. They keep those
/// transforms in the program's order, whatever the order of replies.
#[derive(Default)]
pub(crate) struct Barriers {
    pub stack_transforms: Vec<EntityId>,
    pub invoke_transforms: Vec<EntityId>,
    pub remotes: Vec<EntityId>,
    pub invokes: Vec<EntityId>,
    /// Whether there is any resource transform. A transform may make invokes.
    pub has_transforms: bool,
}

impl Run {
    /// A run with the default grants, which allow no files.
    pub fn new(settings: Settings) -> Self {
        Self::with_authorizer(settings, Arc::new(Grants::default()))
    }

    pub fn with_authorizer(settings: Settings, authorizer: Arc<dyn Authorizer>) -> Self {
        let mut run = Self {
            secrets: Secrets::in_config(&settings),
            budget: Budget::new(&settings.pool),
            settings,
            authorizer,
            assignment: AssignmentState::default(),
            judge: Judge::default(),
            guest: GuestState::New,
            entities: Entities::default(),
            features: Features::default(),
            console: Console::default(),
            barriers: Barriers::default(),
            wire: Wire::default(),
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
            unset_key: None,
            pending_denial: None,
            next_call: 0,
            next_ticket: 0,
        };
        let name = format!("{}-{}", run.settings.project, run.settings.stack);
        let origin = Origin { site: Site::default(), owner: STACK, call: None };
        run.add_resource(ResourceKind::Component, Urn::STACK_TYPE.into(), name, origin);
        // Everything waits for the stack, and the stack for the handshake, so features are known before they matter.
        run.entities[STACK].state = EntityState::Working;
        match run.read_assignment() {
            Err(error) => {
                run.fail_entity(STACK, FailureCause::EngineError(None), format!("the request cannot be read: {error}"))
            }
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
            GuestState::New => Turn::Start,
            GuestState::Idle(_) | GuestState::Stalled if !self.events.is_empty() => {
                for call in self.calls.values_mut() {
                    call.note_delivery();
                }
                self.budget.undelivered = 0;
                Turn::Deliver(std::mem::take(&mut self.events))
            }
            GuestState::Stalled => Turn::Inspect,
            _ => return None,
        };
        self.guest = GuestState::Running;
        self.pending_denial = None;
        Some(turn)
    }

    pub fn guest_returned(&mut self, progress: Progress) {
        if matches!(self.guest, GuestState::Running) {
            self.guest = GuestState::Idle(progress);
            self.end_stuck_calls();
            self.make_progress();
        }
    }

    /// Ends a [`Turn::Inspect`].
    pub fn guest_inspected(&mut self, snapshot: Snapshot) {
        if matches!(self.guest, GuestState::Running) {
            self.guest = GuestState::Idle(Progress::Waiting);
            // A cancellation may have given the verdict while the guest was being inspected.
            if self.judge.is_running() {
                self.close_stalled(&snapshot);
            }
            self.make_progress();
        }
    }

    /// Nothing new goes to the engine after this, but the run waits for the replies to the calls that it has made.
    pub fn guest_died(&mut self, mut death: Death) {
        if self.is_dead() {
            return;
        }
        let running_task_site = self.panic.as_ref().and_then(|panic| Some(panic.during.as_ref()?.site.clone()));
        let (Death::Trap { backtrace, .. }
        | Death::Exit { backtrace, .. }
        | Death::Limit { backtrace, .. }
        | Death::Blocked { backtrace }) = &mut death;
        self.make_paths_relative(backtrace);
        let panicked = self.panic.is_some() && matches!(death, Death::Trap { .. });
        let failure = match self.pending_denial {
            // The guest panicked on the error that the denial gave it, and the denial has a report already.
            Some(denial) if panicked => denial,
            _ => {
                let (report, summary) = diagnosis::explain_death(death, self.panic.take(), &self.settings);
                self.judge.add_report(report, summary)
            }
        };
        self.guest = GuestState::Dead(failure);
        self.events.clear();
        self.outstanding.retain(|_, purpose| !matches!(purpose, ReplyPurpose::HostCall(..)));
        self.end_all_calls(failure, running_task_site.as_ref());
        for timer in self.timers.clone() {
            self.cancel_timer(timer);
        }
        self.make_progress();
    }

    pub fn timer_fired(&mut self, timer: EntityId) {
        if self.timers.remove(&timer) {
            self.complete(timer, Some(Value::null()));
            self.make_progress();
        }
    }

    /// What waits for what just now. The snapshot may be empty, if the guest cannot be asked.
    pub fn wait_graph(&self, snapshot: &Snapshot) -> WaitGraph {
        diagnosis::JoinedGraph::join(self, snapshot).to_public()
    }

    /// The entity that an unanswered engine call or host call is for. If the call registers a component's outputs and
    /// `output` names one of them, this returns that export.
    pub fn entity_of(&self, ticket: Ticket, output: Option<&str>) -> Option<EntityId> {
        let (ReplyPurpose::Entity(id) | ReplyPurpose::HostCall(id, _)) = self.outstanding.get(&ticket)? else {
            return None;
        };
        match (&self.entities[*id].kind, output) {
            (EntityKind::Body { exports, .. }, Some(output)) => exports.get(output).copied().or(Some(*id)),
            _ => Some(*id),
        }
    }

    /// An entity's name in reports, and the line that declared it.
    pub fn describe(&self, entity: EntityId) -> Option<(String, Site)> {
        let site = self.entities.get(entity)?.site.clone();
        Some((self.entities.describe(entity), site))
    }

    /// Replaces every secret that this run has seen.
    pub fn mask(&self, text: &str) -> String {
        self.secrets.mask(text)
    }

    /// Whether the guest is dead. The run may stop a guest that exceeds a limit in the middle of a turn, and the driver
    /// can then drop that turn.
    pub fn is_dead(&self) -> bool {
        self.guest.death().is_some()
    }

    /// Whether the stack is still being registered, which everything else waits for.
    pub fn is_registering_stack(&self) -> bool {
        self.judge.is_running() && matches!(self.entities[STACK].state, EntityState::Working)
    }

    /// Queues a command, unless the run's phase forbids it.
    pub(crate) fn command(&mut self, command: Command) {
        if self.judge.may_send(&command) {
            self.commands.push_back(command);
        }
    }

    pub(crate) fn call_engine(&mut self, purpose: ReplyPurpose, request: Request) {
        let ticket = self.await_reply(purpose);
        self.command(Command::Engine(ticket, request));
    }

    pub(crate) fn await_reply(&mut self, purpose: ReplyPurpose) -> Ticket {
        let ticket = Ticket(self.next_ticket);
        self.next_ticket += 1;
        self.outstanding.insert(ticket, purpose);
        ticket
    }

    pub(crate) fn tell_guest(&mut self, event: Event) {
        if !self.is_dead() {
            self.budget.undelivered += budget::event_bytes(&event);
            self.events.push(event);
        }
    }

    pub(crate) fn write_log(&mut self, severity: LogSeverity, text: &str, urn: String) {
        let request = LogRequest { severity: severity.into(), message: self.mask(text), urn, ..Default::default() };
        self.command(Command::Log(request));
    }
}
