//! The service against the stock CLI on its file backend, with the same program and the same provider.

use std::time::{Duration, Instant};

use wardian_client::Submission;
use wardian_harness::{Cli, program};
use wardian_service_tests::{PROGRAM, Served, memory_of, tree_of};

use crate::{Figure, mebibytes};

const ROUNDS: usize = 5;
const PREVIEW_ROUNDS: usize = 15;

/// From submission to verdict, and the most memory that the service's whole tree had meanwhile.
struct Cost {
    seconds: f64,
    memory: u64,
}

fn median<T: PartialOrd>(mut samples: Vec<T>) -> T {
    samples.sort_by(|one, other| one.partial_cmp(other).unwrap());
    samples.swap_remove(samples.len() / 2)
}

/// Each round has a service of its own, so that none finds memory that an earlier one has freed.
async fn first_up(resources: usize) -> Cost {
    let mut costs = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let (served, team) = Served::with_team().await;
        let up = |name: &str, count: usize| -> Submission {
            team.up(name).config("word", "one").config("count", count.to_string())
        };
        team.run(up("warm", 1)).await.assert_ok();
        let mut peak = 0;
        let sample = async {
            loop {
                let id = served.process.id();
                let measure = move || tree_of(id).iter().map(|it| memory_of(it.id)).sum();
                peak = peak.max(tokio::task::spawn_blocking(measure).await.unwrap());
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        let began = Instant::now();
        let outcome = tokio::select! {
            outcome = team.run(up("dev", resources)) => outcome,
            () = sample => unreachable!(),
        };
        costs.0.push(began.elapsed().as_secs_f64());
        costs.1.push(peak);
        outcome.assert_ok();
        assert_eq!(team.resources("dev").await.len(), resources);
    }
    Cost { seconds: median(costs.0), memory: median(costs.1) }
}

fn stock_cli(resources: usize) -> Cli {
    let mut cli = Cli::for_component("shop", &program(PROGRAM));
    cli.config("word", "one").config("count", resources).run(["preview"]).assert_ok();
    cli
}

fn timed(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

pub async fn against_the_stock_cli() -> Vec<Figure> {
    eprintln!("Timing previews and first ups");
    let cli = stock_cli(1);
    let (_served, team) = Served::with_team().await;
    let mut previews = (Vec::new(), Vec::new());
    for _ in 0..PREVIEW_ROUNDS {
        let began = Instant::now();
        team.run(team.preview("dev").config("word", "one")).await.assert_ok();
        previews.0.push(began.elapsed().as_secs_f64());
        previews.1.push(timed(|| _ = cli.run(["preview"]).assert_ok()));
    }
    let ours = median(previews.0);
    let theirs = median(previews.1);
    let mut figures = vec![Figure::within(
        ours <= theirs,
        format!("A preview of one resource: {ours:.2} s, against the stock CLI's {theirs:.2} s"),
    )];

    let costs = [first_up(100).await, first_up(1_000).await, first_up(10_000).await];
    let cli = stock_cli(1_000);
    let ours = costs[1].seconds;
    let theirs = timed(|| _ = cli.run(["up", "--yes", "--skip-preview"]).assert_ok());
    figures.push(Figure::within(
        theirs >= 10.0 * ours,
        format!("A first up of 1,000 resources: {ours:.2} s, against the stock CLI's {theirs:.1} s, which is {:.0} times as long", theirs / ours),
    ));
    for (from, [less, more]) in ["100", "1,000"].into_iter().zip(costs.array_windows()) {
        let time = more.seconds / less.seconds;
        let memory = more.memory as f64 / less.memory as f64;
        figures.push(Figure::within(
            time.max(memory) <= 12.0,
            format!(
                "  ten times {from} resources: {time:.1} times the time ({:.2} s to {:.2} s), and {memory:.1} times the memory ({} to {})",
                less.seconds,
                more.seconds,
                mebibytes(less.memory),
                mebibytes(more.memory)
            ),
        ));
    }
    figures
}
