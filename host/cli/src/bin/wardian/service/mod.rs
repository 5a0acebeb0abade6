//! The commands that run a service. They are all of this executable that needs Linux.

mod flags;
mod restore;
mod serve;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Service {
    Serve(serve::Serve),
    Worker(serve::Worker),
    Migrate(serve::Migrate),
    Restore(restore::Restore),
    #[command(name = "keeper", hide = true)]
    Supervisor(serve::Supervisor),
    #[command(hide = true)]
    Compile(serve::Compile),
}

impl Service {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Serve(command) => command.run()?,
            Self::Worker(command) => command.run()?,
            Self::Migrate(command) => command.run()?,
            Self::Restore(command) => command.run()?,
            Self::Supervisor(command) => return command.run(),
            Self::Compile(command) => command.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
