//! The `wardian` command.

mod build;
mod new;
mod status;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

/// Pulumi programs as WebAssembly components.
#[derive(Parser)]
#[command(name = "wardian", version)]
enum Command {
    New(new::New),
    Build(build::Build),
    Status(status::Status),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::New(command) => command.run(),
        Command::Build(command) => command.run(),
        Command::Status(command) => command.run(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // Returning the error would print a backtrace, and `eprintln!` panics on a closed pipe.
            _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
