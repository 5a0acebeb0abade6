//! `make load`. A wrong result panics where it is found, and a missed goal fails the run after the figures.

mod crowd;
mod mock;
mod real;

use std::process::ExitCode;

/// As in `wardian serve`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// One line of the summary.
struct Figure {
    text: String,
    is_breach: bool,
}

impl Figure {
    fn of(text: String) -> Self {
        Self::within(true, text)
    }

    fn within(holds: bool, text: String) -> Self {
        Self { text, is_breach: !holds }
    }
}

fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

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
    println!();
    for Figure { text, is_breach } in figures.iter().flatten() {
        println!("{}{text}", if *is_breach { "BREACH: " } else { "" });
    }
    if figures.iter().flatten().any(|figure| figure.is_breach) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
