//! `wardian build`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use anyhow::{Context, Result};
use wardian_grants::Limits;
use wardian_languages::{find_project, language_of};
use wardian_project::{BuildEvent, Interpreted, Program, Project};
use wardian_sandbox::{CompiledComponent, Compiler};

/// Build a project, and print its component's path
///
/// A Node.js or Python project has no component of its own. For that, it makes the runtime ready and prints no path.
#[derive(clap::Args)]
pub struct Build {
    /// The project's folder, or any folder inside it
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
}

impl Build {
    pub fn run(self) -> Result<()> {
        let project = find_project(&self.directory)?;
        let program = build(&project)?;
        if program.interpreted.is_some() {
            compile(&program.component, &project.permissions()?.1, true)?;
            let mut text =
                "The project is ready to run. It has no component of its own, so no path is printed.\n".to_owned();
            text.extend(
                crate::check::types_note(&project).map(|note| format!("note: {}\n", wardian_report::one_line(&note))),
            );
            _ = io::stderr().write_all(text.as_bytes());
            return Ok(());
        }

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

/// Loads a component's machine code from the cache, or compiles it. For a language's runtime, a wait is explained.
pub fn compile(component: &Path, limits: &Limits, is_runtime: bool) -> Result<CompiledComponent> {
    let compiler = Compiler::new(wardian_project::cache_dir())?;
    if !is_runtime {
        return Ok(compiler.load_within(component, limits)?);
    }
    let (finished, on_finish) = mpsc::channel::<()>();
    thread::spawn(move || {
        if on_finish.recv_timeout(Interpreted::QUIET_LOAD) == Err(RecvTimeoutError::Timeout) {
            show(Interpreted::compiling());
        }
    });
    let loaded = compiler.load_within(component, limits);
    drop(finished);
    Ok(loaded?)
}

pub fn show(event: BuildEvent) {
    // The build goes on even if nobody is reading.
    _ = match event {
        BuildEvent::Status(line) => {
            let (verb, rest) = line.split_once(' ').unwrap_or((&line, ""));
            writeln!(io::stderr(), "{verb:>12} {rest}")
        }
        BuildEvent::Diagnostic(text) => writeln!(io::stderr(), "{text}\n"),
    };
}
