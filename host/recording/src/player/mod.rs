//! Gives a run the inputs of a recording, each at its recorded moment.
//!
//! An input may have come while the guest was in a call. Its moment is then the number of times that the guest had
//! reached its run in that turn. A program that prints more reaches it more often, so an input also waits for every
//! deed that came before it, and never outlasts its turn.

mod callbacks;
mod deeds;
mod differences;
mod messages;
mod playback;
mod values;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use wardian_proto::{LogRequest, Request};
use wardian_report::{Code, Report, Severity};
use wardian_run::contract::EntityId;
use wardian_run::{Command, Run, Settings, Ticket, Turn, Verdict};

use self::deeds::{Deeds, Mismatch};
pub use self::playback::Playback;
use self::playback::Verdicts;
use crate::format::End;
use crate::recording::{Input, Line};
use crate::{Recording, convert};

/// Drives one run, apart from its guest.
pub struct Player {
    script: VecDeque<Line>,
    deeds: Deeds,
    playback: Playback,
    release: String,
    /// How the recorded run ended, unless the recording was cut.
    end: Option<End>,
    guest: Guest,
    logs: Vec<LogRequest>,
    verdict: Option<Verdict>,
    difference: Option<Report>,
    /// Whether the guest was stopped from outside, and so may not have used all of its answers.
    interrupted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Guest {
    Idle,
    /// It has reached its run this many times in this turn.
    Running(u64),
    /// Its call has ended, and the run has not been told yet.
    Returning,
}

/// What the guest is to do.
pub enum Cue {
    Turn(Turn),
    /// Call `inspect` without `stalled`, and tell the run nothing but a death.
    Glance,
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
    /// Makes the run too, from `settings`, which are the recording's but for what belongs to this machine.
    pub fn new(recording: Recording, settings: Settings) -> (Self, Run) {
        let Recording { header, script, deeds, checks, tape } = recording;
        let end =
            script.back().and_then(|line| if let Input::Ended(end) = &line.input { Some(end.clone()) } else { None });
        let player = Self {
            script,
            deeds: Deeds::new(deeds),
            playback: Playback::new(tape),
            release: header.release,
            end,
            guest: Guest::Idle,
            logs: Vec::new(),
            verdict: None,
            difference: None,
            interrupted: false,
        };
        (player, Run::with_authorizer(settings, Arc::new(Verdicts(Mutex::new(checks)))))
    }

    pub fn playback(&self) -> Playback {
        self.playback.clone()
    }

    /// The guest's next call. When there is none, [`Player::conclude`] follows.
    pub fn cue(&mut self, run: &mut Run) -> Option<Cue> {
        self.guest = Guest::Idle;
        let cue = loop {
            self.catch_up(run);
            if self.is_over() {
                // If the program has stalled, that is why it differs.
                let stalled = self.difference.is_some() && self.verdict.is_none();
                break stalled
                    .then(|| run.next_turn())
                    .flatten()
                    .filter(|it| matches!(it, Turn::Inspect))
                    .map(Cue::Turn);
            }
            match self.script.pop_front()?.input {
                Input::GlanceBegan if !run.is_dead() => break Some(Cue::Glance),
                _ => match run.next_turn() {
                    Some(turn) => break Some(Cue::Turn(turn)),
                    None => continue,
                },
            }
        };
        self.guest = if cue.is_some() { Guest::Running(0) } else { Guest::Idle };
        cue
    }

    /// The guest is about to reach its run.
    pub fn step(&mut self, run: &mut Run) {
        self.catch_up(run);
        if let Guest::Running(steps) = &mut self.guest {
            *steps += 1;
        }
    }

    /// The guest's call has ended. The run is to be told of that next.
    pub fn turn_ending(&mut self, run: &mut Run) {
        if self.guest != Guest::Idle {
            self.guest = Guest::Returning;
        }
        self.catch_up(run);
        let mut tape = self.playback.tape();
        let (found, recorded) = (tape.refused.take(), tape.rest.front().map(|next| next.call.as_str()));
        // A call that was under way when the recorded run was stopped never got its answer.
        let stopped = recorded.is_none() && (self.has_stopped_guest() || run.is_dead());
        if found.is_some() && !stopped && self.difference.is_none() {
            self.difference = Some(differences::other_call(recorded, found.as_deref()));
        }
    }

    /// Whether the guest's call is to be dropped.
    pub fn has_stopped_guest(&self) -> bool {
        self.guest == Guest::Idle || self.is_over()
    }

    fn is_over(&self) -> bool {
        self.verdict.is_some() || self.difference.is_some() || self.script.is_empty()
    }

    /// What the run has logged since the last call. It is masked.
    pub fn take_logs(&mut self) -> Vec<LogRequest> {
        std::mem::take(&mut self.logs)
    }

