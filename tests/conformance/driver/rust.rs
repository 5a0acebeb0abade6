//! The suite for Rust, in which every test must pass unless `expected-failures.txt` lists it.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};
use wardian_harness::Tools;

use crate::host::Host;
use crate::selection::Selection;
use crate::suite::Suite;

/// Says whether every result was the expected one.
pub async fn check(selection: &Selection, jobs: usize) -> Result<bool> {
    let suite = Suite::start(Host::Rust).await?;
    let tests = suite.tests().await?;
    let expected = expected_failures(&tests)?;
    let tests = selection.apply(tests, &suite)?;
    let passed = suite.run_all(&tests, jobs).await?;

    let mut is_as_expected = true;
    for test in &tests {
        match (passed.contains(test), expected.contains(test)) {
            (true, false) => continue,
            (true, true) => println!("{test} passes now: remove it from expected-failures.txt"),
            (false, true) => println!("{test} failed, as expected-failures.txt says"),
            (false, false) => println!("{test} failed: see {}", suite.failure_file(test).display()),
        }
        is_as_expected &= passed.contains(test) != expected.contains(test);
    }
    println!("{} passed, {} failed", passed.len(), tests.len() - passed.len());
    Ok(is_as_expected)
}

fn expected_failures(tests: &[String]) -> Result<BTreeSet<String>> {
    let list = fs::read_to_string(Tools::checkout().join("tests/conformance/expected-failures.txt"))?;
    let names = list.lines().filter_map(|line| line.split('#').next()).map(str::trim).filter(|name| !name.is_empty());
    let names: BTreeSet<_> = names.map(String::from).collect();
    for name in &names {
        ensure!(tests.contains(name), "expected-failures.txt names `{name}`, which is not a test");
    }
    Ok(names)
}
