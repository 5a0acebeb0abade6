//! One finding about a run.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Code;

/// A place in a program's source. Lines and columns count from 1, and 0 means that it is not known.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Site {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        for part in [self.line, self.column].into_iter().take_while(|part| *part > 0) {
            write!(f, ":{part}")?;
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// Shown only on request: with `--debug`, and in the JSON.
    Note,
}

/// A remark on one place in the source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    #[serde(flatten)]
    pub site: Site,
    pub text: String,
}

/// One cause, with what it held up and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub severity: Severity,
    pub code: Code,
    /// May span lines, when it quotes an error.
    pub title: String,
    /// The resource under which the CLI shows the report.
    pub urn: Option<String>,
    /// The first is the primary one.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: String,
}

impl Report {
    pub fn error(code: Code, title: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            title: title.into(),
            urn: None,
            labels: Vec::new(),
            notes: Vec::new(),
            help: help.into(),
        }
    }

    /// Adds a label, unless its place is not known or is labelled already.
    pub fn label(mut self, site: &Site, text: impl Into<String>) -> Self {
        if !site.file.is_empty() && self.labels.iter().all(|label| label.site != *site) {
            self.labels.push(Label { site: site.clone(), text: text.into() });
        }
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }
}
