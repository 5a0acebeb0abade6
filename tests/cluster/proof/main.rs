//! `make cluster-test`: many operations on two API servers and three workers, while things fail.
//!
//! `make test` runs a short form. A breach fails the run after the figures, and any other wrong result where it is found.

mod costs;
mod evidence;
mod faults;
mod traffic;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Instant;

use futures::future::join_all;
use wardian_cluster_tests::Cluster;
use wardian_service_tests::{Figure, Site};

use crate::faults::Stage;
use crate::traffic::{ROUNDS, Series};

/// Every secret and every value of a configuration in this run has it.
const MARK: &str = "not-for-temporal";

const SHORT_FORM: usize = 20;

/// A tenant may run two at once.
const STACKS_OF_A_TENANT: usize = 4;

#[tokio::main]
async fn main() -> ExitCode {
    // Cargo passes on a filter that is meant for other tests.
    if std::env::args().skip(1).any(|it| it == "--list" || !it.starts_with('-') && !"cluster-proof".contains(&it)) {
        return ExitCode::SUCCESS;
    }
    let operations = std::env::var("WARDIAN_CLUSTER_OPERATIONS").map(|it| it.parse().expect("OPERATIONS is a number"));
    let is_full_form = operations.is_ok();
    let stacks = operations.unwrap_or(SHORT_FORM).div_ceil(ROUNDS).max(1);
    let mut cluster = Cluster::start(Site::default());
    cluster.is_cold = true;
    let mut stage = Stage::set(cluster).await;

    let mut teams = Vec::new();
    for tenant in 0..stacks.div_ceil(STACKS_OF_A_TENANT) {
        teams.push(stage.team(&format!("team-{tenant}")).await);
    }
    eprintln!("Running {} operations on the real CLI", stacks * ROUNDS);
    let began = Instant::now();
    let finished = Arc::new(AtomicUsize::new(0));
    let series = join_all((0..stacks).map(|it| Series::queue(&teams[it / STACKS_OF_A_TENANT], it))).await;
    let acknowledged = Vec::from_iter(series.iter().flat_map(|it| it.ids.clone()));
    // The faults block their thread, while the tenants have to go on watching.
    let following = join_all(series.into_iter().map(|it| tokio::spawn(it.follow(finished.clone()))));
    let faults = stage.play(&finished, stacks * ROUNDS).await;
    let interrupted: usize = following.await.into_iter().map(Result::unwrap).sum();
    let seconds = began.elapsed().as_secs();

    let costs = costs::measure(&stage, stacks, is_full_form).await;
    let summary = format!(
        "{} operations by {} tenant(s), on 2 API servers and 3 workers, in {seconds} s; faults interrupted {interrupted}",
        acknowledged.len(),
        teams.len()
    );
    let verdicts = evidence::judge(&stage, &acknowledged).await;
    Figure::conclude([vec![Figure::of(summary)], faults, verdicts, costs].into_iter().flatten())
}
