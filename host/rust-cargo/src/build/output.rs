//! Parsing cargo's output: rustc's messages as JSON on stdout, and cargo's own as text on stderr.

use std::mem;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, BuildScript, Message};
use wardian_project::{BuildEvent, BuildListener};

use super::{BuildError, explain};

/// The phrases with which cargo and rustc say that they are older than the project needs.
const TOO_OLD: [&str; 6] = [
    "is not supported by the following package",
    "cannot be built because it requires rustc",
    "feature `edition2024` is required",
    "this version of Cargo is older than the",
    "perhaps Cargo needs to be updated",
    "ould not find specification for target",
];

/// Cargo aligns the verb of a status line so that it ends at this column.
const VERB_WIDTH: usize = 12;

/// A run of a build script, in this build or an earlier one.
pub(super) struct ScriptRun {
    pub(super) package_id: String,
    out_dir: PathBuf,
}

impl From<BuildScript> for ScriptRun {
    fn from(script: BuildScript) -> Self {
        Self { package_id: script.package_id.repr, out_dir: script.out_dir.into() }
    }
}

impl ScriptRun {
    /// The file that holds what the script printed.
    pub(super) fn output_file(&self) -> PathBuf {
        self.out_dir.with_file_name("output")
    }
}

/// One crate of a build.
pub(super) struct Unit {
    pub(super) package_id: String,
    manifest_path: PathBuf,
    pub(super) is_build_script: bool,
    pub(super) filenames: Vec<PathBuf>,
    /// Whether cargo found it up to date.
    pub(super) fresh: bool,
}

impl From<Artifact> for Unit {
    fn from(artifact: Artifact) -> Self {
        Self {
            is_build_script: artifact.target.is_custom_build(),
            package_id: artifact.package_id.repr,
            manifest_path: artifact.manifest_path.into(),
            filenames: artifact.filenames.into_iter().map(PathBuf::from).collect(),
            fresh: artifact.fresh,
        }
    }
}

impl Unit {
    pub(super) fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    /// Whether its package is the user's to edit, and not one that cargo downloaded.
    pub(super) fn is_local(&self) -> bool {
        !["registry+", "sparse+", "git+"].iter().any(|source| self.package_id.starts_with(source))
    }
}

/// What a run of cargo built or found up to date, as far as it got.
#[derive(Default)]
pub(super) struct BuildArtifacts {
    pub(super) component: Option<PathBuf>,
    pub(super) units: Vec<Unit>,
    pub(super) scripts: Vec<ScriptRun>,
    pub(super) warnings: Vec<String>,
}

/// The result of a run of cargo. A run that failed has artifacts too.
pub(super) struct CargoOutcome {
    pub(super) artifacts: BuildArtifacts,
    pub(super) result: Result<(), BuildError>,
}

pub(super) struct OutputParser<'a> {
    manifest: PathBuf,
    listener: BuildListener<'a>,
    artifacts: BuildArtifacts,
    did_work: bool,
    lacks_target: bool,
    rustc_errors: Vec<Diagnostic>,
    /// A warning of cargo's own, which may go on over more lines.
    warning: String,
    /// The rest of stderr, which matters if the build fails.
    other_stderr: String,
}

impl<'a> OutputParser<'a> {
    pub(super) fn new(manifest: PathBuf, listener: BuildListener<'a>) -> Self {
        Self {
            manifest,
            listener,
            artifacts: BuildArtifacts::default(),
            did_work: false,
            lacks_target: false,
            rustc_errors: Vec::new(),
            warning: String::new(),
            other_stderr: String::new(),
        }
    }

    pub(super) fn stdout(&mut self, line: &[u8]) {
        match serde_json::from_slice(line) {
            Ok(Message::CompilerMessage(compiler)) => self.diagnostic(compiler.message),
            Ok(Message::CompilerArtifact(artifact)) => self.unit(artifact.into()),
            Ok(Message::BuildScriptExecuted(script)) => self.artifacts.scripts.push(script.into()),
            // Other kinds of message, and whatever a procedural macro prints.
            Ok(_) | Err(_) => {}
        }
    }

    fn unit(&mut self, unit: Unit) {
        let wasm = unit.filenames.iter().find(|file| file.extension().is_some_and(|extension| extension == "wasm"));
        if let Some(path) = wasm
            && unit.manifest_path.canonicalize().ok() == self.manifest.canonicalize().ok()
        {
            self.artifacts.component = Some(path.clone());
        }
        self.artifacts.units.push(unit);
    }

    fn diagnostic(&mut self, diagnostic: Diagnostic) {
        match diagnostic.level {
            DiagnosticLevel::Warning => self.artifacts.warnings.push(explain::text(&diagnostic).to_owned()),
            DiagnosticLevel::Error | DiagnosticLevel::Ice => {
                let message = diagnostic.message.as_str();
                self.lacks_target |= matches!(message, "can't find crate for `core`" | "can't find crate for `std`");
                self.rustc_errors.push(diagnostic);
            }
            _ => {}
        }
    }

    pub(super) fn stderr(&mut self, line: &str) {
        let verb = status_verb(line);
        if verb.is_some() || line.starts_with("warning:") || line.starts_with("error") {
            self.end_warning();
        }
        match verb {
            Some("Finished") if !self.did_work => {}
            Some(_) => {
                self.did_work = true;
                (self.listener)(BuildEvent::Status(line.trim_start().to_owned()));
            }
            None if line.starts_with("warning: build failed, waiting") => {}
            None if line.starts_with("warning:") || !self.warning.is_empty() => self.warning.extend([line, "\n"]),
            None => self.other_stderr.extend([line, "\n"]),
        }
    }

    fn end_warning(&mut self) {
        if !self.warning.is_empty() {
            let warning = mem::take(&mut self.warning);
            self.artifacts.warnings.push(warning.trim_end().to_owned());
        }
    }

    pub(super) fn finish(mut self, status: ExitStatus) -> CargoOutcome {
        self.end_warning();
        let output = self.other_stderr.trim();
        let output = output.strip_prefix("error: ").unwrap_or(output).to_owned();
        let result = if status.success() {
            Ok(())
        } else if self.lacks_target {
            Err(BuildError::NoTarget)
        } else if !self.rustc_errors.is_empty() {
            Err(BuildError::Compile(explain::render(&self.rustc_errors)))
        } else if TOO_OLD.iter().any(|phrase| output.contains(phrase)) {
            Err(BuildError::OldToolchain(output))
        } else {
            Err(BuildError::Cargo { status, output })
        };
        CargoOutcome { artifacts: self.artifacts, result }
    }
}

fn status_verb(line: &str) -> Option<&str> {
    let (verb, rest) = line.split_at_checked(VERB_WIDTH)?;
    let verb = verb.trim_start();
    let is_verb = verb.starts_with(char::is_uppercase) && verb.chars().all(char::is_alphabetic);
    if is_verb && rest.starts_with(' ') { Some(verb) } else { None }
}
