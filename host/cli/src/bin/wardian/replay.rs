//! `wardian replay`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use wardian_grants::Grants;
use wardian_languages::find_project;
use wardian_proto::{LogRequest, LogSeverity};
use wardian_recording::{Identities, Recording};
use wardian_report::printable;
use wardian_run_wasm::{Comparison, ReplayTarget, Sources};
use wardian_sandbox::Compiler;
use wardian_value::Urn;

/// Run a program again from a recording, with no engine, files or network
///
/// Exits with 0 if the program does all that it did then, even if that was to fail; with 1 if it differs; and with 2 if
/// it cannot be replayed.
#[derive(clap::Args)]
pub struct Replay {
    /// A file that the runtime option `record` has made
    recording: PathBuf,
    /// A project's folder, which is built, or a built component
    #[arg(value_name = "DIR | FILE.wasm", default_value = ".")]
    program: PathBuf,
    /// A file of age secret keys. A passphrase is read from WARDIAN_RECORD_PASSPHRASE instead
    #[arg(short, long, value_name = "FILE")]
    identity: Vec<PathBuf>,
    /// Show the program's debug messages too
    #[arg(long)]
    debug: bool,
}

impl Replay {
    /// The exit status of an error, which a script must be able to tell from a difference.
    pub const CANNOT_REPLAY: u8 = 2;

    pub fn run(self) -> Result<ExitCode> {
        let unplayable = || format!("cannot replay `{}`", self.recording.display());
        let file = File::open(&self.recording).with_context(unplayable)?;
        let recording = Recording::open(file, &self.identities()?).with_context(unplayable)?;
        let settings = recording.settings();

        let (component, target) = find_or_build(&self.program)?;
        if !settings.interpreter.is_empty() && target.interpreter.is_none() {
            bail!("{}: it is of an interpreted program; give that project's folder", unplayable());
        }
        let program = Compiler::new(wardian_project::cache_dir())?.load_within(&component, &settings.limits)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
        let replay = wardian_run_wasm::replay(&program, recording, target, |log| self.show(log));
        let replay = runtime.block_on(replay).with_context(unplayable)?;

        let operation = if settings.preview { "preview" } else { "update" };
        let run = printable(&format!("{operation} of `{}/{}`", settings.project, settings.stack));
        let summary = match replay.comparison {
            Comparison::Same { succeeded: true } => format!("The {run} succeeds, as it did when it was recorded."),
            Comparison::Same { succeeded: false } => format!("The {run} fails, as it did when it was recorded."),
            Comparison::SameUntilCut => {
                format!("The recording holds only the start of the {run}. That much is the same.")
            }
            Comparison::Different => format!("The program differs from the recorded {run}."),
        };
        let reports = if replay.text.is_empty() { replay.text } else { format!("{}\n\n", replay.text) };
        writeln!(io::stdout(), "{reports}{summary}").context("cannot print the outcome")?;
        Ok(if replay.comparison == Comparison::Different { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn identities(&self) -> Result<Identities> {
        let mut identities = Identities::default();
        for path in &self.identity {
            let unusable = || format!("cannot use the identity `{}`", path.display());
            let contents = fs::read(path).with_context(unusable)?;
            identities.add_identities(&contents).with_context(unusable)?;
        }
        if let Some(passphrase) = wardian_recording::passphrase() {
            identities.add_passphrase(passphrase);
        }
        Ok(identities)
    }

    fn show(&self, log: LogRequest) {
        let severity = match log.severity() {
            LogSeverity::Debug if !self.debug => return,
            LogSeverity::Debug => "debug: ",
            LogSeverity::Info => "",
            LogSeverity::Warning => "warning: ",
            LogSeverity::Error => "error: ",
        };
        let resource = Urn::parse(&log.urn).map(|urn| format!("{}: ", urn.name)).unwrap_or_default();
        // The replay goes on even if nobody is reading.
        _ = writeln!(io::stdout(), "{}", printable(&format!("{severity}{resource}{}", log.message)));
    }
}

/// The component, and what else the replay takes from today's program.
fn find_or_build(program: &Path) -> Result<(PathBuf, ReplayTarget)> {
    if program.is_file() {
        let sources = std::env::current_dir().map(Sources::Project).unwrap_or_default();
        return Ok((program.to_owned(), sources.into()));
    }
    let project = find_project(program)?;
    let built = crate::build::build(&project)?;
    // Only an interpreter reads the disk in a replay, so no other program needs grants that hold on this machine.
    let grants = if built.interpreted.is_some() { project.permissions()?.0 } else { Grants::default() };
    let target = ReplayTarget::for_project(&project, &built, grants);
    Ok((built.component, target))
}
