//! The hidden commands of the scripts that package the runtimes with the executables.

use std::io::{self, Write};
use std::path::PathBuf;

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

/// Write a component's machine code to a folder, unless it is there already, and print the file's path
#[derive(clap::Args)]
pub struct Precompile {
    component: PathBuf,
    folder: PathBuf,
}

impl Precompile {
    pub fn run(self) -> Result<()> {
        let file = wardian_sandbox::precompile(&self.component, &self.folder)?;
        writeln!(io::stdout(), "{}", file.display()).context("cannot print")
    }
}
