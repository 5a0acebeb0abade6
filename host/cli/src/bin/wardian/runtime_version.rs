//! `wardian runtime-version`, for the scripts that package a runtime with the executables.

use std::io::{self, Write};

use anyhow::{Context, Result};

/// Print the text that a runtime's file VERSION must have for this executable to use it
#[derive(clap::Args)]
pub struct RuntimeVersion {}

impl RuntimeVersion {
    pub fn run(self) -> Result<()> {
        let version = wardian_runtimes::source_version().context("cannot read the runtimes' sources")?;
        writeln!(io::stdout(), "{version}").context("cannot print")
    }
}
