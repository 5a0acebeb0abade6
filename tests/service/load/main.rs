//! `make load`. A wrong result panics where it is found, and a missed goal fails the run after the figures.

mod crowd;
mod mock;
mod real;

use std::process::ExitCode;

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
    let figures = [crowd::live_at_once().await, real::through_the_cli().await, crowd::many_runs().await];
    Figure::conclude(figures.into_iter().flatten())
}
