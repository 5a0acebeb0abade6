//! Drives a run between its sandbox and its engine, or a recording in the engine's place.
//!
//! The run decides what is sent, and whether it succeeded. This crate carries out its commands, makes its host calls,
//! tells it what happens, and shows its reports. So it chooses the order in which ready events reach the run, keeps the
//! limit on wall time, and decides how long logs may take to leave.

pub mod answers;
mod call;
mod control;
mod driver;
mod engine_stop;
mod guest;
mod host_calls;
mod interpreter;
mod job;
mod logs;
mod outcome;
mod replay;
mod replay_target;
mod report_files;
mod sources;
mod timers;

use std::sync::Arc;

use wardian_engine_grpc::{Callbacks, Link};
use wardian_grants::{Grant, OptionSource};
use wardian_proto::LogSeverity;
use wardian_run::Run;
use wardian_sandbox::{CompiledComponent, Mounts, ReadableDirectories, SandboxConfig, SharedRun, TAPE_VERSION};

pub use control::{Control, Inspector};
pub use host_calls::{Zipper, client_builder, describe_http_error, guard};
pub use interpreter::Interpreter;
pub use job::Job;
pub use logs::log_request;
pub use outcome::{Outcome, bail_response, error_response};
pub use replay::{Comparison, Replay, replay};
pub use replay_target::ReplayTarget;
pub use report_files::remove_report_files;
pub use sources::Sources;

use crate::answers::{Answers, Collector};
use crate::driver::Driver;
use crate::guest::GuestDriver;
use crate::host_calls::HostCalls;
use crate::interpreter::Mounted;
use crate::outcome::Presenter;

/// Runs a program to its end, and logs its reports to the engine.
///
/// To stop it, cancel `control` and wait for the outcome. Dropping the future stops it too, but reports nothing.
pub async fn run(
    component: &CompiledComponent,
    mut link: Arc<dyn Link>,
    callbacks: &Callbacks,
    job: Job,
    control: Control,
) -> Outcome {
    let Job {
        mut settings,
        grants,
        interpreter,
        authorizer,
        unknown_host_calls,
        sources,
        report_dir,
        answers_dir,
        for_tenant,
        skip_report_logs,
    } = job;
    let inbox = callbacks.open();
    settings.callback_target = callbacks.target().to_owned();
    settings.callback_prefix = inbox.prefix().to_owned();
    settings.option_source = if for_tenant { OptionSource::Tenant } else { OptionSource::Project };
    let files = report_dir.map(|directory| report_files::ReportFiles::new(&directory, &settings.stack));
    let mut collector = None;
    if let Some(directory) = answers_dir {
        let collecting = Arc::new(Collector::new(link, Answers::path_in(&directory, &settings.stack)));
        link = collecting.clone();
        collector = Some(collecting);
    }
    settings.source_root = sources.root().map(|root| root.display().to_string());

    let authorizer = authorizer.unwrap_or_else(|| Arc::new(grants.clone()));
    let Mounted { mounts, authorizer, scratch } = match interpreter {
        Some(interpreter) => interpreter.mount(&mut settings, &grants, authorizer),
        None => Mounted { mounts: Mounts::default(), authorizer, scratch: Ok(None) },
    };
    let scratch_problem = scratch.as_ref().err().map(ToString::to_string);

    let cancellation = control.cancellation.clone();
    let recorder = control.recorder.clone();
    recorder.begin(&settings, TAPE_VERSION);
    let guarded_hosts = if for_tenant { grants.named.get(&Grant::Http).cloned() } else { None };
    let directories = ReadableDirectories::new(grants.clone(), &mounts, authorizer.clone());
    let host_calls = HostCalls::new(authorizer.clone(), &settings, directories, guarded_hosts, unknown_host_calls);
    let pool = settings.pool.clone();
    let config = SandboxConfig {
        grants,
        mounts,
        authorizer: Some(authorizer.clone()),
        limits: settings.limits,
        pool,
        tape: None,
    };
    let run = SharedRun::new(Run::with_authorizer(settings, recorder.wrap_authorizer(authorizer)));
    let guest = GuestDriver::new(component.clone(), run.clone(), config, recorder.clone());
    let driver = Driver::new(run.clone(), guest, link, host_calls, inbox, control);
    let (verdict, engine_stop, mut logs) = driver.drive(scratch.unwrap_or_default()).await;
    if verdict.succeeded
        && let Some(collector) = collector
        && let Err(problem) = collector.save(&|text| run.lock().mask(text))
    {
        logs.push(log_request(LogSeverity::Warning, &problem));
    }
    if let Some(problem) = scratch_problem {
        logs.push(log_request(LogSeverity::Warning, &problem));
    }
    match recorder.outcome() {
        Some(Ok(message)) => logs.push(log_request(LogSeverity::Info, &message)),
        Some(Err(problem)) => logs.push(log_request(LogSeverity::Warning, &problem)),
        None => {}
    }
    Presenter { run, sources, files, engine_stop, skip_report_logs }.conclude(verdict, logs, &cancellation).await
}
