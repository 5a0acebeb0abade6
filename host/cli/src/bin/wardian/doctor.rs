//! `wardian doctor`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use wardian_project::{Finding, Health, examine};

/// Check the tools that Wardian needs, and say how to mend them
///
/// It changes nothing, and fails if something would stop a deployment.
#[derive(clap::Args)]
pub struct Doctor {
    /// A project to check too, or any folder inside it
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
}

impl Doctor {
    pub fn run(self) -> Result<ExitCode> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
        let findings = runtime.block_on(examine(&self.directory, wardian_run::OLDEST_CLI));
        let line = |Finding { health, text, cure }: &Finding| {
            let word = match health {
                Health::Fine => "ok",
                Health::Warning => "warning",
                Health::Broken => "error",
            };
            let help = cure.as_ref().map(|cure| format!("         help: {cure}\n")).unwrap_or_default();
            wardian_report::printable(&format!("{word:<8} {text}\n{help}"))
        };
        io::stdout().write_all(String::from_iter(findings.iter().map(line)).as_bytes()).context("cannot print")?;
        Ok(if findings.iter().any(|it| it.health == Health::Broken) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
