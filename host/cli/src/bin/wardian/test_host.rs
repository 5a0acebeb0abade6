//! `wardian test-host`.

use std::{env, io};

use anyhow::{Context, Result};

/// Host one run of a unit test, which starts this command itself
#[derive(clap::Args)]
pub struct TestHost;

impl TestHost {
    pub fn run(self) -> Result<()> {
        // Cargo runs a test in its package's folder, and the test may have left it since.
        let package = env::var_os("CARGO_MANIFEST_DIR").map_or_else(env::current_dir, |folder| Ok(folder.into()));
        let folder = package.context("cannot tell the test's folder")?;
        wardian_check::host_test(io::stdin(), io::stdout(), &folder).context("lost the test that this was hosting")
    }
}
