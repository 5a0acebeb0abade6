//! Carries messages between a guest, its run and the mock engine, in an order that a seed decides.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use bytes::Bytes;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use wardian_mock::{Action, Deployment, Mock, Setup, State};
use wardian_proto::{Reply, Request};
use wardian_run::contract::{CallId, EntityId};
use wardian_run::{Command, Run, Settings, Ticket, Verdict};

use crate::Guest;

pub struct Ended {
    /// There is none if the run hung: it had not finished, and nothing more could happen.
    pub verdict: Option<Verdict>,
    pub deployment: Deployment,
}

/// Something that is on its way.
enum Message {
    Request(u64, Request),
    Reply(u64, Reply),
    Callback { call: u64, token: String, request: Bytes },
    Answer(u64, Result<Bytes, String>),
    Timer(EntityId),
    Cancel,
}

struct Schedule {
    run: Rc<RefCell<Run>>,
    mock: Mock,
    under_way: Vec<Message>,
    calls: HashMap<CallId, u64>,
    cancelling: bool,
}

/// Deploys a program over a stack's stored state.
pub fn deploy(mut guest: impl Guest, setup: Setup, previous: State, seed: u64) -> Ended {
    let run = Rc::new(RefCell::new(Run::new(settings(&setup))));
    let mock = Mock::new(setup, previous);
    let mut schedule =
        Schedule { run: run.clone(), mock, under_way: Vec::new(), calls: HashMap::new(), cancelling: false };
    let mut order = SmallRng::seed_from_u64(seed);
    let verdict = loop {
        if let Some(verdict) = schedule.collect() {
            break Some(verdict);
        }
        // The guest is passed over at times, so that it gets batches of every size.
        let turn = (schedule.under_way.is_empty() || order.random()).then(|| run.borrow_mut().next_turn()).flatten();
        match turn {
            Some(turn) => guest.take_turn(turn, &run),
            None if schedule.under_way.is_empty() => break None,
            None => {
                let message = schedule.under_way.swap_remove(order.random_range(..schedule.under_way.len()));
                schedule.hand_over(message);
            }
        }
    };
    drop(guest);
    schedule.mock.program_ended(verdict.as_ref().is_some_and(|verdict| verdict.succeeded));
    Ended { verdict, deployment: schedule.mock.finish() }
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

impl Schedule {
    /// Takes in all that the run and the engine have to say, up to the verdict.
    fn collect(&mut self) -> Option<Verdict> {
        while let Some(command) = self.run.borrow_mut().next_command() {
            match command {
                Command::Engine(ticket, request) => self.under_way.push(Message::Request(ticket.0, request)),
                Command::Log(log) => self.mock.request(u64::MAX, Request::Log(log)),
                Command::Answer(id, answer) => {
                    self.under_way.extend(self.calls.remove(&id).map(|call| Message::Answer(call, answer)));
                }
                Command::StartTimer(timer, _) => self.under_way.push(Message::Timer(timer)),
                Command::CancelTimer(timer) => {
                    self.under_way.retain(|it| !matches!(it, Message::Timer(id) if *id == timer))
                }
                Command::Finish(verdict) => return Some(verdict),
                #[allow(unreachable_patterns)]
                _ => {}
            }
        }
        while let Some(action) = self.mock.next_action() {
            self.under_way.push(match action {
                Action::Reply { ticket, reply, .. } => Message::Reply(ticket, reply),
                Action::Callback { call, token, request, .. } => Message::Callback { call, token, request },
            });
        }
        if self.mock.gave_up() && !std::mem::replace(&mut self.cancelling, true) {
            self.under_way.push(Message::Cancel);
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
            Message::Timer(timer) => run.timer_fired(timer),
            Message::Cancel => run.cancel(),
        }
    }
}
