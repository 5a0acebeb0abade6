//! `wardian check` and unit tests, as a user runs them.

mod against;
mod answers;
mod config;
mod findings;
mod formats;
mod grants;
mod unit_tests;

use std::fs;

use serde_json::Value as Json;
use wardian_harness::{Cli, Finished, Running, Tools, program};

const PROGRAM: &str = "tests/programs/checked";

/// A project named `checked` that runs the built program.
fn project() -> Cli {
    let mut cli = Cli::for_component("checked", &program(PROGRAM));
    cli.config("replicas", 2);
    cli
}

/// Runs `wardian check` in the project, with nothing on its path: no Pulumi, no provider and no cargo.
fn check(cli: &Cli, arguments: &[&str]) -> Finished {
    Running::start(cli.command(Tools::wardian()).env("PATH", "").arg("check").args(arguments)).finish()
}

#[track_caller]
fn json(finished: &Finished) -> Json {
    let document: Json = serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished}"));
    assert_eq!(finished.status.code(), Some(if document["passed"] == true { 0 } else { 1 }), "{finished}");
    document
}

/// Each report that is not a note, as `error[code]`.
fn findings(document: &Json) -> Vec<String> {
    let reports = document["reports"].as_array().unwrap().iter().filter(|report| report["severity"] != "note");
    reports.map(|it| format!("{}[{}]", it["severity"].as_str().unwrap(), it["code"].as_str().unwrap())).collect()
}

#[track_caller]
fn assert_says(finished: &Finished, status: i32, words: &str) {
    assert!(
        finished.status.code() == Some(status) && finished.text().contains(words),
        "expected {words:?}, but {finished}"
    );
}

fn write(cli: &Cli, name: &str, contents: impl AsRef<[u8]>) {
    let path = cli.folder().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// A text as Windows PowerShell redirects it.
fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}
