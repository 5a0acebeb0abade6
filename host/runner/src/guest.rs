//! Gives the guest its turns, and tells the run how each ended.

use std::task::{Context, Poll};

use futures::future::BoxFuture;
use wardian_grants::Limits;
use wardian_run::contract::Snapshot;
use wardian_run::{Death, Turn};
use wardian_sandbox::{Instance, Program, SharedRun};

use crate::control::Question;

pub(crate) struct Guest {
    run: SharedRun,
    state: State,
}

enum State {
    New(Program, Limits),
    Idle(Box<Instance>),
    /// The call owns the instance, and gives it back unless the guest dies.
    Busy(BoxFuture<'static, Result<Box<Instance>, Death>>),
    Gone,
}

/// What came of polling the guest.
pub(crate) enum Step {
    /// It had nothing to do.
    Rested,
    /// It is in a call, and will wake the task. It may have queued commands.
    Suspended,
    /// A call ended.
    Returned,
}

impl Guest {
    pub(crate) fn new(program: Program, run: SharedRun, limits: Limits) -> Self {
        Self { run, state: State::New(program, limits) }
    }

    /// Goes on with the call in progress, or else starts the next turn.
    pub(crate) fn poll(&mut self, context: &mut Context<'_>) -> Step {
        if self.run.lock().is_dead() {
            self.state = State::Gone;
        }
        if matches!(self.state, State::New(..) | State::Idle(_)) {
            let turn = self.run.lock().next_turn();
            if let Some(turn) = turn {
                let state = std::mem::replace(&mut self.state, State::Gone);
                self.state = self.begin(state, turn);
            }
        }
        let State::Busy(call) = &mut self.state else { return Step::Rested };
        self.state = match call.as_mut().poll(context) {
            Poll::Pending => return Step::Suspended,
            Poll::Ready(Ok(instance)) => State::Idle(instance),
            Poll::Ready(Err(death)) => {
                self.run.lock().guest_died(death);
                State::Gone
            }
        };
        Step::Returned
    }

    fn begin(&self, state: State, turn: Turn) -> State {
        let run = self.run.clone();
        match state {
            State::New(program, limits) => State::Busy(Box::pin(async move {
                let instance =
                    Instance::new(&program, run.clone(), wardian_sandbox::Limits { memory_bytes: limits.memory })
                        .await?;
                play(Box::new(instance), turn, run).await
            })),
            State::Idle(instance) => State::Busy(Box::pin(play(instance, turn, run))),
            State::Busy(_) | State::Gone => state,
        }
    }

    /// Answers with the guest's tasks if it can be entered, and otherwise with the host's waits alone.
    pub(crate) fn ask(&mut self, question: Question) {
        let run = self.run.clone();
        self.state = match std::mem::replace(&mut self.state, State::Gone) {
            State::Idle(mut instance) => State::Busy(Box::pin(async move {
                let snapshot = instance.inspect(false).await?;
                answer(question, &run, &snapshot);
                Ok(instance)
            })),
            other => {
                answer(question, &run, &Snapshot::default());
                other
            }
        };
    }
}

async fn play(mut instance: Box<Instance>, turn: Turn, run: SharedRun) -> Result<Box<Instance>, Death> {
    let progress = match turn {
        Turn::Start => instance.start().await?,
        Turn::Deliver(events) => instance.deliver(events).await?,
        Turn::Inspect => {
            let snapshot = instance.inspect(true).await?;
            run.lock().guest_inspected(snapshot);
            return Ok(instance);
        }
    };
    run.lock().guest_returned(progress);
    Ok(instance)
}

fn answer(question: Question, run: &SharedRun, snapshot: &Snapshot) {
    let run = run.lock();
    // The asker may have given up.
    let _ = question.send(run.wait_graph(snapshot).masked(&|text| run.mask(text)));
}
