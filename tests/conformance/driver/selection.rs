//! Which tests a run includes.

use anyhow::{Result, ensure};
use clap::Args;
use regex_lite::Regex;

use crate::suite::Suite;

/// How many slices the suite has.
const SLICES: usize = 8;

#[derive(Args)]
pub struct Selection {
    /// Runs only the tests whose names match this regular expression.
    #[arg(long, default_value = "")]
    filter: Regex,
    /// Runs only the tests that failed when they last ran.
    #[arg(long)]
    failed: bool,
    /// Runs only every eighth test, from the one that this number chooses. Any eight numbers in a row cover them all.
    #[arg(long)]
    slice: Option<usize>,
}

impl Selection {
    /// Keeps the selected tests of a sorted list. `suite` knows which tests failed last time.
    pub fn apply(&self, mut tests: Vec<String>, suite: &Suite) -> Result<Vec<String>> {
        let Self { filter, failed, slice } = self;
        if let Some(slice) = slice {
            // The names start with their level, so a slice has its share of each.
            tests = tests.into_iter().skip(slice % SLICES).step_by(SLICES).collect();
        }
        tests.retain(|test| filter.is_match(test) && (!failed || suite.failure_file(test).exists()));
        ensure!(!tests.is_empty(), "no test matches `{filter}`{}", if *failed { " and failed last time" } else { "" });
        Ok(tests)
    }

    /// Whether the selection is the whole suite or a slice of it.
    pub fn is_representative(&self) -> bool {
        self.filter.as_str().is_empty() && !self.failed
    }
}
