//! A check's result as text, for a terminal.

use wardian_report::{Severity, one_line, printable};

use crate::Checked;
use crate::plan::{Change, PlannedResource};

/// A deeper resource is indented no further.
const MAX_INDENT: usize = 32;

/// How many changed inputs a line names.
const MAX_KEYS: usize = 8;

impl Checked {
    pub fn to_text(&self) -> String {
        let mut blocks = Vec::from_iter(self.caveat().map(str::to_owned));
        blocks.push(self.tree());
        for (title, lines) in [("Log", self.log_lines()), ("Needs", self.need_lines())] {
            if !lines.is_empty() {
                blocks.push(format!("{title}:\n    {}", lines.join("\n    ")));
            }
        }
        blocks.extend(self.report_texts().map(str::to_owned));
        let notes = self.note_lines().join("\n");
        if !notes.is_empty() {
            blocks.push(notes);
        }
        blocks.push(self.summary());
        blocks.join("\n\n") + "\n"
    }

    /// The errors and warnings alone.
    pub fn reports_text(&self) -> String {
        self.report_texts().map(|text| format!("{text}\n")).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn tree(&self) -> String {
        let mut lines = vec![format!("Stack `{}` of `{}`:", self.quoted(&self.stack), self.quoted(&self.project))];
        lines.extend(self.plan.resources.iter().map(|planned| self.tree_line(planned)));
        if !self.plan.exports.is_empty() {
            let names = Vec::from_iter(self.plan.exports.keys().map(|name| self.quoted(name)));
            lines.push(format!("Exports: {}", names.join(", ")));
        }
        lines.join("\n")
    }

    fn tree_line(&self, PlannedResource { resource, depth, change, changed, former_urn }: &PlannedResource) -> String {
        let (sign, words) = if self.compared { change.sign_and_description() } else { (' ', "") };
        let mut remarks = Vec::new();
        if self.compared && !matches!(change, Change::Same | Change::Create) {
            let mut keys = Vec::from_iter(changed.iter().take(MAX_KEYS).map(|key| self.quoted(key)));
            if changed.len() > MAX_KEYS {
                keys.push("…".to_owned());
            }
            remarks.push(if keys.is_empty() { words.to_owned() } else { format!("{words}: {}", keys.join(", ")) });
        }
        if let Some(urn) = former_urn {
            let name = wardian_engine_mock::name_of(urn);
            remarks.push(if name == resource.name { "moved".into() } else { format!("was {}", self.quoted(name)) });
        }
        if resource.retain_on_delete && *change == Change::Delete {
            remarks.push("retained".to_owned());
        }
        let remarks = if remarks.is_empty() { String::new() } else { format!("  [{}]", remarks.join("; ")) };
        let indent = "  ".repeat((*depth).min(MAX_INDENT));
        format!("{sign}   {indent}{} ({}){remarks}", self.quoted(&resource.name), self.quoted(&resource.kind))
    }

    /// Each line gets a prefix, so that no line can pass for the check's own output.
    pub(super) fn log_lines(&self) -> Vec<String> {
        let lines = self.log.iter().flat_map(|message| message.lines());
        lines.map(|line| format!("| {}", printable(line))).collect()
    }

    pub(super) fn need_lines(&self) -> Vec<String> {
        let by_grant = self.needs.chunk_by(|a, b| a.grant == b.grant);
        by_grant
            .map(|needs| {
                let entries =
                    needs.iter().map(|need| self.quoted(&need.entry) + if need.allowed { "" } else { " (denied)" });
                format!("{}: {}", needs[0].grant, entries.collect::<Vec<_>>().join(", "))
            })
            .collect()
    }

    pub(super) fn report_texts(&self) -> impl Iterator<Item = &str> {
        let findings = self.findings.iter().filter(|finding| finding.report.severity != Severity::Note);
        findings.map(|finding| finding.text.as_str())
    }

    pub(super) fn note_lines(&self) -> Vec<String> {
        self.notes.iter().map(|note| format!("note: {}", one_line(note))).collect()
    }
}
