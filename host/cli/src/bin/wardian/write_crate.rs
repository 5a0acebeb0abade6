//! `wardian write-crate`, which the build script of a large package's crate runs in that crate's folder.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

#[derive(clap::Args)]
pub struct WriteCrate {
    /// The script's `OUT_DIR`
    output: PathBuf,
}

impl WriteCrate {
    /// Prints the directives that make cargo run the script again when the crate's users change.
    pub fn run(self) -> Result<()> {
        let directory = env::var_os("CARGO_MANIFEST_DIR").context("only a crate's build script runs this command")?;
        for path in wardian_languages::write_crate_for_cargo(directory.as_ref(), &self.output)? {
            writeln!(io::stdout(), "cargo::rerun-if-changed={}", path.display())?;
        }
        Ok(())
    }
}
