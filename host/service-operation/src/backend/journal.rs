//! Decides which of an engine's entries go into its journal.
//!
//! The engine starts a step only once its `begin` entry is acknowledged, so refusing that entry prevents the step. An
//! entry that ends a step is kept whenever it can be, since the step has happened.

use std::collections::HashSet;
use std::sync::Arc;

use wardian_checkpoint::{FinishedStep, JournalEntry, PendingStep, Replayer, Resource, State, from_engine_secrets};
use wardian_grants::Limit;

use super::JournalBatch;
use super::protocol::{Answer, JournalRequest, MAX_JOURNAL_BYTES, Refusal, parse};
use crate::{EngineStep, OperationEvent, RunningOperation, StepStatus};

/// No step starts that would take a state past this size. A larger state can still be exported, shrunk and destroyed.
pub const MAX_STATE_BYTES: u64 = 128 << 20;

pub(super) struct Journal {
    operation: Arc<RunningOperation>,
    replayer: Replayer,
    /// The sequence IDs of the entries that have been applied.
    applied: HashSet<i64>,
    /// The URNs that a create would replace.
    replaceable: HashSet<String>,
    base_bytes: u64,
    journal_bytes: u64,
    batches: i64,
}

pub(super) fn fenced() -> Refusal {
    Refusal::forbidden("the operation no longer has its stack")
}

impl Journal {
    pub fn new(operation: Arc<RunningOperation>) -> Self {
        let state = State::clone(&operation.state());
        let replaceable = state.resources().iter().filter(|it| it.is_managed() && it.is_live()).map(Resource::urn);
        Self {
            replaceable: replaceable.collect(),
            base_bytes: state.resources().iter().map(Resource::size).sum(),
            replayer: Replayer::new(state),
            applied: HashSet::new(),
            journal_bytes: 0,
            batches: 0,
            operation,
        }
    }

    /// Applies a request's entries. Returns those that must now be stored, and the answer for when they are.
    pub fn admit(&mut self, body: &str) -> (Option<JournalBatch>, Answer<()>) {
        let Some(json) = from_engine_secrets(body) else {
            return (None, Err(Refusal::invalid("a secret is not this backend's")));
        };
        let mut texts = Vec::new();
        let mut steps = Vec::new();
        let answer = self.apply(&json, &mut texts, &mut steps);
        if texts.is_empty() {
            return (None, answer);
        }
        let batch = JournalBatch { place: self.batches, entries: format!("[{}]", texts.join(",")), steps };
        self.batches += 1;
        (Some(batch), answer)
    }

    fn apply<'a>(&mut self, json: &'a str, texts: &mut Vec<&'a str>, steps: &mut Vec<FinishedStep>) -> Answer<()> {
        self.journal_bytes += json.len() as u64;
        if self.journal_bytes > MAX_JOURNAL_BYTES {
            return Err(self.over_limit(format!("its journal has passed {}", Limit::Memory.show(MAX_JOURNAL_BYTES))));
        }
        let mut answer = Ok(());
        let mut entries = Vec::new();
        for text in parse::<JournalRequest>(json)?.entries {
            match parse::<JournalEntry>(text.get()) {
                Ok(entry) if self.applied.contains(&entry.sequence) => {}
                Ok(entry) => entries.push((text.get(), entry)),
                Err(refusal) => answer = Err(refusal),
            }
        }
        answer = answer.and_then(|()| self.check_intentions(&entries));

        // An error is the answer to every entry of the request, so none of its steps will start.
        let is_refused = answer.is_err();
        for (text, entry) in entries {
            let is_intention = entry.begins().is_some() || entry.registers_outputs().is_some() || entry.has_snippets();
            if (is_refused && is_intention) || !self.applied.insert(entry.sequence) {
                continue;
            }
            match self.replayer.add(entry) {
                Ok(step) => {
                    texts.push(text);
                    steps.extend(step.map(|step| self.operation.sanitizer.finished_step(step)));
                }
                Err(error) => {
                    answer = Err(Refusal::invalid(format!("the service cannot take an entry, since {error}")))
                }
            }
        }
        answer
    }

    /// Refuses snippets, a removal that is not confirmed, and a write that would make the state too large.
    fn check_intentions(&self, entries: &[(&str, JournalEntry)]) -> Answer<()> {
        let mut growing = Vec::new();
        for (_, entry) in entries {
            if entry.has_snippets() {
                return Err(Refusal::forbidden("a state may not have snippets"));
            }
            if let Some(step) = entry.begins() {
                self.check_removal(step)?;
                if step.op() != "delete" {
                    growing.push((&step.resource, expected_size(step)));
                }
            }
            growing.extend(entry.registers_outputs().map(|resource| (resource, resource.size())));
        }
        self.check_size(&growing)
    }

    /// The engine's preview has shown no removal that is not confirmed. An unknown value can still lead to one.
    fn check_removal(&self, step: &PendingStep) -> Answer<()> {
        let urn = step.resource.urn();
        let op = match step.op() {
            "delete" if step.resource.is_managed() => "delete",
            "create" if self.replaceable.contains(&urn) => "replace",
            _ => return Ok(()),
        };
        if self.operation.spec.may_remove(&urn) {
            return Ok(());
        }
        self.operation.record_unconfirmed([urn.clone()]);
        let type_token = step.resource.type_token();
        let step = EngineStep::bare(op, urn, type_token, StepStatus::Planned);
        self.operation.emit_blocking(OperationEvent::Step(step));
        Err(Refusal::forbidden(format!("nobody has confirmed this {op}")))
    }

    /// `growing` has each resource that is about to be written, with the size that it is expected to have.
    fn check_size(&self, growing: &[(&Resource, u64)]) -> Answer<()> {
        // This sum is an upper bound on the state's size, and is far cheaper than the exact size.
        if growing.is_empty() || self.base_bytes + 2 * self.journal_bytes <= MAX_STATE_BYTES {
            return Ok(());
        }
        let urns = HashSet::<_>::from_iter(growing.iter().map(|(resource, _)| resource.urn()));
        let mut now: u64 = self.replayer.in_flight().filter(|step| step.op() == "create").map(expected_size).sum();
        let mut replaced = 0;
        for resource in self.replayer.resources() {
            now += resource.size();
            if urns.contains(&resource.urn()) {
                replaced += resource.size();
            }
        }
        let then = now - replaced + growing.iter().map(|(_, size)| size).sum::<u64>();
        if then <= now.max(MAX_STATE_BYTES) {
            return Ok(());
        }
        Err(self.over_limit(format!(
            "its state would pass {}; keep large values in files or assets, or divide the stack",
            Limit::Memory.show(MAX_STATE_BYTES)
        )))
    }

    fn over_limit(&self, message: String) -> Refusal {
        self.operation.stop.over_limit(message.clone());
        Refusal::forbidden(message)
    }
}

/// A provider's outputs usually repeat the inputs, and a step that has not ended has no outputs yet.
fn expected_size(step: &PendingStep) -> u64 {
    2 * step.resource.size()
}
