//! How a run ends. The engine starts deleting at the shutdown signal or at a success, and both are given only here.
//!
//! The phase and the ledger are private to this module, and [`Judge::admits`] stops any other code from giving either.

mod ledger;

use wardian_proto::{CallError, Reply, Request, StatusCode};
use wardian_report::{Code, Report, Severity};

pub(crate) use self::ledger::{Gaps, Ledger, is_weighty};
use crate::contract::{Progress, Snapshot};
use crate::diagnosis::{self, Allowance, Stall};
use crate::driver::{Command, Verdict};
use crate::entity::{STACK, State, Subject};
use crate::run::{Guest, Purpose, Run};

/// All that decides whether a run may delete.
#[derive(Default)]
pub(crate) struct Judge {
    phase: Phase,
    ledger: Ledger,
    stall: Option<Stall>,
}

#[derive(Default)]
enum Phase {
    #[default]
    Running,
    /// The program has gone as far as it can, and the stack's outputs are on their way.
    Closing,
    /// The engine is deleting, and may still call hooks.
    Signalled,
    /// The run was stopped, and has given its verdict. Steps that were under way may still call their hooks.
    Lingering,
    /// An assignment has succeeded, and the callbacks that it installed serve the rest of the deployment.
    Serving,
    Finished,
}

impl Judge {
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn stall(&self) -> Option<&Stall> {
        self.stall.as_ref()
    }

    /// Whether the program may still declare things.
    pub fn is_running(&self) -> bool {
        matches!(self.phase, Phase::Running)
    }

    /// Whether the run has neither signalled nor given a verdict.
    pub fn is_undecided(&self) -> bool {
        matches!(self.phase, Phase::Running | Phase::Closing)
    }

    pub fn is_lingering(&self) -> bool {
        matches!(self.phase, Phase::Lingering)
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.phase, Phase::Finished)
    }

    /// Whether a command may go out now. A verdict never does by this way.
    pub fn admits(&self, command: &Command) -> bool {
        match command {
            Command::Finish(_) => false,
            Command::Engine(_, Request::Shutdown) => matches!(self.phase, Phase::Signalled),
            Command::Engine(..) => !matches!(self.phase, Phase::Lingering | Phase::Finished),
            _ => !self.is_finished(),
        }
    }
}

impl Run {
    /// Ends the run at once as a failure. What is unfinished is no leak, since the engine stops answering too.
    ///
    /// The engine may do this after a failed step as well as after an interrupt, and does not say which it was.
    pub fn cancel(&mut self) {
        let help = "unless you interrupted it, the engine's error says why; if it was killed, run `pulumi refresh`";
        self.stop(Report::error(Code::Cancelled, "the run was cancelled", help));
    }

    pub(crate) fn engine_gave_up(&mut self) {
        let title = "the engine stopped the run, after an error of its own";
        self.stop(Report::error(Code::Cancelled, title, "see the engine's error; steps that had started are recorded"));
    }

    pub(crate) fn lose_engine(&mut self, message: &str) {
        let help = "unless the engine gave an error or was interrupted, run `pulumi cancel` and `pulumi refresh`";
        self.stop(Report::error(Code::EngineLost, format!("the engine stopped answering: {message}"), help));
    }

    /// If something has failed already, the engine most likely stopped because of that, and one report is enough.
    fn stop(&mut self, report: Report) {
        if matches!(self.judge.phase, Phase::Lingering | Phase::Finished) {
            return;
        }
        if matches!(self.judge.phase, Phase::Serving) {
            return self.finish(false, false);
        }
        self.judge.ledger.excuse_queries(&self.entities);
        if self.judge.ledger.standing().next().is_none() {
            self.judge.latch_report(diagnosis::with_work_under_way(report, &self.entities), String::new());
        }
        self.finish(false, !self.entities.hooks.is_empty());
    }

    /// Moves on all that can move, and ends the present phase if nothing more can happen in it.
    pub(crate) fn settle(&mut self) {
        while let Some(id) = self.woken.pop_front() {
            if !self.is_dead() {
                self.advance(id);
                _ = self.audit(Some(id));
            }
        }
        if !self.is_quiet() {
            return;
        }
        match self.judge.phase {
            Phase::Running if self.is_dead() || self.is_complete() => self.close(),
            Phase::Running => self.guest = Guest::Stalled,
            Phase::Closing if self.may_delete() && self.settings.assignment.is_some() => {
                let has_callbacks = self.entities.iter().any(|(_, entity)| entity.callback().is_some());
                self.finish(true, has_callbacks);
            }
            Phase::Closing if self.may_delete() => {
                self.flush_console();
                self.judge.phase = Phase::Signalled;
                self.call_engine(Purpose::Shutdown, Request::Shutdown);
            }
            Phase::Closing => self.finish(false, false),
            Phase::Signalled => self.finish(self.is_blameless(), false),
            Phase::Lingering | Phase::Serving | Phase::Finished => {}
        }
    }

