//! How a run ends. The engine starts deleting when the run signals shutdown or succeeds, and only this module does
//! either.
//!
//! [`Run::may_delete`] is the condition for both. The phase and the failure log are private to this module, and
//! [`Judge::may_send`] drops a shutdown signal or a verdict that any other code tries to send.

mod failures;
mod stored;

use wardian_proto::{CallError, Reply, Request, StatusCode};
use wardian_report::{Code, Report, Severity};

pub(crate) use self::failures::{FailureLog, Gaps, can_change_deployment};
pub(crate) use self::stored::Unregistered;
use crate::contract::{EntityId, Progress, Snapshot};
use crate::diagnosis::{self, GapTolerance, Stall};
use crate::driver::{Command, Verdict};
use crate::entity::{EntityKind, EntityState, STACK};
use crate::failure::Rejection;
use crate::run::{GuestState, ReplyPurpose, Run};

/// The state that decides whether a run may delete.
#[derive(Default)]
pub(crate) struct Judge {
    phase: Phase,
    failures: FailureLog,
    stall: Option<Stall>,
    /// What the search of the stored resources has found, once the engine has listed them.
    unregistered: Option<Unregistered>,
    /// Whether one of that search's invokes is under way.
    is_looking: bool,
}

#[derive(Default)]
enum Phase {
    #[default]
    Running,
    /// The program has gone as far as it can, and the stack's outputs are on their way.
    Closing,
    /// The run has signalled shutdown. The engine is deleting, and may still call hooks.
    Signalled,
    /// The run was stopped, and has given its verdict. Steps that were under way may still call their hooks.
    Lingering,
    /// An assignment has succeeded, and the callbacks that it installed serve the rest of the deployment.
    Serving,
    Finished,
}

/// The verdict to give, and whether the run goes on serving callbacks after it.
#[derive(Clone, Copy)]
enum VerdictKind {
    Succeeded,
    SucceededAndServing,
    Failed,
    FailedAndLingering,
}

impl Judge {
    pub fn failures(&self) -> &FailureLog {
        &self.failures
    }

    pub fn stall(&self) -> Option<&Stall> {
        self.stall.as_ref()
    }

    pub fn unregistered(&self) -> Option<&Unregistered> {
        self.unregistered.as_ref()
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

    /// Whether [`Run::command`] may queue this command now. It never queues a verdict: only [`Run::finish`] does.
    pub fn may_send(&self, command: &Command) -> bool {
        match command {
            Command::Finish(_) => false,
            Command::Engine(_, Request::Shutdown) => matches!(self.phase, Phase::Signalled),
            Command::Engine(..) => !matches!(self.phase, Phase::Lingering | Phase::Finished),
            _ => !self.is_finished(),
        }
    }
}

impl Run {
    /// Ends the run at once as a failure. Unfinished work is not reported as a leak, since the engine stops answering
    /// too.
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

    pub(crate) fn engine_lost(&mut self, message: &str) {
        let help = "unless the engine gave an error or was interrupted, run `pulumi cancel` and `pulumi refresh`";
        self.stop(Report::error(Code::EngineLost, format!("the engine stopped answering: {message}"), help));
    }

    /// Ends the run at once, because it was cancelled or the engine has stopped. `report` is dropped if something has
    /// failed already, since that failure is most likely why the engine stopped.
    fn stop(&mut self, report: Report) {
        if matches!(self.judge.phase, Phase::Lingering | Phase::Finished) {
            return;
        }
        if matches!(self.judge.phase, Phase::Serving) {
            return self.finish(VerdictKind::Failed);
        }
        self.judge.failures.recover_failed_queries(&self.entities);
        if !self.judge.failures.has_unresolved() {
            self.judge.add_report(diagnosis::with_work_under_way(report, &self.entities), String::new());
        }
        let has_hooks = !self.entities.hooks.is_empty();
        self.finish(if has_hooks { VerdictKind::FailedAndLingering } else { VerdictKind::Failed });
    }

    /// Advances every woken entity, and then ends the current phase if nothing more can happen in it.
    pub(crate) fn make_progress(&mut self) {
        self.dispatch_early_requests();
        while let Some(id) = self.woken.pop_front() {
            if !self.is_dead() {
                self.advance(id);
                _ = self.enforce_limits(Some(id));
            }
        }
        if !self.is_quiescent() {
            return;
        }
        match self.judge.phase {
            Phase::Running if self.is_dead() || self.is_complete() => self.close(),
            Phase::Running => self.guest = GuestState::Stalled,
            Phase::Closing if self.may_delete() && self.settings.assignment.is_some() => {
                let has_callbacks = self.entities.iter().any(|(_, entity)| entity.callback().is_some());
                self.finish(if has_callbacks { VerdictKind::SucceededAndServing } else { VerdictKind::Succeeded });
            }
            Phase::Closing if self.may_delete() => {
                self.flush_console();
                self.judge.phase = Phase::Signalled;
                self.call_engine(ReplyPurpose::Shutdown, Request::Shutdown);
            }
            Phase::Closing => self.finish(VerdictKind::Failed),
            Phase::Signalled if self.has_no_failures() => self.finish(VerdictKind::Succeeded),
            Phase::Signalled => self.finish(VerdictKind::Failed),
            Phase::Lingering | Phase::Serving | Phase::Finished => {}
        }
    }

