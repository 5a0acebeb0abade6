//! Makes text fit to be stored and shown: masks its secrets, and clips it to a bounded size.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use wardian_checkpoint::FinishedStep;
use wardian_run::Masker;

use crate::{DenialRecord, EngineStep, OperationEvent};

const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_NAME_BYTES: usize = 2 << 10;
const MAX_CHANGED_INPUTS: usize = 32;

/// How many rounds of an operation's identity tokens are masked. The tokens of earlier rounds have expired.
const TOKEN_ROUNDS: usize = 4;

/// A run masks the secrets that it knows. The sanitizer is for what the engine and providers say, and for credentials.
pub struct Sanitizer {
    secrets: Masker,
    tokens: Mutex<VecDeque<Masker>>,
}

impl Sanitizer {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a String>) -> Self {
        Self { secrets: Masker::new(secrets), tokens: Mutex::default() }
    }

    /// Adds a round of identity tokens.
    pub(crate) fn add_tokens<'a>(&self, tokens: impl IntoIterator<Item = &'a String>) {
        let mut rounds = self.tokens.lock().unwrap_or_else(PoisonError::into_inner);
        rounds.push_front(Masker::new(tokens));
        rounds.truncate(TOKEN_ROUNDS);
    }

    pub fn text(&self, text: &str) -> String {
        clip(self.mask(text), MAX_TEXT_BYTES)
    }

    /// A step's diff was masked as it was made, before any of it was escaped or cut.
    pub fn step(&self, step: EngineStep) -> EngineStep {
        let mut changed = Vec::from_iter(step.changed.iter().take(MAX_CHANGED_INPUTS).map(|input| self.name(input)));
        if step.changed.len() > MAX_CHANGED_INPUTS {
            changed.push(format!("[{} more]", step.changed.len() - MAX_CHANGED_INPUTS));
        }
        EngineStep {
            op: self.name(&step.op),
            urn: self.name(&step.urn),
            type_token: self.name(&step.type_token),
            changed,
            ..step
        }
    }

    pub(crate) fn denial(&self, denial: DenialRecord) -> DenialRecord {
        DenialRecord { what: self.name(&denial.what), entry: self.name(&denial.entry), ..denial }
    }

    pub fn finished_step(&self, step: FinishedStep) -> FinishedStep {
        FinishedStep { op: self.name(&step.op), urn: self.name(&step.urn), ..step }
    }

    /// A long log becomes several events, so that none of it is lost.
    pub(crate) fn event(&self, event: OperationEvent) -> Vec<OperationEvent> {
        let event = match event {
            OperationEvent::Step(step) => OperationEvent::Step(self.step(step)),
            OperationEvent::Log { severity, message, urn } => {
                let urn = self.name(&urn);
                let log = |piece: &str| OperationEvent::Log { severity, message: piece.into(), urn: urn.clone() };
                return pieces(&self.mask(&message)).into_iter().map(log).collect();
            }
            OperationEvent::Settled { message, urn } => {
                OperationEvent::Settled { message: self.name(&message), urn: self.name(&urn) }
            }
            OperationEvent::Denial(denial) => OperationEvent::Denial(self.denial(denial)),
        };
        vec![event]
    }

    fn name(&self, text: &str) -> String {
        clip(self.mask(text), MAX_NAME_BYTES)
    }

    pub(crate) fn mask(&self, text: &str) -> String {
        let mut masked = self.secrets.mask(text);
        for tokens in &*self.tokens.lock().unwrap_or_else(PoisonError::into_inner) {
            masked = tokens.mask(&masked);
        }
        // Not every database can store a text with a NUL in it.
        masked.replace('\0', "\u{fffd}")
    }
}

/// Truncates a text that is too long, and marks it. Mask it first, since masking would not find half a secret.
pub(crate) fn clip(mut text: String, max_bytes: usize) -> String {
    if text.len() > max_bytes {
        text.truncate(text.floor_char_boundary(max_bytes));
        text.push_str(" [cut]");
    }
    text
}

/// Divides a text at the ends of lines, and within a line only if that is too long itself.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while text.len() > MAX_TEXT_BYTES {
        let longest = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
        let (piece, next) = longest.rfind('\n').map_or((longest, longest.len()), |end| (&text[..end], end + 1));
        pieces.push(piece);
        text = &text[next..];
    }
    pieces.push(text);
    pieces
}
