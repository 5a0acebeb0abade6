//! Makes text fit to be kept and shown: without its secrets, and of a bounded size.

use wardian_run::Masker;

use crate::{Denial, Progress, Step};

const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_NAME_BYTES: usize = 2 << 10;
const MAX_CHANGED_INPUTS: usize = 32;

/// A run masks the secrets that it knows. This one is for what the engine and providers say, and for credentials.
pub struct Mask(Masker);

impl Mask {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a String>) -> Self {
        Self(Masker::new(secrets))
    }

    pub(crate) fn text(&self, text: &str) -> String {
        self.within(text, MAX_TEXT_BYTES)
    }

    pub fn step(&self, step: Step) -> Step {
        let changed = step.changed.iter().take(MAX_CHANGED_INPUTS).map(|input| self.name(input)).collect();
        Step {
            op: self.name(&step.op),
            urn: self.name(&step.urn),
            type_token: self.name(&step.type_token),
            changed,
            ..step
        }
    }

    pub(crate) fn denial(&self, denial: Denial) -> Denial {
        Denial { what: self.name(&denial.what), entry: self.name(&denial.entry), ..denial }
    }

    pub(crate) fn progress(&self, progress: Progress) -> Progress {
        match progress {
            Progress::Step(step) => Progress::Step(self.step(step)),
            Progress::Log { severity, message, urn } => {
                Progress::Log { severity, message: self.text(&message), urn: self.name(&urn) }
            }
            Progress::Settled { message, urn } => {
                Progress::Settled { message: self.name(&message), urn: self.name(&urn) }
            }
            Progress::Denial(denial) => Progress::Denial(self.denial(denial)),
        }
    }

    fn name(&self, text: &str) -> String {
        self.within(text, MAX_NAME_BYTES)
    }

    fn within(&self, text: &str, most_bytes: usize) -> String {
        // No database takes a text with a zero in it.
        let mut text = self.0.mask(text).replace('\0', "\u{fffd}");
        if text.len() > most_bytes {
            text.truncate(text.floor_char_boundary(most_bytes));
            text.push_str(" [cut]");
        }
        text
    }
}
