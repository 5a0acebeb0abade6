//! `make load`. A wrong result panics where it is found, and a missed goal fails the run after the figures.
//!
//! The arguments name the parts to run. With none, all of them run.

mod console;
mod crowd;
mod mock;
mod real;
mod speed;

use std::process::ExitCode;

use futures::FutureExt;
use wardian_service_tests::{Figure, mebibytes};

/// As in `wardian serve`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    if let [command, data] = &arguments[..]
        && command == mock::SERVE
    {
        mock::serve(data.into()).await;
        return ExitCode::SUCCESS;
    }
    let parts = [
        ("speed", speed::against_the_stock_cli().boxed_local()),
        ("live", crowd::live_at_once().boxed_local()),
        ("faults", real::through_the_cli().boxed_local()),
        ("runs", crowd::many_runs().boxed_local()),
        ("console", console::large_pages().boxed_local()),
    ];
    let mut figures = Vec::new();
    for (name, part) in parts {
        if arguments.is_empty() || arguments.iter().any(|it| it == name) {
            figures.extend(part.await);
        }
    }
    assert!(!figures.is_empty(), "the parts are speed, live, faults, runs and console");
    Figure::conclude(figures)
}
