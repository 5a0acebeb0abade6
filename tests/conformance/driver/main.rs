//! Runs Pulumi's conformance suite against the language plugin. `make conformance` builds and starts this.

mod runner;
mod suite;

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZero;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use futures::{StreamExt, TryStreamExt, stream};
use regex_lite::Regex;
use wardian_harness::Tools;

use crate::runner::Verdict;
use crate::suite::{STUBBED_TEST, Suite};

/// How long a test may take before it counts as a hang. The first also builds the SDK.
const DEADLINE: Duration = Duration::from_secs(600);

/// How much of a failure is printed. An assertion may quote a value of 100 MiB.
const SHOWN_CHARACTERS: usize = 1500;

/// How many slices the suite has.
const SLICES: usize = 8;

#[derive(Parser)]
struct Arguments {
    /// Runs only the tests whose names match this regular expression.
    #[arg(long, default_value = "")]
    filter: Regex,
    /// Runs only the tests that failed when they last ran.
    #[arg(long)]
    failed: bool,
    /// Runs only every eighth test, from the one that this number chooses. Any eight numbers in a row cover them all.
    #[arg(long)]
    slice: Option<usize>,
    /// How many tests run at once. The default is one for each core, which is also the most that the runner allows.
    #[arg(long)]
    jobs: Option<NonZero<usize>>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode> {
    let Arguments { filter, failed, slice, jobs } = Arguments::parse();
    let folder = Tools::cache().join("conformance");
    let failures = folder.join("failures");
    let suite = Suite::start(&folder).await?;
    fs::create_dir_all(&failures)?;

    let mut tests = suite.runner.tests().await?;
    let expected = expected_failures(&tests)?;
    tests.sort();
    if let Some(slice) = slice {
        // The names start with their level, so a slice has its share of each.
        tests = tests.into_iter().skip(slice % SLICES).step_by(SLICES).collect();
    }
    tests.retain(|test| filter.is_match(test) && (!failed || failures.join(test).exists()));
    ensure!(!tests.is_empty(), "no test matches `{filter}`{}", if failed { " and failed last time" } else { "" });

    let jobs = jobs.map_or_else(std::thread::available_parallelism, Ok)?.get();
    let runs = stream::iter(&tests).map(|test| run(&suite, test, &failures)).buffer_unordered(jobs);
    let results: BTreeSet<_> = runs.try_collect().await?;

    println!();
    let mut is_as_expected = true;
    for (test, passed) in &results {
        match (passed, expected.contains(*test)) {
            (true, false) => continue,
            (true, true) => println!("{test} passes now: remove it from expected-failures.txt"),
            (false, true) => println!("{test} failed, as expected-failures.txt says"),
            (false, false) => println!("{test} failed: see {}", failures.join(test).display()),
        }
        is_as_expected &= *passed != expected.contains(*test);
    }
    if tests.iter().any(|test| test == STUBBED_TEST) {
        println!("The two URLs of {STUBBED_TEST} were served from that test's own data, by a stub on loopback.");
    }
    let passed = results.iter().filter(|(_, passed)| *passed).count();
    println!("{passed} passed, {} failed", results.len() - passed);
    Ok(if is_as_expected { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Says whether the test passed. If not, all that is known of it is in a file of its name in `failures`.
async fn run<'a>(suite: &Suite, test: &'a str, failures: &Path) -> Result<(&'a str, bool)> {
    let (start, logged) = (Instant::now(), suite.log_length()?);
    let failure = |message| Verdict { messages: vec![message], ..Verdict::default() };
    let Verdict { success, messages, stdout, stderr } =
        match tokio::time::timeout(DEADLINE, suite.runner.run(test)).await {
            Ok(verdict) => verdict.unwrap_or_else(|error| failure(format!("{error:#}"))),
            Err(_) => failure(format!("it did not end in {} s", DEADLINE.as_secs())),
        };
    println!("{} {test} ({:.1} s)", if success { "ok    " } else { "FAILED" }, start.elapsed().as_secs_f64());

    let record = failures.join(test);
    if !success {
        let (messages, log) = (messages.join("\n"), suite.log_since(logged)?);
        let shown: String = messages.chars().take(SHOWN_CHARACTERS).collect();
        shown.lines().for_each(|line| println!("       {line}"));
        let log = format!("The log meanwhile, which other tests share:\n{log}");
        fs::write(record, [messages, stdout, stderr, log].join("\n\n"))?;
    } else if record.exists() {
        fs::remove_file(record)?;
    }
    Ok((test, success))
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
