//! The `wardian` command.

mod adopt;
mod build;
mod check;
mod completions;
mod doctor;
mod help;
mod installation;
mod new;
mod packaging;
mod remote;
mod replay;
#[cfg_attr(not(target_os = "linux"), path = "service/unavailable.rs")]
mod service;
mod setup;
mod status;
mod test_host;
mod write_crate;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

/// The system's allocator keeps much of what a service's many threads have freed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Pulumi programs as WebAssembly components.
#[derive(Parser)]
#[command(name = "wardian", version)]
enum Command {
    New(new::New),
    Adopt(adopt::Adopt),
    Build(build::Build),
    Check(check::Check),
    Replay(replay::Replay),
    Status(status::Status),
    Setup(setup::Setup),
    Doctor(doctor::Doctor),
    Completions(completions::Completions),
    #[command(flatten)]
    Service(service::Service),
    #[command(flatten)]
    Remote(Box<remote::Remote>),
    #[command(hide = true)]
    TestHost(test_host::TestHost),
    #[command(hide = true)]
    RuntimeVersion(packaging::RuntimeVersion),
    #[command(hide = true)]
    Precompile(packaging::Precompile),
    #[command(hide = true)]
    WriteCrate(write_crate::WriteCrate),
}

fn main() -> ExitCode {
    let command = Command::from_arg_matches(&help::in_groups(Command::command()).get_matches());
    let command = command.unwrap_or_else(|error| error.exit());
    let error_status = match command {
        Command::Adopt(_) => adopt::Adopt::CANNOT_ADOPT,
        Command::Check(_) => check::Check::CANNOT_CHECK,
        Command::Replay(_) => replay::Replay::CANNOT_REPLAY,
        Command::Remote(_) => remote::Remote::REQUEST_FAILED,
        _ => 1,
    };
    wardian_sandbox::raise_descriptor_limit(wardian_sandbox::HOST_DESCRIPTORS);
    let succeed = |()| ExitCode::SUCCESS;
    let result = match command {
        Command::New(command) => command.run().map(succeed),
        Command::Adopt(command) => command.run(),
        Command::Build(command) => command.run().map(succeed),
        Command::Check(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::Status(command) => command.run().map(succeed),
        Command::Setup(command) => command.run().map(succeed),
        Command::Doctor(command) => command.run(),
        Command::Completions(command) => command.run().map(succeed),
        Command::Service(command) => command.run(),
        Command::Remote(command) => command.run(),
        Command::TestHost(command) => command.run().map(succeed),
        Command::RuntimeVersion(command) => command.run().map(succeed),
        Command::Precompile(command) => command.run().map(succeed),
        Command::WriteCrate(command) => command.run().map(succeed),
    };
    result.unwrap_or_else(|error| {
        // Returning the error would print a backtrace, and `eprintln!` panics on a closed pipe.
        // The message is escaped because it may quote any file.
        _ = writeln!(io::stderr(), "error: {}", wardian_report::printable(&format!("{error:#}")));
        ExitCode::from(error_status)
    })
}
