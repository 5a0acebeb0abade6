//! For a terminal.

use wardian_report::{Severity, one_line, printable};

use crate::Checked;
use crate::plan::{Change, Planned};

/// A deeper resource is indented no further.
const MAX_INDENT: usize = 32;

/// How many changed inputs a line names.
const MAX_KEYS: usize = 8;

impl Checked {
    pub fn to_text(&self) -> String {
        let mut blocks = vec![self.tree()];
        blocks.extend([("Log", self.log_lines()), ("Needs", self.need_lines())].into_iter().filter_map(
            |(title, lines)| (!lines.is_empty()).then(|| format!("{title}:\n    {}", lines.join("\n    "))),
        ));
        blocks.extend(self.report_texts().map(str::to_owned));
        blocks.extend(Some(self.note_lines().join("\n")).filter(|notes| !notes.is_empty()));
        blocks.push(self.verdict());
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

    fn tree_line(&self, Planned { resource, depth, change, changed, former_urn }: &Planned) -> String {
        let (sign, words) = if self.compared { change.shown() } else { (' ', "") };
        let mut remarks = Vec::new();
        if self.compared && !matches!(change, Change::Same | Change::Create) {
            let mut keys = Vec::from_iter(changed.iter().take(MAX_KEYS).map(|key| self.quoted(key)));
            keys.extend((changed.len() > MAX_KEYS).then(|| "…".to_owned()));
            remarks.push(if keys.is_empty() { words.to_owned() } else { format!("{words}: {}", keys.join(", ")) });
        }
        if let Some(urn) = former_urn {
            let name = wardian_engine_mock::name_of(urn);
            remarks.push(if name == resource.name { "moved".into() } else { format!("was {}", self.quoted(name)) });
        }
        remarks.extend((resource.retain_on_delete && *change == Change::Delete).then(|| "retained".to_owned()));
        let remarks = if remarks.is_empty() { String::new() } else { format!("  [{}]", remarks.join("; ")) };
        let indent = "  ".repeat((*depth).min(MAX_INDENT));
        format!("{sign}   {indent}{} ({}){remarks}", self.quoted(&resource.name), self.quoted(&resource.kind))
    }

    /// Each line is set off, so that none can pass for the check's own.
    pub(super) fn log_lines(&self) -> Vec<String> {
        let lines = self.log.iter().flat_map(|message| message.lines());
        lines.map(|line| format!("| {}", printable(line))).collect()
    }

    pub(super) fn need_lines(&self) -> Vec<String> {
        let by_grant = self.needs.chunk_by(|a, b| a.grant == b.grant);
        by_grant
            .map(|needs| {
                let entries = needs.iter().map(|it| self.quoted(&it.entry) + if it.allowed { "" } else { " (denied)" });
                format!("{}: {}", needs[0].grant, entries.collect::<Vec<_>>().join(", "))
            })
            .collect()
    }

    pub(super) fn report_texts(&self) -> impl Iterator<Item = &str> {
        self.findings.iter().filter(|it| it.report.severity != Severity::Note).map(|it| it.text.as_str())
    }

    pub(super) fn note_lines(&self) -> Vec<String> {
        self.notes.iter().map(|note| format!("note: {}", one_line(note))).collect()
    }
}
