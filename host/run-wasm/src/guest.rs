//! Gives the guest its turns, and tells the run how each ended.

use std::task::{Context, Poll};

use futures::future::BoxFuture;
use wardian_recording::{Cue, Recorder};
use wardian_run::Death;
use wardian_run::contract::Snapshot;
use wardian_sandbox::{CompiledComponent, SandboxConfig, SharedRun, Tape};

use crate::call::{self, Callee, Return};
use crate::control::Question;

pub(crate) struct Guest {
    run: SharedRun,
    recorder: Recorder,
    state: State,
}

enum State {
    Free(Callee),
    /// The question is the one that this call is to answer.
    Busy(BoxFuture<'static, Result<(Callee, Return), Death>>, Option<Question>),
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
    pub(crate) fn new(
        program: CompiledComponent,
        run: SharedRun,
        mut allowance: SandboxConfig,
        recorder: Recorder,
    ) -> Self {
        let mut reached = run.clone();
        if recorder.is_on() {
            let counter = recorder.clone();
            reached = run.ushered(move |_| counter.step());
            allowance.tape = Some(Box::new(Taping(recorder.clone())));
        }
        Self { run, recorder, state: State::Free(Callee::New(program, reached, Box::new(allowance))) }
    }

    /// Goes on with the call in progress, or else starts the next turn.
    pub(crate) fn poll(&mut self, context: &mut Context<'_>) -> Step {
        if self.run.lock().is_dead() {
            self.state = State::Gone;
        }
        let turn = matches!(self.state, State::Free(_)).then(|| self.run.lock().next_turn()).flatten();
        if let Some(turn) = turn {
            self.recorder.turn_began();
            self.begin(Cue::Turn(turn), None);
        }
        let State::Busy(call, question) = &mut self.state else { return Step::Rested };
        let Poll::Ready(ending) = call.as_mut().poll(context) else { return Step::Suspended };
        self.recorder.turn_ended(ending.as_ref().err());
        if let (Some(question), Ok((_, Return::Glanced(snapshot)))) = (question.take(), &ending) {
            self.answer(question, snapshot);
        }
        self.state = call::conclude(ending, &mut self.run.lock()).map_or(State::Gone, State::Free);
        Step::Returned
    }

    pub(crate) fn is_busy(&self) -> bool {
        matches!(self.state, State::Busy(..))
    }

    /// Answers with the guest's tasks if it can be entered, and otherwise with the host's waits alone.
    pub(crate) fn ask(&mut self, question: Question) {
        if matches!(self.state, State::Free(Callee::Idle(_))) {
            self.recorder.glance_began();
            self.begin(Cue::Glance, Some(question));
        } else {
            self.answer(question, &Snapshot::default());
        }
    }

    fn begin(&mut self, cue: Cue, question: Option<Question>) {
        self.state = match std::mem::replace(&mut self.state, State::Gone) {
            State::Free(callee) => State::Busy(Box::pin(callee.call(cue)), question),
            other => other,
        };
    }

    fn answer(&self, question: Question, snapshot: &Snapshot) {
        let run = self.run.lock();
        // The asker may have given up.
        let _ = question.send(run.wait_graph(snapshot).masked(&|text| run.mask(text)));
    }
}

struct Taping(Recorder);

impl Tape for Taping {
    fn play(&mut self, _: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(None)
    }

    fn record(&mut self, call: &str, answer: Vec<u8>) {
        self.0.wasi_answered(call, answer);
    }
}
