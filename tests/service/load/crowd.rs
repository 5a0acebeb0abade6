//! Many stacks and many runs, on the mock engine.

use std::time::Instant;

use futures::future::join_all;
use futures::stream::{self, StreamExt};
use wardian_client::Submission;
use wardian_service_tests::Team;

use crate::mock::{Host, LIVE, TENANTS};
use crate::{Figure, mebibytes};

const RESOURCES: usize = 20;
const MOST_BYTES_A_STACK: u64 = 1 << 20;

const RUNS: usize = 80_000;
const RUNS_AT_ONCE: usize = 8;
const SAMPLES: usize = 8;

/// The allocator has filled its pages by this sample. That takes long, since each thread for blocking work has its own.
const SETTLED: usize = 3;

/// After that, a leak of this much in each run is a breach.
const MOST_BYTES_A_RUN: u64 = 512;

/// The run with this number, which only its own stack can answer.
struct Run<'a> {
    team: &'a Team,
    stack: String,
    word: String,
}

impl<'a> Run<'a> {
    fn new(host: &'a Host, number: usize) -> Self {
        let (stack, word) = (format!("stack-{}", number % LIVE / TENANTS), format!("word-{number}"));
        Self { team: &host.teams[number % TENANTS], stack, word }
    }

    fn submission(&self) -> Submission {
        self.team.up(&self.stack).config("word", &self.word).config("count", RESOURCES.to_string())
    }

    /// Any report would be a false one.
    async fn check(&self, id: &str) {
        let outcome = self.team.outcome(id).await.assert_ok();
        assert_eq!(outcome.logs(), [format!("output: {} in {}", self.word, self.stack)]);
        assert!(outcome.operation.reports.is_empty(), "{outcome}");
    }

    async fn whole(self) {
        self.check(&self.team.queue(self.submission()).await).await;
    }
}

pub async fn live_at_once() -> Vec<Figure> {
    eprintln!("Holding {LIVE} stacks live at once");
    let mut host = Host::start().await;
    let queue = async |number| {
        let run = Run::new(&host, number);
        run.team.queue(run.submission().config("until", "the gate opens")).await
    };
    let ids = join_all((0..LIVE).map(queue)).await;
    host.wait_until_all_are_held();
    let live = host.memory();
    host.open_gate();
    join_all(ids.iter().enumerate().map(async |(number, id)| Run::new(&host, number).check(id).await)).await;

    // What the host had before is not taken off, since the stacks may have reused some of it.
    let (each, live) = (live / LIVE as u64, mebibytes(live));
    vec![
        Figure::of(format!(
            "{LIVE} stacks of {} resources live at once: no false leak, no crossed result",
            RESOURCES + 2
        )),
        Figure::within(each <= MOST_BYTES_A_STACK, format!("  {} KiB each, of {live} for the whole host", each >> 10)),
    ]
}

pub async fn many_runs() -> Vec<Figure> {
    eprintln!("Running {RUNS} operations");
    let (host, began, mut samples) = (Host::start().await, Instant::now(), Vec::new());
    let batch = RUNS / SAMPLES;
    for first in (0..RUNS).step_by(batch) {
        stream::iter(first..first + batch).for_each_concurrent(RUNS_AT_ONCE, |it| Run::new(&host, it).whole()).await;
        samples.push(host.memory());
    }
    let rate = RUNS as f64 / began.elapsed().as_secs_f64();
    let growth = samples[SAMPLES - 1].saturating_sub(samples[SETTLED - 1]) / ((SAMPLES - SETTLED) * batch) as u64;
    let shown = Vec::from_iter(samples.into_iter().map(mebibytes)).join(", ").replace(" MiB,", ",");
    vec![
        Figure::of(format!("{RUNS} runs, {rate:.0} a second; memory after each {batch}: {shown}")),
        Figure::within(
            growth <= MOST_BYTES_A_RUN,
            format!("  {growth} bytes a run after the first {}", SETTLED * batch),
        ),
    ]
}
