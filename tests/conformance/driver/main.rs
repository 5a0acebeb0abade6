//! Runs Pulumi's conformance suite against the language plugin. `make conformance` builds and starts this.

mod comparison;
mod host;
mod language;
mod runner;
mod rust;
mod selection;
mod servers;
mod suite;

use std::num::NonZero;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::language::Language;
use crate::selection::Selection;

#[derive(Parser)]
struct Arguments {
    /// The language of the programs, as a Pulumi runtime such as `nodejs`. The default is Rust.
    #[arg(long, value_parser = Language::named)]
    language: Option<&'static Language>,
    #[command(flatten)]
    selection: Selection,
    /// How many tests run at once. The default is one for each core, which is also the most that the runner allows.
    #[arg(long)]
    jobs: Option<NonZero<usize>>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode> {
    let Arguments { language, selection, jobs } = Arguments::parse();
    let jobs = jobs.map_or_else(std::thread::available_parallelism, Ok)?.get();
    let is_as_expected = match language {
        Some(language) => comparison::check(language, &selection, jobs).await?,
        None => rust::check(&selection, jobs).await?,
    };
    Ok(if is_as_expected { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
