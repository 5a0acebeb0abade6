//! A check's result for terminals, tools and pull requests.
//!
//! A stranger may have written the program. So each name, value and line of its log is masked, and then escaped for
//! the place where it is shown.

mod diagram;
mod json;
mod markdown;
mod tenant;
mod text;

use wardian_report::{Severity, clip, one_line};

use crate::Checked;
use crate::plan::Change;

/// Text output clips a longer name or type. The JSON has it in full.
const MAX_NAME_CHARS: usize = 200;

impl Change {
    /// The change's sign in a tree, and its description after a count.
    fn sign_and_description(self) -> (char, &'static str) {
        match self {
            Change::Create => ('+', "to create"),
            Change::Import => ('=', "to import"),
            Change::Update => ('~', "to update"),
            Change::Replace => ('!', "to replace"),
            Change::Delete => ('-', "to delete"),
            Change::MaybeUpdate => ('?', "perhaps to update"),
            Change::MaybeDelete => ('?', "perhaps to delete"),
            Change::Unchecked => (' ', "left to a remote component"),
            Change::Read => ('>', "to read"),
            Change::Same => (' ', "unchanged"),
        }
    }
}

impl Checked {
    /// Text from outside, fit for one line of a terminal.
    fn quoted(&self, text: &str) -> String {
        one_line(&clip(&self.secrets.mask(text), MAX_NAME_CHARS))
    }

    /// One sentence that has none of the program's text in it.
    fn summary(&self) -> String {
        let counted = |count: usize, noun: &str| match count {
            0 => None,
            1 => Some(format!("1 {noun}")),
            _ => Some(format!("{count} {noun}s")),
        };
        let mut parts = Vec::new();
        parts.extend(counted(self.count(Severity::Error), "error"));
        parts.extend(counted(self.count(Severity::Warning), "warning"));
        if self.compared && !self.plan.resources.is_empty() {
            for (change, count) in self.plan.counts() {
                let (_, description) = change.sign_and_description();
                parts.push(format!("{count} {description}"));
            }
        } else {
            parts.push(counted(self.plan.resources.len(), "resource").unwrap_or("no resources".into()));
        }
        let result = match (self.passed(), self.is_partial()) {
            (false, _) => "Failed",
            (true, true) => "Partial",
            (true, false) => "Passed",
        };
        format!("{result}: {}.", parts.join(", "))
    }

    /// What a reader must know before all else. It has none of the program's text in it.
    fn caveat(&self) -> Option<&'static str> {
        let caveat = "This check saw only part of the program: the rest waits for a value that is unknown here.";
        if self.is_partial() { Some(caveat) } else { None }
    }
}
