//! Carries messages between a guest, its run and the mock engine.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use bytes::Bytes;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use wardian_engine_mock::{Action, Deployment, Mock, Setup, State};
use wardian_proto::{Reply, Request};
use wardian_run::contract::{CallId, EntityId};
use wardian_run::host_call::{HostCall, HostCallError, HostCallOutput};
use wardian_run::{Command, Run, Settings, Ticket, Verdict};

use crate::Guest;

/// The ticket of every log. The run never issues it, so the mock's reply is passed over.
const LOG_TICKET: u64 = u64::MAX;

pub struct Ended {
    /// There is none if the run hung: it had not finished, and nothing more could happen.
    pub verdict: Option<Verdict>,
    pub deployment: Deployment,
}

/// Says how an HTTP request or a command would have ended.
type HostCalls<'a> = &'a dyn Fn(HostCall) -> Result<HostCallOutput, HostCallError>;

/// Something that is on its way.
enum Message {
    Request(u64, Request),
    Reply(u64, Reply),
    Callback { call: u64, token: String, request: Bytes },
    Answer(u64, Result<Bytes, String>),
    HostCall(Ticket, HostCall),
    Timer(EntityId),
    Cancel,
}

struct Schedule<'a> {
    run: Rc<RefCell<Run>>,
    mock: Mock,
    host_calls: HostCalls<'a>,
    /// Picks what happens next, timers included. Without it the oldest message does, and then the earliest timer.
    order: Option<SmallRng>,
    under_way: VecDeque<Message>,
    timers: BTreeSet<(Duration, EntityId)>,
    now: Duration,
    calls: HashMap<CallId, u64>,
    cancelling: bool,
}

/// Deploys a program over a stack's stored state, in an order that the seed decides.
pub fn deploy(guest: impl Guest, setup: Setup, previous: State, seed: u64) -> Ended {
    let run = Rc::new(RefCell::new(Run::new(settings(&setup))));
    let host_calls = |_| Err(HostCallError::Failed("a native run has no network and no commands".to_owned()));
    Schedule::new(run, Mock::new(setup, previous), &host_calls, Some(SmallRng::seed_from_u64(seed))).drive(guest)
}

/// Deploys a program as if the engine took no time, and time passed only while all else waits.
pub fn deploy_in_order(guest: impl Guest, run: Rc<RefCell<Run>>, mock: Mock, host_calls: HostCalls) -> Ended {
    Schedule::new(run, mock, host_calls, None).drive(guest)
}

fn settings(setup: &Setup) -> Settings {
    Settings {
        organization: setup.organization.clone(),
        project: setup.project.clone(),
        stack: setup.stack.clone(),
        preview: setup.is_preview(),
        config: setup.config.clone(),
        secret_keys: setup.secret_keys.iter().cloned().collect(),
        callback_target: "native".into(),
        callback_prefix: "native".into(),
        ..Settings::default()
    }
}

impl<'a> Schedule<'a> {
    fn new(run: Rc<RefCell<Run>>, mock: Mock, host_calls: HostCalls<'a>, order: Option<SmallRng>) -> Self {
        let (under_way, timers, now, calls) = Default::default();
        Self { run, mock, host_calls, order, under_way, timers, now, calls, cancelling: false }
    }

    fn drive(mut self, mut guest: impl Guest) -> Ended {
        let verdict = loop {
            if let Some(verdict) = self.collect() {
                break Some(verdict);
            }
            // The guest is passed over at times, so that it gets batches of every size.
            let its_turn = self.under_way.is_empty() || self.order.as_mut().is_none_or(Rng::random);
            let turn = its_turn.then(|| self.run.borrow_mut().next_turn()).flatten();
            if let Some(turn) = turn {
                guest.take_turn(turn, &self.run);
            } else if let Some(message) = self.next_message() {
                self.hand_over(message);
            } else {
                break None;
            }
        };
        drop(guest);
        self.mock.program_ended(verdict.as_ref().is_some_and(|verdict| verdict.succeeded));
        Ended { verdict, deployment: self.mock.finish() }
    }

    fn next_message(&mut self) -> Option<Message> {
        match &mut self.order {
            _ if self.under_way.is_empty() => {
                let timer;
                (self.now, timer) = self.timers.pop_first()?;
                Some(Message::Timer(timer))
            }
            Some(order) => self.under_way.swap_remove_back(order.random_range(..self.under_way.len())),
            None => self.under_way.pop_front(),
        }
    }

    /// Takes in all that the run and the engine have to say, up to the verdict.
    fn collect(&mut self) -> Option<Verdict> {
        while let Some(command) = self.run.borrow_mut().next_command() {
            match command {
                Command::Engine(ticket, request) => self.under_way.push_back(Message::Request(ticket.0, request)),
                Command::HostCall(ticket, host_call) => self.under_way.push_back(Message::HostCall(ticket, host_call)),
                Command::Log(log) => self.mock.request(LOG_TICKET, Request::Log(log)),
                Command::Answer(id, answer) => {
                    self.under_way.extend(self.calls.remove(&id).map(|call| Message::Answer(call, answer)));
                }
                Command::StartTimer(timer, _) if self.order.is_some() => {
                    self.under_way.push_back(Message::Timer(timer))
                }
                Command::StartTimer(timer, delay) => _ = self.timers.insert((self.now.saturating_add(delay), timer)),
                Command::CancelTimer(timer) => {
                    self.timers.retain(|(_, id)| *id != timer);
                    self.under_way.retain(|it| !matches!(it, Message::Timer(id) if *id == timer));
                }
                Command::Finish(verdict) => return Some(verdict),
            }
        }
        while let Some(action) = self.mock.next_action() {
            self.under_way.push_back(match action {
                Action::Reply { ticket, reply, .. } => Message::Reply(ticket, reply),
                Action::Callback { call, token, request, .. } => Message::Callback { call, token, request },
            });
        }
        if self.mock.gave_up() && !std::mem::replace(&mut self.cancelling, true) {
            self.under_way.push_back(Message::Cancel);
        }
        None
    }

    fn hand_over(&mut self, message: Message) {
        let mut run = self.run.borrow_mut();
        match message {
            Message::Request(ticket, request) => self.mock.request(ticket, request),
            Message::Answer(call, answer) => self.mock.callback_returned(call, answer),
            Message::Reply(ticket, reply) => run.engine_replied(Ticket(ticket), reply),
            Message::Callback { call, token, request } => {
                _ = self.calls.insert(run.engine_called(&token, request), call)
            }
            Message::HostCall(ticket, host_call) => run.host_call_ended(ticket, (self.host_calls)(host_call)),
            Message::Timer(timer) => run.timer_fired(timer),
            Message::Cancel => run.cancel(),
        }
    }
}
