//! The commands that run a service, on a system other than Linux.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail};

#[derive(clap::Subcommand)]
pub enum Service {
    /// Serve many tenants' stacks (on Linux only)
    Serve(Ignored),
    /// Run a cluster's operations (on Linux only)
    Worker(Ignored),
    /// Move a single machine's records into a cluster's database (on Linux only)
    Migrate(Ignored),
    /// Verify a backup, and put it into a new data directory (on Linux only)
    Restore(Ignored),
}

#[derive(clap::Args)]
pub struct Ignored {
    #[arg(hide = true, allow_hyphen_values = true)]
    _arguments: Vec<OsString>,
}

impl Service {
    pub fn run(self) -> Result<ExitCode> {
        bail!("a service runs only on Linux, which can confine its engines; the commands that use one work here too")
    }
}
