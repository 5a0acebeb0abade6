//! Gives a run the inputs of a recording, each at its recorded moment.
//!
//! An input may have come while the guest was in a call. Its moment is then the number of times that the guest's
//! imports had accessed the run in that turn. A program that prints more accesses the run more often, so the count is
//! not enough: an input also waits for every call that was recorded before it, and is never held past its turn's end.

mod callbacks;
mod differences;
mod matcher;
mod messages;
mod playback;
mod values;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use wardian_proto::{LogRequest, Request};
use wardian_report::{Code, Report, Severity};
use wardian_run::contract::EntityId;
use wardian_run::{Command, Run, Settings, Ticket, Turn, Verdict};

use self::matcher::{CallMatcher, Mismatch};
pub use self::playback::Playback;
use self::playback::PlaybackAuthorizer;
use crate::format::RunEnd;
use crate::recording::{Input, TimedInput};
use crate::{Recording, convert};

/// Drives one run, apart from its guest.
pub struct Player {
    inputs: VecDeque<TimedInput>,
    matcher: CallMatcher,
    playback: Playback,
    release: String,
    /// How the recorded run ended, unless the recording was cut.
    end: Option<RunEnd>,
    guest: GuestPhase,
    logs: Vec<LogRequest>,
    verdict: Option<Verdict>,
    difference: Option<Report>,
    /// Whether the guest was stopped from outside, and so may not have made all of its recorded WASI calls.
    interrupted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum GuestPhase {
    Idle,
    /// Its imports have accessed the run this many times in this turn.
    Running(u64),
    /// Its call has ended, and the run has not been told yet.
    Returning,
}

/// The next call to make into the guest.
pub enum GuestCall {
    Turn(Turn),
    /// Call `inspect` without `stalled`, and tell the run nothing but a death.
    LiveInspect,
}

/// How a replay ended. Its texts are not masked yet.
pub enum Replayed {
    /// The run did all that was recorded, and ended in the same way.
    Same(Verdict),
    /// The recording was cut, and the run did all that is in it.
    SameUntilCut,
    /// The first difference, followed by the errors that the run had by then, which may be its cause.
    Different(Vec<Report>),
}

impl Player {
    /// Makes the run too, from `settings`. Those are the recording's, apart from what belongs to this machine.
    pub fn new(recording: Recording, settings: Settings) -> (Self, Run) {
        let Recording { header, inputs, calls, checks, tape } = recording;
        let end = match inputs.back() {
            Some(TimedInput { input: Input::Ended(end), .. }) => Some(end.clone()),
            _ => None,
        };
        let player = Self {
            inputs,
            matcher: CallMatcher::new(calls),
            playback: Playback::new(tape),
            release: header.release,
            end,
            guest: GuestPhase::Idle,
            logs: Vec::new(),
            verdict: None,
            difference: None,
            interrupted: false,
        };
        (player, Run::with_authorizer(settings, Arc::new(PlaybackAuthorizer(Mutex::new(checks)))))
    }

    pub fn playback(&self) -> Playback {
        self.playback.clone()
    }

    /// The guest's next call. After `None`, [`Player::conclude`] follows.
    pub fn next_guest_call(&mut self, run: &mut Run) -> Option<GuestCall> {
        self.guest = GuestPhase::Idle;
        let cue = loop {
            self.catch_up(run);
            if self.is_over() {
                // If the program has stalled, that is why it differs.
                let stalled = self.difference.is_some() && self.verdict.is_none();
                if stalled && matches!(run.next_turn(), Some(Turn::Inspect)) {
                    break Some(GuestCall::Turn(Turn::Inspect));
                }
                break None;
            }
            match self.inputs.pop_front()?.input {
                Input::LiveInspectBegan if !run.is_dead() => break Some(GuestCall::LiveInspect),
                _ => match run.next_turn() {
                    Some(turn) => break Some(GuestCall::Turn(turn)),
                    None => continue,
                },
            }
        };
        self.guest = if cue.is_some() { GuestPhase::Running(0) } else { GuestPhase::Idle };
        cue
    }

    /// One of the guest's imports is about to access the run.
    pub fn before_import(&mut self, run: &mut Run) {
        self.catch_up(run);
        if let GuestPhase::Running(import_count) = &mut self.guest {
            *import_count += 1;
        }
    }

    /// The guest's call has ended. The run is to be told of that next.
    pub fn turn_ending(&mut self, run: &mut Run) {
        if self.guest != GuestPhase::Idle {
            self.guest = GuestPhase::Returning;
        }
        self.catch_up(run);
        let mut playback = self.playback.state();
        let found = playback.refused.take();
        let recorded = playback.remaining.front().map(|next| next.call.as_str());
        // A WASI call that was under way when the recorded run was stopped has no recorded result.
        let stopped = recorded.is_none() && (self.has_stopped_guest() || run.is_dead());
        if found.is_some() && !stopped && self.difference.is_none() {
            self.difference = Some(differences::wasi_call_differs(recorded, found.as_deref()));
        }
    }

    /// Whether the guest's call is to be dropped.
    pub fn has_stopped_guest(&self) -> bool {
        self.guest == GuestPhase::Idle || self.is_over()
    }

    fn is_over(&self) -> bool {
        self.verdict.is_some() || self.difference.is_some() || self.inputs.is_empty()
    }

    /// What the run has logged since the last call. It is masked.
    pub fn take_logs(&mut self) -> Vec<LogRequest> {
        std::mem::take(&mut self.logs)
    }

