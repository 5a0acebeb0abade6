//! Every rendering, with its expected text inline.

mod graph;
mod text;

use wardian_report::{Code, Site};

fn site(file: &str, line: u32, column: u32) -> Site {
    Site { file: file.into(), line, column }
}

/// Compares with text that starts on the line after its opening quote.
#[track_caller]
fn check(actual: &str, expected: &str) {
    assert!(actual.trim_end() == expected.trim_start_matches('\n').trim_end(), "the text was:\n{actual}");
}

#[test]
fn the_manual_has_an_entry_for_every_code() {
    let manual = include_str!("../../../../docs/reports.md");
    let entries = manual.lines().skip_while(|line| *line != "## Codes").take_while(|line| *line != "## As data");
    let entries: Vec<_> = entries.filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    assert_eq!(entries, Code::ALL.iter().map(|code| code.name()).collect::<Vec<_>>());
}
