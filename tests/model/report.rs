//! A run's reports, as its JSON file has them, held to what the engine displayed.

use std::fs;

use serde::Deserialize;
use serde_json::Value as Json;
use wardian_harness::{Outcome, Stack, Tools, name_of};

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Report {
    pub severity: String,
    pub code: String,
    pub title: String,
    pub urn: Option<String>,
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Label {
    pub file: String,
    pub line: usize,
    pub text: String,
}

/// One of the files in `report-dir`.
#[track_caller]
pub fn file(stack: &Stack, extension: &str) -> String {
    let name = stack.full_name().rsplit('/').next().unwrap().to_owned();
    fs::read_to_string(stack.folder().join(format!("reports/{name}.{extension}"))).expect("the run wrote its reports")
}

/// The last run's reports of every severity.
#[track_caller]
pub fn all(stack: &Stack) -> Vec<Report> {
    let mut document: Json = serde_json::from_str(&file(stack, "json")).unwrap();
    serde_json::from_value(document["reports"].take()).unwrap()
}

#[track_caller]
pub fn codes(stack: &Stack) -> Vec<String> {
    all(stack).into_iter().map(|report| report.code).collect()
}

/// The last run's only error or warning. It must have this code, and have been displayed once, under its resource.
#[track_caller]
pub fn sole(stack: &Stack, outcome: &Outcome, code: &str) -> Report {
    let mut reports = all(stack);
    reports.retain(|report| report.severity != "note");
    let codes: Vec<_> = reports.iter().map(|report| report.code.as_str()).collect();
    assert_eq!(codes, [code], "{reports:#?}\n{outcome}");
    let report = reports.remove(0);
    let headline = format!("{}: [{code}]", report.severity);
    assert_eq!(outcome.text.matches(&headline).count(), 1, "{report:#?}\n{outcome}");
    if let Some(urn) = &report.urn {
        assert!(outcome.text_by_urn.get(urn).is_some_and(|text| text.contains(&headline)), "{report:#?}\n{outcome}");
    }
    assert_eq!(outcome.succeeded, report.severity == "warning", "{outcome}");
    assert_ne!(report.help, "");
    report
}

/// Runs an update that must fail with one report, before the delete phase.
#[track_caller]
pub fn failure(stack: &mut Stack, code: &str) -> Report {
    let outcome = stack.up();
    assert!(!outcome.changes().iter().any(|change| change.starts_with("delete")), "{outcome}");
    let report = sole(stack, outcome.assert_failed(), code);
    report.says("the delete phase did not run");
    report
}

impl Report {
    /// It is shown under the resource of this name.
    #[track_caller]
    pub fn on(&self, name: &str) -> &Self {
        assert_eq!(self.urn.as_deref().map(name_of), Some(name), "{self:#?}");
        self
    }

    /// Its primary label is on a line of the program that holds this code.
    #[track_caller]
    pub fn at(&self, code: &str) -> &Self {
        assert!(self.labels.first().is_some_and(|label| label.source().contains(code)), "not at {code:?}: {self:#?}");
        self
    }

    /// One of its labels is on a line that holds this code, and has these words.
    #[track_caller]
    pub fn marks(&self, code: &str, words: &str) -> &Self {
        let found = self.labels.iter().any(|label| label.source().contains(code) && label.text.contains(words));
        assert!(found, "{code:?} is not marked with {words:?}: {self:#?}");
        self
    }

    /// Its title, a note or its help has these words.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        let mut texts = [&self.title, &self.help].into_iter().chain(&self.notes);
        assert!(texts.any(|text| text.contains(words)), "it does not say {words:?}: {self:#?}");
        self
    }
}

impl Label {
    /// The line that it points at, if that is in one of the checkout's programs.
    fn source(&self) -> String {
        let read = |workspace| fs::read_to_string(Tools::checkout().join(workspace).join(&self.file)).ok();
        let text = ["tests/programs", "tests/programs/model", "examples", "examples/leaks"]
            .into_iter()
            .find_map(read)
            .unwrap_or_default();
        text.lines().nth(self.line.wrapping_sub(1)).unwrap_or_default().to_owned()
    }
}
