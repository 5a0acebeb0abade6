//! Makes text fit to be stored and shown: masks its secrets, and clips it to a bounded size.

use wardian_run::Masker;

use crate::{DenialRecord, EngineStep, OperationEvent};

const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_NAME_BYTES: usize = 2 << 10;
const MAX_CHANGED_INPUTS: usize = 32;

/// A run masks the secrets that it knows. The sanitizer is for what the engine and providers say, and for credentials.
pub struct Sanitizer(Masker);

impl Sanitizer {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a String>) -> Self {
        Self(Masker::new(secrets))
    }

    pub(crate) fn text(&self, text: &str) -> String {
        self.mask_and_clip(text, MAX_TEXT_BYTES)
    }

    pub fn step(&self, step: EngineStep) -> EngineStep {
        let changed = step.changed.iter().take(MAX_CHANGED_INPUTS).map(|input| self.name(input)).collect();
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

    pub(crate) fn event(&self, event: OperationEvent) -> OperationEvent {
        match event {
            OperationEvent::Step(step) => OperationEvent::Step(self.step(step)),
            OperationEvent::Log { severity, message, urn } => {
                OperationEvent::Log { severity, message: self.text(&message), urn: self.name(&urn) }
            }
            OperationEvent::Settled { message, urn } => {
                OperationEvent::Settled { message: self.name(&message), urn: self.name(&urn) }
            }
            OperationEvent::Denial(denial) => OperationEvent::Denial(self.denial(denial)),
        }
    }

    fn name(&self, text: &str) -> String {
        self.mask_and_clip(text, MAX_NAME_BYTES)
    }

    fn mask_and_clip(&self, text: &str, max_bytes: usize) -> String {
        // Not every database can store a text with a NUL in it.
        let mut text = self.0.mask(text).replace('\0', "\u{fffd}");
        if text.len() > max_bytes {
            text.truncate(text.floor_char_boundary(max_bytes));
            text.push_str(" [cut]");
        }
        text
    }
}
