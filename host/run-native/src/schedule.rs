//! Carries messages between a guest, its run and the mock engine.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use bytes::Bytes;
use wardian_engine_mock::{Action, Deployment, Mock};
use wardian_proto::{Reply, Request};
use wardian_run::contract::{CallId, EntityId};
use wardian_run::host_call::{HostCall, HostCallError, HostCallOutput};
use wardian_run::{Command, Run, Ticket, Turn, Verdict};

/// The ticket of every log. The run never issues it, so the mock's reply is ignored.
const LOG_TICKET: u64 = u64::MAX;

/// The guest's side of a run. A test may write its own, to misbehave.
pub trait NativeGuest {
    /// Takes a turn, and tells the run how it ended.
    fn take_turn(&mut self, turn: Turn, run: &Rc<RefCell<Run>>);
}

pub struct DeployResult {
    /// `None` if the run hung: it had not finished, and nothing more could happen.
    pub verdict: Option<Verdict>,
    pub deployment: Deployment,
}

/// Says how an HTTP request or a command would have ended.
type HostCalls<'a> = &'a dyn Fn(HostCall) -> Result<HostCallOutput, HostCallError>;

/// An event that is in flight between the run, the engine and the timers.
pub(crate) enum Message {
    Request(u64, Request),
    Reply(u64, Reply),
    Callback { call: u64, token: String, request: Bytes },
    CallbackResult(u64, Result<Bytes, String>),
    HostCall(Ticket, HostCall),
    Timer(EntityId),
    Cancel,
}

/// Decides what happens next, whenever more than one thing could.
pub(crate) trait EventOrder {
    /// Whether a timer may fire at any point, like a message. Otherwise timers fire by their deadlines, and only when
    /// no message is in flight.
    const TIMERS_RACE: bool;

    /// Whether the guest takes its turn before the messages in flight are delivered.
    fn guest_goes_first(&mut self) -> bool;

    /// Removes the message to deliver next from a queue that is not empty.
    fn take_next(&mut self, messages: &mut VecDeque<Message>) -> Option<Message>;
}

/// The guest goes first, and then the oldest message.
struct Fifo;

impl EventOrder for Fifo {
    const TIMERS_RACE: bool = false;

    fn guest_goes_first(&mut self) -> bool {
        true
    }

    fn take_next(&mut self, messages: &mut VecDeque<Message>) -> Option<Message> {
        messages.pop_front()
    }
}

pub(crate) struct Scheduler<'a, O> {
    run: Rc<RefCell<Run>>,
    mock: Mock,
    host_calls: HostCalls<'a>,
    order: O,
    in_flight: VecDeque<Message>,
    timers: BTreeSet<(Duration, EntityId)>,
    now: Duration,
    /// The mock's number for each callback that the run is serving.
    calls: HashMap<CallId, u64>,
    cancelling: bool,
}

/// Deploys a program as if the engine took no time, and time passed only while all else waits.
pub fn deploy_in_order(
    guest: impl NativeGuest,
    run: Rc<RefCell<Run>>,
    mock: Mock,
    host_calls: HostCalls,
) -> DeployResult {
    Scheduler::new(run, mock, host_calls, Fifo).drive(guest)
}

impl<'a, O: EventOrder> Scheduler<'a, O> {
    pub fn new(run: Rc<RefCell<Run>>, mock: Mock, host_calls: HostCalls<'a>, order: O) -> Self {
        Self {
            run,
            mock,
            host_calls,
            order,
            in_flight: VecDeque::new(),
            timers: BTreeSet::new(),
            now: Duration::ZERO,
            calls: HashMap::new(),
            cancelling: false,
        }
    }

    pub fn drive(mut self, mut guest: impl NativeGuest) -> DeployResult {
        let verdict = loop {
            if let Some(verdict) = self.collect() {
                break Some(verdict);
            }
            let guest_is_next = self.in_flight.is_empty() || self.order.guest_goes_first();
            let turn = if guest_is_next { self.run.borrow_mut().next_turn() } else { None };
            if let Some(turn) = turn {
                guest.take_turn(turn, &self.run);
            } else if let Some(message) = self.next_message() {
                self.deliver(message);
            } else {
                break None;
            }
        };
        drop(guest);
        self.mock.program_ended(verdict.as_ref().is_some_and(|verdict| verdict.succeeded));
        DeployResult { verdict, deployment: self.mock.finish() }
    }

    fn next_message(&mut self) -> Option<Message> {
        if !self.in_flight.is_empty() {
            return self.order.take_next(&mut self.in_flight);
        }
        let (deadline, timer) = self.timers.pop_first()?;
        self.now = deadline;
        Some(Message::Timer(timer))
    }

    /// Queues the run's commands and the engine's actions. It stops at the verdict, and returns it.
    fn collect(&mut self) -> Option<Verdict> {
        while let Some(command) = self.run.borrow_mut().next_command() {
            match command {
                Command::Engine(ticket, request) => self.in_flight.push_back(Message::Request(ticket.0, request)),
                Command::HostCall(ticket, host_call) => self.in_flight.push_back(Message::HostCall(ticket, host_call)),
                Command::Log(log) => self.mock.request(LOG_TICKET, Request::Log(log)),
                Command::Answer(id, answer) => {
                    if let Some(call) = self.calls.remove(&id) {
                        self.in_flight.push_back(Message::CallbackResult(call, answer));
                    }
                }
                Command::StartTimer(timer, _) if O::TIMERS_RACE => self.in_flight.push_back(Message::Timer(timer)),
                Command::StartTimer(timer, delay) => _ = self.timers.insert((self.now.saturating_add(delay), timer)),
                Command::CancelTimer(timer) => {
                    self.timers.retain(|(_, id)| *id != timer);
                    self.in_flight.retain(|message| !matches!(message, Message::Timer(id) if *id == timer));
                }
                Command::Finish(verdict) => return Some(verdict),
            }
        }
        while let Some(action) = self.mock.next_action() {
            self.in_flight.push_back(match action {
                Action::Reply { ticket, reply, .. } => Message::Reply(ticket, reply),
                Action::Callback { call, token, request, .. } => Message::Callback { call, token, request },
            });
        }
        if self.mock.gave_up() && !self.cancelling {
            self.cancelling = true;
            self.in_flight.push_back(Message::Cancel);
        }
        None
    }

    fn deliver(&mut self, message: Message) {
        let mut run = self.run.borrow_mut();
        match message {
            Message::Request(ticket, request) => self.mock.request(ticket, request),
            Message::CallbackResult(call, answer) => self.mock.callback_returned(call, answer),
            Message::Reply(ticket, reply) => run.engine_replied(Ticket(ticket), reply),
            Message::Callback { call, token, request } => {
                let id = run.engine_called(&token, request);
                self.calls.insert(id, call);
            }
            Message::HostCall(ticket, host_call) => run.host_call_ended(ticket, (self.host_calls)(host_call)),
            Message::Timer(timer) => run.timer_fired(timer),
            Message::Cancel => run.cancel(),
        }
    }
}