    /// Gives the run every input whose moment has come.
    pub fn catch_up(&mut self, run: &mut Run) {
        loop {
            self.take_commands(run);
            if self.is_over() {
                return;
            }
            let Some(next) = self.inputs.front() else { return };
            let unmatched = self.matcher.first_unmatched(next.calls_before);
            match (self.guest, unmatched, &next.input) {
                (GuestPhase::Idle, Some(index), _) => {
                    self.difference = Some(self.missing(index, run));
                    return;
                }
                (GuestPhase::Idle, None, Input::Ended(end)) => {
                    self.difference = Some(differences::end_differs(end, None));
                    return;
                }
                (_, Some(_), _) | (_, _, Input::TurnBegan | Input::LiveInspectBegan | Input::Ended(_)) => return,
                (GuestPhase::Running(_) | GuestPhase::Returning, _, Input::TurnEnded) => return,
                (GuestPhase::Running(import_count), ..) if import_count < next.import_count => return,
                _ => {}
            }
            if let Some(next) = self.inputs.pop_front() {
                self.feed(next.input, run);
            }
        }
    }

    fn feed(&mut self, input: Input, run: &mut Run) {
        let number = |index| self.matcher.number(index).unwrap_or(u64::MAX);
        let was_dead = run.is_dead();
        match input {
            Input::Replied(index, reply) => {
                run.engine_replied(Ticket(number(index)), self.matcher.callbacks.reword(*reply))
            }
            Input::HostCallEnded(index, result) => run.host_call_ended(Ticket(number(index)), result),
            Input::Fired(index) => run.timer_fired(EntityId(number(index) as u32)),
            Input::Called(call) => self.matcher.callbacks.invoke(call, run),
            Input::TurnStopped(death) => run.guest_died(death),
            Input::Cancelled => run.cancel(),
            Input::OutOfTime => run.ran_out_of_time(),
            Input::TurnBegan | Input::LiveInspectBegan | Input::TurnEnded | Input::Ended(_) | Input::Cut => {}
        }
        // A guest that an input stops is dropped at once. A guest that exceeds a limit runs on until it notices.
        if run.is_dead() && !was_dead && self.guest != GuestPhase::Idle {
            self.guest = GuestPhase::Idle;
            self.interrupted = true;
        }
    }

    /// Takes the run's commands, up to its verdict.
    fn take_commands(&mut self, run: &mut Run) {
        while let Some(command) = run.next_command() {
            match command {
                _ if self.verdict.is_some() => {}
                Command::Finish(verdict) => {
                    self.interrupted |= self.guest != GuestPhase::Idle;
                    self.verdict = Some(verdict);
                }
                _ if self.is_over() => {}
                Command::Log(log) => self.logs.push(LogRequest { urn: run.mask(&log.urn), ..log }),
                command => self.difference = self.compare(&command, run),
            }
        }
    }

    fn compare(&mut self, command: &Command, run: &Run) -> Option<Report> {
        let (number, call) = convert::store_command(command)?;
        let mismatch = self.matcher.match_call(number, &call).err()?;
        match mismatch {
            // The recorded run may have made this call after the cut.
            Mismatch::New if self.end.is_none() => return None,
            // Outputs come last, so whatever is left out of the program shows in them first.
            Mismatch::Changed(index, _) if matches!(command, Command::Engine(_, Request::Outputs(_))) => {
                if self.guest == GuestPhase::Idle
                    && let Some(unmatched) = self.matcher.first_unmatched(index)
                {
                    return Some(self.missing(unmatched, run));
                }
            }
            _ => {}
        }
        Some(self.mismatch(number, &call, mismatch, run))
    }

    pub fn conclude(&mut self, run: &mut Run) -> Replayed {
        let Some(mut difference) = self.difference.take().or_else(|| self.last_difference(run)) else {
            return match self.verdict.take() {
                Some(verdict) if self.end.is_some() => Replayed::Same(verdict),
                _ => Replayed::SameUntilCut,
            };
        };
        self.inputs.clear();
        run.cancel();
        self.take_commands(run);
        let mut errors = self.verdict.take().map(|verdict| verdict.reports).unwrap_or_default();
        errors.retain(|report| report.severity == Severity::Error && report.code != Code::Cancelled);
        // The trap with which the playback stopped the guest has the line of its call.
        for trap in errors.extract_if(.., |report| report.title.ends_with(Playback::REFUSAL)) {
            if difference.labels.is_empty() {
                difference.labels = trap.labels;
            }
        }
        if self.release != convert::RELEASE {
            let then = &self.release;
            let now = convert::RELEASE;
            difference = difference.note(format!("Wardian {then} made the recording, and {now} may itself differ"));
        }
        Replayed::Different([difference].into_iter().chain(errors).collect())
    }

    fn last_difference(&self, run: &Run) -> Option<Report> {
        // Only a cut empties the inputs, and nothing is known of what came after it.
        if self.inputs.is_empty() {
            return None;
        }
        let found = convert::store_verdict(self.verdict.as_ref()?);
        if let Some(unmatched) = self.matcher.first_unmatched(usize::MAX) {
            return Some(self.missing(unmatched, run));
        }
        if !self.interrupted
            && let Some(unused) = self.playback.state().remaining.front()
        {
            return Some(differences::wasi_call_differs(Some(&unused.call), None));
        }
        match &self.end {
            Some(end) if *end != found => Some(differences::end_differs(end, Some(&found))),
            _ => None,
        }
    }
}
