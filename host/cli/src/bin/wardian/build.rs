//! `wardian build`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use wardian_languages::{find_project, language_of};
use wardian_project::{BuildEvent, Program, Project};

/// Build a project, and print its component's path
#[derive(clap::Args)]
pub struct Build {
    /// The project's folder, or any folder inside it
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
}

impl Build {
    pub fn run(self) -> Result<()> {
        let program = build(&find_project(&self.directory)?)?;

        // The path is printed as raw bytes, since a script will open it.
        let line = [program.component.as_os_str().as_encoded_bytes(), b"\n"].concat();
        io::stdout().write_all(&line).context("cannot print the component's path")
    }
}

/// Builds with its progress on stderr.
pub fn build(project: &Project) -> Result<Program> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
    Ok(runtime.block_on(language_of(project)?.build(project, &mut show))?)
}

fn show(event: BuildEvent) {
    // The build goes on even if nobody is reading.
    _ = match event {
        BuildEvent::Status(line) => {
            let (verb, rest) = line.split_once(' ').unwrap_or((&line, ""));
            writeln!(io::stderr(), "{verb:>12} {rest}")
        }
        BuildEvent::Diagnostic(text) => writeln!(io::stderr(), "{text}\n"),
    };
}
