//! Passes an engine's events on to its operation, and gathers the engine's result from them.
//!
//! An up may have its engine preview first, as a **rehearsal**. Its events are shown only if the up stops there.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem;

use tokio::io::AsyncRead;
use tokio::sync::watch;
use wardian_run::Masker;

use super::CliCommand;
use super::events::{EngineEvent, EventReader, as_drift};
use crate::diff::Differ;
use crate::{EngineResult, LogSeverity, OperationEvent, RunningOperation};

/// The engine marks a departure from its plan only by these words.
const AGAINST_THE_PLAN: [&str; 3] = ["violates plan", "is not allowed by the plan", "but none were seen"];

/// The engine's refusal to save the plan of a preview that migrates the state.
const CANNOT_SAVE_PLAN: &str = "while generating an update plan";

/// The logs that are held back have at most this many bytes together.
const MAX_HELD_BYTES: usize = 16 << 20;

/// How often each event has been shown, by its hash. A preview that is run again does not repeat those.
#[derive(Default)]
pub(super) struct Shown(HashMap<u64, u32>);

pub(super) struct Relay<'a> {
    operation: &'a RunningOperation,
    command: CliCommand<'a>,
    shown: &'a mut Shown,
    result: EngineResult,
    go_ahead: watch::Sender<Option<bool>>,
    is_rehearsal: bool,
    held: Vec<OperationEvent>,
    held_bytes: usize,
    /// The URNs that the rehearsal would remove without a confirmation.
    unconfirmed: BTreeSet<String>,
}

impl<'a> Relay<'a> {
    pub fn new(operation: &'a RunningOperation, command: CliCommand<'a>, shown: &'a mut Shown) -> Self {
        let is_rehearsal = operation.spec.rehearses();
        Self {
            go_ahead: watch::Sender::new(if is_rehearsal { None } else { Some(true) }),
            result: EngineResult::default(),
            held: Vec::new(),
            held_bytes: 0,
            unconfirmed: BTreeSet::new(),
            operation,
            command,
            shown,
            is_rehearsal,
        }
    }

    /// Says whether the update may start, once that is decided.
    pub fn go_ahead(&self) -> watch::Receiver<Option<bool>> {
        self.go_ahead.subscribe()
    }

    pub async fn follow(mut self, stream: impl AsyncRead + Unpin) -> EngineResult {
        let operation = self.operation;
        let stored = Masker::new(&operation.spec.stored_secrets);
        let mask = |text: &str| stored.mask(&operation.sanitizer.mask(text));
        let mut reader = EventReader::new(stream, Differ::new(&mask));
        while let Some(event) = reader.next().await {
            self.note(&event);
            if self.is_rehearsal && matches!(event, EngineEvent::Summary(_)) {
                self.end_rehearsal().await;
            }
            let is_urgent = matches!(event, EngineEvent::Interrupted);
            match event.into_event() {
                Some(event) if self.holds_back() && !is_urgent => self.hold(event),
                Some(event) => self.show(event).await,
                None => {}
            }
        }
        if !self.result.cannot_save_plan {
            self.release(false).await;
        }
        self.result
    }

    fn note(&mut self, event: &EngineEvent) {
        let result = &mut self.result;
        match event {
            EngineEvent::Log { severity: LogSeverity::Error, message, .. } => {
                // After any other error the plan's remaining steps are missing too, which is no departure from it.
                let departs = result.error.is_none() && AGAINST_THE_PLAN.iter().any(|words| message.contains(words));
                if departs && matches!(self.command, CliCommand::Up(Some(_))) {
                    result.forbidden.get_or_insert_with(|| format!("the up departs from the approved plan: {message}"));
                }
                result.cannot_save_plan |= self.command.saves_plan() && message.contains(CANNOT_SAVE_PLAN);
                result.error.get_or_insert_with(|| message.clone());
            }
            EngineEvent::Violation { message, .. } => _ = result.forbidden.get_or_insert_with(|| message.clone()),
            EngineEvent::Step { step, removes: true }
                if self.is_rehearsal && !self.operation.spec.may_remove(&step.urn) =>
            {
                self.unconfirmed.insert(step.urn.clone());
            }
            EngineEvent::Summary(changes) if !self.is_rehearsal => {
                let is_refresh = matches!(self.command, CliCommand::Refresh | CliCommand::PreviewRefresh);
                let word = |op: &str| if is_refresh { as_drift(op).unwrap_or(op).to_owned() } else { op.to_owned() };
                result.changes = changes.iter().map(|(op, count)| (word(op), *count)).collect();
            }
            _ => {}
        }
    }

    async fn end_rehearsal(&mut self) {
        let has_failed = self.result.error.is_some() || self.result.forbidden.is_some();
        let unconfirmed = mem::take(&mut self.unconfirmed);
        let may_start = !has_failed && unconfirmed.is_empty();
        if may_start {
            self.held.clear();
            self.operation.forget_reports();
            self.is_rehearsal = false;
        } else if !has_failed {
            self.operation.record_unconfirmed(unconfirmed);
            self.release(true).await;
        }
        self.go_ahead.send_replace(Some(may_start));
    }

    /// A preview's errors are held back too, since the cause may be that it cannot save its plan.
    fn holds_back(&self) -> bool {
        self.is_rehearsal || (self.command.saves_plan() && self.result.error.is_some())
    }

    fn hold(&mut self, event: OperationEvent) {
        if let OperationEvent::Log { message, urn, .. } = &event {
            self.held_bytes += message.len() + urn.len() + size_of::<OperationEvent>();
            if self.held_bytes > MAX_HELD_BYTES {
                return;
            }
        }
        self.held.push(event);
    }

    /// Shows what was held back. The steps of a rehearsal that failed would only distract from its error.
    async fn release(&mut self, with_steps: bool) {
        for event in mem::take(&mut self.held) {
            if with_steps || !self.is_rehearsal || !matches!(event, OperationEvent::Step(_)) {
                self.show(event).await;
            }
        }
    }

    async fn show(&mut self, event: OperationEvent) {
        if let CliCommand::Preview { saves_plan } = self.command {
            let mut hasher = DefaultHasher::new();
            event.hash(&mut hasher);
            let count = self.shown.0.entry(hasher.finish()).or_default();
            if saves_plan {
                *count += 1;
            } else if *count > 0 {
                *count -= 1;
                return;
            }
        }
        self.operation.emit(event).await;
    }
}
