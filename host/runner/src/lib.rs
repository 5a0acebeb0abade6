//! Drives a run between its sandbox and its engine.
//!
//! The run decides everything. This crate carries out its commands, tells it what happens, and shows its reports.

mod control;
mod driver;
mod guest;
mod logs;
mod outcome;
mod report_files;
mod sources;
mod timers;

use std::path::PathBuf;
use std::sync::Arc;

use wardian_engine::{Callbacks, Link};
use wardian_run::{Run, Settings};
use wardian_sandbox::{Limits, Program, SharedRun};

pub use control::{Control, Inspector};
pub use logs::log_request;
pub use outcome::Outcome;
pub use report_files::remove_report_files;
pub use sources::Sources;

use crate::driver::Driver;
use crate::guest::Guest;

/// What to run a program with.
#[derive(Clone, Default)]
pub struct Job {
    /// [`run`] fills in the two fields about callbacks.
    pub settings: Settings,
    pub limits: Limits,
    /// Where reports find the lines that they quote.
    pub sources: Sources,
    /// The folder that gets `STACK.json`, `STACK.dot` and `STACK.mmd`.
    pub report_dir: Option<PathBuf>,
}

/// Runs a program to its end, and logs its reports to the engine.
///
/// To stop it, cancel `control` and wait for the outcome. Dropping the future stops it too, but reports nothing.
pub async fn run(program: &Program, link: Arc<dyn Link>, callbacks: &Callbacks, job: Job, control: Control) -> Outcome {
    let Job { mut settings, limits, sources, report_dir } = job;
    let inbox = callbacks.open();
    settings.callback_target = callbacks.target().to_owned();
    settings.callback_prefix = inbox.prefix().to_owned();
    let files = report_dir.map(|directory| report_files::ReportFiles::new(&directory, &settings.stack));

    let run = SharedRun::new(Run::new(settings));
    let cancellation = control.cancellation.clone();
    let guest = Guest::new(program.clone(), run.clone(), limits, sources.clone());
    let (verdict, logs) = Driver::new(run.clone(), guest, link, inbox, control).drive().await;
    outcome::conclude(verdict, run, sources, files, logs, &cancellation).await
}