    /// No task can run, and no operation is outstanding. No clock takes part in this.
    fn is_quiescent(&self) -> bool {
        let idle = match self.guest {
            // No task is left to wait for a timer.
            GuestState::Idle(Progress::Complete) | GuestState::Dead(_) => true,
            GuestState::Idle(Progress::Waiting) => self.timers.is_empty(),
            GuestState::New | GuestState::Running | GuestState::Stalled => false,
        };
        idle && self.events.is_empty() && self.outstanding.is_empty() && self.calls.is_empty()
    }

    /// The guest says that it is complete, and the entity table agrees.
    fn is_complete(&self) -> bool {
        let stack_outputs = self.entities[STACK].body();
        let unfinished = self.entities.iter().any(|(id, entity)| {
            entity.state.is_open() && Some(id) != stack_outputs && !matches!(entity.kind, EntityKind::Timer)
        });
        matches!(self.guest, GuestState::Idle(Progress::Complete)) && !unfinished
    }

    fn gap_tolerance(&self) -> GapTolerance {
        match (self.settings.preview, self.settings.allow_incomplete) {
            (true, _) => GapTolerance::Preview,
            (false, true) => GapTolerance::Incomplete,
            (false, false) => GapTolerance::None,
        }
    }

    /// No failure is unresolved. Code that an unknown kept from running counts as a failure, unless the run tolerates
    /// that.
    fn has_no_failures(&self) -> bool {
        let failures = &self.judge.failures;
        let tolerates_gaps = self.gap_tolerance() != GapTolerance::None;
        !failures.has_unresolved() && (tolerates_gaps || !failures.is_incomplete())
    }

    /// Whether the run may signal shutdown or succeed: it has no failures, and it is complete.
    ///
    /// The one exception is a preview that stalled behind an unknown. It deletes nothing, so it may still show what it
    /// found.
    fn may_delete(&self) -> bool {
        let stall = self.judge.stall.as_ref();
        let partial_preview = self.settings.preview && stall.is_some_and(Stall::is_caused_by_gaps);
        self.has_no_failures() && (partial_preview || (stall.is_none() && self.is_complete()))
    }

    pub(crate) fn close_stalled(&mut self, snapshot: &Snapshot) {
        let (stall, reports) = diagnosis::explain_stall(self, snapshot, self.gap_tolerance());
        self.judge.stall = Some(stall);
        for report in reports {
            self.judge.add_report(report, String::new());
        }
        self.close();
    }

    /// Registers the stack's outputs, or builds an assignment's outcome. After a failure the engine merges the outputs
    /// into the stack's old ones.
    fn close(&mut self) {
        self.judge.phase = Phase::Closing;
        let stack = &self.entities[STACK];
        if matches!(stack.state, EntityState::Done)
            && let Some(body) = stack.body()
        {
            self.entities[body].state = EntityState::Working;
            if let Err(rejection) = self.close_stack_body(body) {
                self.reject(body, rejection);
            }
            self.look_for_unregistered();
        }
        self.make_progress();
    }

    fn close_stack_body(&mut self, body: EntityId) -> Result<(), Rejection> {
        if self.settings.assignment.is_none() {
            let request = self.outputs_request(body)?;
            self.call_engine(ReplyPurpose::Entity(body), request);
        } else if self.may_delete() {
            self.assignment.outcome = Some(self.assignment_outcome(body)?);
        }
        Ok(())
    }

    pub(crate) fn shutdown_ended(&mut self, reply: Reply) {
        // An engine without this call has no hooks either, and starts deleting when the run succeeds.
        if let Err(CallError::Refused { code, message }) = reply
            && code != StatusCode::Unimplemented
        {
            self.engine_lost(&format!("{code}: {message}"));
        }
    }

    /// Gives the verdict.
    fn finish(&mut self, kind: VerdictKind) {
        let succeeded = matches!(kind, VerdictKind::Succeeded | VerdictKind::SucceededAndServing);
        let lingers = matches!(kind, VerdictKind::SucceededAndServing | VerdictKind::FailedAndLingering);
        self.flush_console();
        if self.is_dead() {
            self.judge.failures.recover_failed_queries(&self.entities);
        }
        let reports = self.final_reports(succeeded);
        let graph = match self.judge.stall.take() {
            Some(stall) => stall.graph,
            None => self.wait_graph(&Snapshot::default()),
        };
        let denials = self.judge.failures.denials.clone();
        let assignment_outcome = self.assignment.outcome.take();
        self.commands.push_back(Command::Finish(Verdict {
            succeeded,
            reports,
            graph,
            denials,
            assignment_outcome,
            lingers,
        }));
        self.judge.phase = match kind {
            VerdictKind::Succeeded | VerdictKind::Failed => Phase::Finished,
            VerdictKind::SucceededAndServing => Phase::Serving,
            VerdictKind::FailedAndLingering => Phase::Lingering,
        };
    }

    fn final_reports(&self, succeeded: bool) -> Vec<Report> {
        let mut reports = diagnosis::explain_failures(self);
        for report in &mut reports {
            if let Some(help) = self.advice.get(&report.code) {
                report.help = help.clone();
            }
        }
        reports.extend(diagnosis::explain_gaps(self, self.gap_tolerance()));
        if !succeeded && !reports.iter().any(|report| report.severity == Severity::Error) {
            reports.insert(0, diagnosis::unexplained_stall());
        }
        let signalled = matches!(self.judge.phase, Phase::Signalled);
        if !signalled && !self.settings.preview && self.settings.assignment.is_none() {
            for report in reports.iter_mut().filter(|report| report.severity == Severity::Error) {
                report.notes.push("the delete phase did not run".into());
            }
        }
        reports
    }
}
