//! A running suite: the runner, a language host, and the stub that stands in for the web.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::{StreamExt, stream};
use wardian_harness::Tools;

use crate::host::Host;
use crate::runner::{Runner, Verdict};
use crate::servers::{Servers, command};

/// The one test that has the engine fetch URLs. They name its own data, as it is published on this host.
const STUBBED_TEST: &str = "l2-resource-asset-archive";
const STUBBED_HOST: &str = "raw.githubusercontent.com";

/// How long a test may take before it counts as a hang. The first also builds the SDK, or compiles the runtime.
const DEADLINE: Duration = Duration::from_secs(600);

/// How much of a failure is printed. An assertion may quote a value of 100 MiB.
const SHOWN_CHARACTERS: usize = 1500;

/// Dropping it ends its processes.
pub struct Suite {
    runner: Runner,
    failures: PathBuf,
    servers: Servers,
    _lock: File,
}

impl Suite {
    pub async fn start(host: Host) -> Result<Self> {
        let folder = host.folder();
        let failures = folder.join("failures");
        fs::create_dir_all(&failures)?;
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().with_context(|| format!("another run is using {}", folder.display()))?;
        let mut servers = Servers::new(folder.join("log"))?;

        let certificate = folder.join("stub.pem");
        let mut stub = command(&Tools::pinned("conformance-stub"));
        stub.arg(STUBBED_HOST).arg(folder.join("work/source").join(STUBBED_TEST)).arg(&certificate);
        let proxy = servers.start(stub).await?;

        let mut runner = command(&Tools::pinned("pulumi-test-language"));
        runner.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, format!("http://{proxy}"))));
        runner.env("SSL_CERT_FILE", certificate).env("PULUMI_HOME", folder.join("home"));
        // The snapshots hold upstream's programs and schemas, so they are written afresh and never committed.
        runner.env("PULUMI_ACCEPT", "1").env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true");
        let engine = servers.start(runner).await?;

        let preparation = host.start(&mut servers, &engine).await?;
        let runner = Runner::prepare(&engine, preparation).await?;
        Ok(Self { runner, failures, servers, _lock: lock })
    }

    /// The names of all tests, in order.
    pub async fn tests(&self) -> Result<Vec<String>> {
        let mut tests = self.runner.tests().await?;
        tests.sort();
        Ok(tests)
    }

    /// The file that has all that is known of a test's failure. It exists only if the test failed when it last ran.
    pub fn failure_file(&self, test: &str) -> PathBuf {
        self.failures.join(test)
    }

    /// Runs tests, `jobs` at a time, and returns those that passed.
    pub async fn run_all(&self, tests: &[String], jobs: usize) -> Result<BTreeSet<String>> {
        let runs = stream::iter(tests).map(|test| async move { (test, self.run(test).await) });
        let mut runs = runs.buffer_unordered(jobs);
        let mut passed = BTreeSet::new();
        while let Some((test, has_passed)) = runs.next().await {
            if has_passed? {
                passed.insert(test.clone());
            }
        }
        println!();
        if tests.iter().any(|test| test == STUBBED_TEST) {
            println!("The two URLs of {STUBBED_TEST} were served from that test's own data, by a stub on loopback.");
        }
        Ok(passed)
    }

    /// Says whether the test passed.
    async fn run(&self, test: &str) -> Result<bool> {
        let start = Instant::now();
        let logged = self.servers.log_length()?;
        let failure = |message| Verdict { messages: vec![message], ..Verdict::default() };
        let Verdict { success, messages, stdout, stderr } =
            match tokio::time::timeout(DEADLINE, self.runner.run(test)).await {
                Ok(verdict) => verdict.unwrap_or_else(|error| failure(format!("{error:#}"))),
                Err(_) => failure(format!("it did not end in {} s", DEADLINE.as_secs())),
            };
        println!("{} {test} ({:.1} s)", if success { "ok    " } else { "FAILED" }, start.elapsed().as_secs_f64());

        let record = self.failure_file(test);
        if !success {
            let messages = messages.join("\n");
            let shown: String = messages.chars().take(SHOWN_CHARACTERS).collect();
            for line in shown.lines() {
                println!("       {line}");
            }
            let log = format!("The log meanwhile, which other tests share:\n{}", self.servers.log_since(logged)?);
            fs::write(record, [messages, stdout, stderr, log].join("\n\n"))?;
        } else if record.exists() {
            fs::remove_file(record)?;
        }
        Ok(success)
    }
}