    /// Gives the run every input whose moment has come.
    pub fn catch_up(&mut self, run: &mut Run) {
        loop {
            self.collect(run);
            let Some(line) = self.script.front().filter(|_| !self.is_over()) else { return };
            let host_call_error = self.deeds.first_undone(line.after);
            match (self.guest, host_call_error, &line.input) {
                (Guest::Idle, Some(host_call_error), _) => {
                    return self.difference = Some(self.missing(host_call_error, run));
                }
                (Guest::Idle, None, Input::Ended(end)) => {
                    return self.difference = Some(differences::other_ending(end, None));
                }
                (_, Some(_), _) | (_, _, Input::TurnBegan | Input::GlanceBegan | Input::Ended(_)) => return,
                (Guest::Running(_) | Guest::Returning, _, Input::TurnEnded) => return,
                (Guest::Running(steps), ..) if steps < line.step => return,
                _ => {}
            }
            if let Some(line) = self.script.pop_front() {
                self.feed(line.input, run);
            }
        }
    }

    fn feed(&mut self, input: Input, run: &mut Run) {
        let number = |deed| self.deeds.number(deed).unwrap_or(u64::MAX);
        let was_dead = run.is_dead();
        match input {
            Input::Replied(deed, reply) => {
                run.engine_replied(Ticket(number(deed)), self.deeds.callbacks.reword(*reply))
            }
            Input::HostCallEnded(deed, result) => run.host_call_ended(Ticket(number(deed)), result),
            Input::Fired(deed) => run.timer_fired(EntityId(number(deed) as u32)),
            Input::Called(call) => self.deeds.callbacks.call(call, run),
            Input::TurnStopped(death) => run.guest_died(death),
            Input::Cancelled => run.cancel(),
            Input::OutOfTime => run.ran_out_of_time(),
            Input::TurnBegan | Input::GlanceBegan | Input::TurnEnded | Input::Ended(_) | Input::Cut => {}
        }
        // A guest that an input stops is dropped at once. One that passes a limit by itself runs on until it notices.
        if run.is_dead() && !was_dead && self.guest != Guest::Idle {
            (self.guest, self.interrupted) = (Guest::Idle, true);
        }
    }

    /// Takes the run's commands, up to its verdict.
    fn collect(&mut self, run: &mut Run) {
        while let Some(command) = run.next_command() {
            match command {
                _ if self.verdict.is_some() => {}
                Command::Finish(verdict) => {
                    self.interrupted |= self.guest != Guest::Idle;
                    self.verdict = Some(verdict);
                }
                _ if self.is_over() => {}
                Command::Log(log) => self.logs.push(LogRequest { urn: run.mask(&log.urn), ..log }),
                command => self.difference = self.compare(&command, run),
            }
        }
    }

    fn compare(&mut self, command: &Command, run: &Run) -> Option<Report> {
        let (number, deed) = convert::store_command(command)?;
        let mismatch = self.deeds.tick(number, &deed).err()?;
        match mismatch {
            // It may have come after the cut.
            Mismatch::New if self.end.is_none() => return None,
            // Outputs come last, so whatever is left out of the program shows in them first.
            Mismatch::Changed(index, _) if matches!(command, Command::Engine(_, Request::Outputs(_))) => {
                if let Some(host_call_error) = self.deeds.first_undone(index).filter(|_| self.guest == Guest::Idle) {
                    return Some(self.missing(host_call_error, run));
                }
            }
            _ => {}
        }
        Some(self.mismatch(number, &deed, mismatch, run))
    }

    pub fn conclude(&mut self, run: &mut Run) -> Replayed {
        let Some(mut difference) = self.difference.take().or_else(|| self.last_difference(run)) else {
            let verdict = self.verdict.take().filter(|_| self.end.is_some());
            return verdict.map_or(Replayed::SameUntilCut, Replayed::Same);
        };
        self.script.clear();
        run.cancel();
        self.collect(run);
        let mut errors = self.verdict.take().map(|verdict| verdict.reports).unwrap_or_default();
        errors.retain(|report| report.severity == Severity::Error && report.code != Code::Cancelled);
        // The trap with which the reel stopped the guest has the line of its call.
        for trap in errors.extract_if(.., |report| report.title.ends_with(Playback::REFUSAL)) {
            if difference.labels.is_empty() {
                difference.labels = trap.labels;
            }
        }
        if self.release != convert::RELEASE {
            let (then, now) = (&self.release, convert::RELEASE);
            difference = difference.note(format!("Wardian {then} made the recording, and {now} may itself differ"));
        }
        Replayed::Different([difference].into_iter().chain(errors).collect())
    }

    fn last_difference(&self, run: &Run) -> Option<Report> {
        // Only a cut empties the script, and nothing is known of what came after it.
        let found = convert::store_verdict(self.verdict.as_ref().filter(|_| !self.script.is_empty())?);
        if let Some(host_call_error) = self.deeds.first_undone(usize::MAX) {
            return Some(self.missing(host_call_error, run));
        }
        if let Some(unused) = self.playback.tape().rest.front().filter(|_| !self.interrupted) {
            return Some(differences::other_call(Some(&unused.call), None));
        }
        self.end.as_ref().filter(|end| **end != found).map(|end| differences::other_ending(end, Some(&found)))
    }
}
