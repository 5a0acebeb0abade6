//! The WIT's interface `run`: the log, timers, and what went wrong.

use std::time::Duration;

use wardian_proto::LogSeverity;
use wardian_report::Code;

use super::Violation;
use crate::contract::{Activity, EntityId, FailureId, Gap, Node, Origin, Severity, Site};
use crate::diagnosis::Panic;
use crate::driver::Command;
use crate::entity::{EntityKind, EntityState};
use crate::failure::FailureCause;
use crate::run::Run;

/// The reports whose help depends on the program's language, so that the guest may replace it.
const ADVISABLE: [Code; 10] = {
    use Code::*;
    [
        NeverResolved,
        Abandoned,
        ForeignFuture,
        CallbackFailed,
        TransformFailed,
        HookFailed,
        InvokeFailed,
        Panic,
        Trap,
        Exit,
    ]
};

const LONGEST_ADVICE: usize = 1024;

/// Further notes in the message of a failure stay part of the last.
const MAX_NOTES: usize = 8;

impl Run {
    pub fn log(&mut self, severity: Severity, message: &str, resource: Option<EntityId>) -> Result<(), Violation> {
        let resource = resource.map(|id| self.check_entity(id)).transpose()?;
        let urn = resource.and_then(|id| self.entities.likely_urn(id, &self.settings));
        self.count_log(message.len() + urn.as_ref().map_or(0, String::len))?;
        let severity = match severity {
            Severity::Debug => LogSeverity::Debug,
            Severity::Info => LogSeverity::Info,
            Severity::Warning => LogSeverity::Warning,
        };
        self.write_log(severity, message, urn.unwrap_or_default());
        Ok(())
    }

    pub fn conceal(&mut self, secret: &[Node]) {
        if !self.is_dead() {
            self.secrets.conceal(secret);
            _ = self.enforce_limits(None);
        }
    }

    pub fn start_timer(&mut self, nanoseconds: u64, origin: Origin) -> Result<EntityId, Violation> {
        self.body_of(origin.owner)?;
        let id = self.entities.add(EntityKind::Timer, origin, EntityState::Working);
        self.note_work(self.entities[id].call, id);
        self.timers.insert(id);
        self.command(Command::StartTimer(id, Duration::from_nanos(nanoseconds)));
        self.enforce_limits(Some(id))?;
        Ok(id)
    }

    /// A timer that has fired meanwhile is left alone.
    pub fn cancel_timer(&mut self, timer: EntityId) {
        if self.timers.remove(&timer) {
            self.complete(timer, None);
            self.command(Command::CancelTimer(timer));
        }
    }

    pub fn fail(&mut self, message: String, site: Site, during: Activity) -> FailureId {
        if let Some(cause) = self.guest.death().or(self.pending_denial.take()) {
            return cause;
        }
        let (message, help) = match message.rsplit_once("\nhelp: ") {
            Some((message, help)) => (message, Some(help.to_owned())),
            None => (message.as_str(), None),
        };
        let mut parts = message.splitn(1 + MAX_NOTES, "\nnote: ").map(str::to_owned);
        let message = parts.next().unwrap_or_default();
        let mut notes = Vec::from_iter(parts);
        notes.extend(self.note_of_other_namespace(&message));
        notes.extend(self.settings.absent_path.note_for(&message));
        let cause = FailureCause::Program { site, during, notes, help };
        let failure = self.judge.add_failure(cause, None, message);
        _ = self.enforce_limits(None);
        failure
    }

    pub fn recover(&mut self, failure: FailureId) -> Result<(), Violation> {
        let failure = self.judge.failures().check(failure)?;
        self.judge.recover(failure);
        Ok(())
    }

    pub fn skipped(&mut self, what: Activity, because: Gap) -> Result<(), Violation> {
        self.check_gap(&because)?;
        match because {
            Gap::Unknown(source) => self.judge.note_gap(what, source),
            Gap::Failure(failure) => self.judge.note_skipped_task(failure, what.kind),
        }
        self.enforce_limits(None)
    }

    pub fn crashing(&mut self, message: String, site: Site, during: Option<Activity>) {
        self.panic.get_or_insert(Panic { message, site, during });
    }

    pub fn advise(&mut self, code: &str, help: &str) {
        if let Some(code) = ADVISABLE.into_iter().find(|known| known.name() == code) {
            self.advice.insert(code, help[..help.floor_char_boundary(LONGEST_ADVICE)].into());
        }
    }
}
