//! Every rendering, with its expected text inline.

mod graph;
mod text;

use wardian_report::Site;

fn site(file: &str, line: u32, column: u32) -> Site {
    Site { file: file.into(), line, column }
}

/// Compares with text that starts on the line after its opening quote.
#[track_caller]
fn check(actual: &str, expected: &str) {
    assert!(actual.trim_end() == expected.trim_start_matches('\n').trim_end(), "the text was:\n{actual}");
}
