//! The suite for a language with an SDK of Pulumi's. The sandbox must pass every test that the real interpreter passes.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};

use crate::host::Host;
use crate::language::Language;
use crate::selection::Selection;
use crate::suite::Suite;

/// The prefixes of the tests of programs. The other tests need providers and policy packs written in the language.
const LEVELS: [&str; 3] = ["l1-", "l2-", "l3-"];

/// The least share of a representative selection that must pass natively. A broken stand-in would excuse every failure.
const LEAST_NATIVE_PERCENTAGE: usize = 80;

/// Says whether the sandbox passed every test that passed natively.
pub async fn check(language: &'static Language, selection: &Selection, jobs: usize) -> Result<bool> {
    let interpreter = language.interpreter;
    let native = Suite::start(Host::Native(language)).await?;
    let sandbox = Suite::start(Host::Sandbox(language)).await?;
    let mut tests = sandbox.tests().await?;
    tests.retain(|test| LEVELS.iter().any(|level| test.starts_with(level)));
    let tests = selection.apply(tests, &sandbox)?;

    let passed_natively = native_passes(language, &native, &tests, jobs).await?;
    ensure!(
        !selection.is_representative() || passed_natively.len() * 100 >= tests.len() * LEAST_NATIVE_PERCENTAGE,
        "{interpreter} passed only {} of {} tests, so the stand-in for its language host is broken",
        passed_natively.len(),
        tests.len(),
    );
    println!("In the sandbox:");
    let passed = sandbox.run_all(&tests, jobs).await?;

    for test in &tests {
        let native_failure = native.failure_file(test);
        match (passed.contains(test), passed_natively.contains(test)) {
            (true, true) => {}
            (true, false) => println!("{test} failed only under {interpreter}: see {}", native_failure.display()),
            (false, false) => println!("{test} failed under {interpreter} too: see {}", native_failure.display()),
            (false, true) => {
                println!("{test} failed only in the sandbox: see {}", sandbox.failure_file(test).display())
            }
        }
    }
    println!("{interpreter}: {} passed, {} failed", passed_natively.len(), tests.len() - passed_natively.len());
    println!("Sandbox: {} passed, {} failed", passed.len(), tests.len() - passed.len());
    Ok(passed.is_superset(&passed_natively))
}

/// Returns the tests that pass natively, and runs only those that have not passed with the same pins before.
///
/// A failure is never cached, since it excuses the sandbox and may have been an accident.
async fn native_passes(
    language: &'static Language,
    native: &Suite,
    tests: &[String],
    jobs: usize,
) -> Result<BTreeSet<String>> {
    let cache = Host::Native(language).folder().join("passed").join(language.pins()?);
    fs::create_dir_all(&cache)?;
    let (cached, uncached): (Vec<_>, Vec<_>) = tests.iter().cloned().partition(|test| cache.join(test).exists());
    println!("Under {}, where {} of these tests have passed with the same pins:", language.interpreter, cached.len());

    let mut passed = native.run_all(&uncached, jobs).await?;
    for test in &passed {
        fs::write(cache.join(test), "")?;
    }
    passed.extend(cached);
    Ok(passed)
}