    /// No task can run, and no operation is outstanding. No clock takes part in this.
    fn is_quiet(&self) -> bool {
        let idle = match self.guest {
            // No task is left to wait for a timer.
            Guest::Idle(Progress::Complete) | Guest::Dead(_) => true,
            Guest::Idle(Progress::Waiting) => self.timers.is_empty(),
            Guest::New | Guest::Running | Guest::Stalled => false,
        };
        idle && self.events.is_empty() && self.outstanding.is_empty() && self.calls.is_empty()
    }

    /// The guest says that it is complete, and the books agree.
    fn is_complete(&self) -> bool {
        let stack_outputs = self.entities[STACK].body();
        let unfinished = self.entities.iter().any(|(id, entity)| {
            entity.state.is_open() && Some(id) != stack_outputs && !matches!(entity.subject, Subject::Timer)
        });
        matches!(self.guest, Guest::Idle(Progress::Complete)) && !unfinished
    }

    fn allowance(&self) -> Allowance {
        match (self.settings.preview, self.settings.allow_incomplete) {
            (true, _) => Allowance::Preview,
            (false, true) => Allowance::Incomplete,
            (false, false) => Allowance::None,
        }
    }

    fn is_blameless(&self) -> bool {
        self.judge.ledger.standing().next().is_none()
            && (self.allowance() != Allowance::None || !self.judge.ledger.is_incomplete())
    }

    /// A preview deletes nothing, so one that stalled behind an unknown may still show what it found.
    fn may_delete(&self) -> bool {
        let partial_preview =
            self.settings.preview && self.judge.stall.as_ref().is_some_and(|stall| stall.is_excused());
        self.is_blameless() && (partial_preview || (self.judge.stall.is_none() && self.is_complete()))
    }

    pub(crate) fn close_stalled(&mut self, snapshot: &Snapshot) {
        let (stall, reports) = diagnosis::explain_stall(self, snapshot, self.allowance());
        self.judge.stall = Some(stall);
        for report in reports {
            self.judge.latch_report(report, String::new());
        }
        self.close();
    }

    /// Concludes an assignment, or registers the stack's outputs. After a failure the engine lays them over the old ones.
    fn close(&mut self) {
        self.judge.phase = Phase::Closing;
        if let (State::Done, Some(body)) = (&self.entities[STACK].state, self.entities[STACK].body()) {
            self.entities[body].state = State::Working;
            let closed = match self.settings.assignment {
                None => self.outputs_request(body).map(|request| self.call_engine(Purpose::Entity(body), request)),
                Some(_) if self.may_delete() => self.conclude(body).map(|it| self.assignment.conclusion = Some(it)),
                Some(_) => Ok(()),
            };
            closed.unwrap_or_else(|flaw| self.refuse(body, flaw));
        }
        self.settle();
    }

    pub(crate) fn shutdown_ended(&mut self, reply: Reply) {
        // An engine without this call has no hooks either, and starts deleting when the run succeeds.
        if let Err(CallError::Refused { code, message }) = reply
            && code != StatusCode::Unimplemented
        {
            self.lose_engine(&format!("{code}: {message}"));
        }
    }

    fn finish(&mut self, succeeded: bool, lingers: bool) {
        self.flush_console();
        if self.is_dead() {
            self.judge.ledger.excuse_queries(&self.entities);
        }
        let signalled = matches!(self.judge.phase, Phase::Signalled);
        let mut reports = diagnosis::explain_failures(self);
        for report in &mut reports {
            self.advice.get(&report.code).into_iter().for_each(|help| report.help = help.clone());
        }
        reports.extend(diagnosis::explain_gaps(self, self.allowance()));
        if !succeeded && !reports.iter().any(|report| report.severity == Severity::Error) {
            reports.insert(0, diagnosis::unexplained_stall());
        }
        if !signalled && !self.settings.preview && self.settings.assignment.is_none() {
            let errors = reports.iter_mut().filter(|report| report.severity == Severity::Error);
            errors.for_each(|report| report.notes.push("the delete phase did not run".into()));
        }
        let graph = self.judge.stall.take().map_or_else(|| self.wait_graph(&Snapshot::default()), |stall| stall.graph);
        let (denials, conclusion) = (self.judge.ledger.denials.clone(), self.assignment.conclusion.take());
        self.commands.push_back(Command::Finish(Verdict { succeeded, reports, graph, denials, conclusion, lingers }));
        self.judge.phase = match (lingers, succeeded) {
            (false, _) => Phase::Finished,
            (true, false) => Phase::Lingering,
            (true, true) => Phase::Serving,
        };
    }
}
