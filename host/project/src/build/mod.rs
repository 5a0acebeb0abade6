//! Building a package into a component, with cargo.

mod error;
mod inputs;
mod origin;
mod receipt;
mod transcript;

use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

pub use self::error::BuildError;
use self::receipt::Receipt;
use self::transcript::{Artifact, Transcript};
use crate::manifest::Package;
use crate::toolchain;

pub(crate) const TARGET: &str = "wasm32-wasip2";

/// A component that is ready to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Built {
    pub component: PathBuf,
    /// What the source paths in the component are relative to: the root of its cargo workspace.
    pub source_root: PathBuf,
}

/// News from a build, as plain text with no final newline. An unchanged project without warnings has none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// One line, such as `Compiling wardian v0.1.0`.
    Status(String),
    /// A warning, as rustc or cargo rendered it. Errors come in the [`BuildError`].
    Diagnostic(String),
}

type Listener<'a> = &'a mut (dyn FnMut(Progress) + Send);

/// The last build, if nothing that went into it has changed. Cargo takes a tenth of a second to say as much.
pub(crate) fn unchanged(package: &Package, progress: Listener<'_>) -> Option<Built> {
    let receipt = Receipt::read(package).filter(Receipt::holds)?;
    receipt.warnings.into_iter().map(Progress::Diagnostic).for_each(progress);
    Some(Built { component: receipt.component, source_root: package.workspace_root().to_owned() })
}

pub(crate) async fn component(package: &Package, progress: Listener<'_>) -> Result<Built, BuildError> {
    let manifest = package.manifest.path();
    if !package.is_cdylib() {
        return Err(BuildError::NoCdylib(manifest));
    }
    let before = Receipt::read(package).map(|receipt| receipt.survey()).unwrap_or_default();
    let mut artifact = build(package, progress).await?;
    if artifact.fresh && origin::is_foreign(&artifact.path, &manifest) {
        run(cargo("clean", package).args(["--quiet", "--package", &package.name]), package, progress).await?;
        artifact = build(package, progress).await?;
    }
    origin::record(&artifact.path, &manifest);
    Receipt::issue(package, &artifact, &before);
    Ok(Built { component: artifact.path, source_root: package.workspace_root().to_owned() })
}

async fn build(package: &Package, progress: Listener<'_>) -> Result<Artifact, BuildError> {
    let mut command = cargo("build", package);
    command.args(["--lib", "--message-format", "json"]);
    // Cargo would build those in its place. The name is not given otherwise, because a dependency may share it.
    if package.manifest.get(&["workspace", "default-members"]).is_some() {
        command.args(["--package", &package.name]);
    }
    run(&mut command, package, progress).await?.ok_or_else(|| BuildError::NoComponent(package.manifest.path()))
}

fn cargo(subcommand: &str, package: &Package) -> Command {
    let mut command = toolchain::command("cargo", &package.manifest.directory);
    command.args([subcommand, "--release", "--target", TARGET, "--color", "never"]);
    command.env("CARGO_TERM_PROGRESS_WHEN", "never").stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

async fn run(cargo: &mut Command, package: &Package, progress: Listener<'_>) -> Result<Option<Artifact>, BuildError> {
    let child = cargo.spawn().map_err(|cause| BuildError::NoCargo { cargo: toolchain::executable("cargo"), cause })?;
    let mut transcript = Transcript::new(package.manifest.path(), progress);
    let status = follow(child, &mut transcript).await.map_err(BuildError::LostCargo)?;
    transcript.finish(status)
}

async fn follow(mut cargo: Child, transcript: &mut Transcript<'_>) -> io::Result<ExitStatus> {
    // Bytes, not lines of text: a build script may print anything.
    let mut stdout = BufReader::new(cargo.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).split(b'\n');
    let mut stderr = BufReader::new(cargo.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?).split(b'\n');
    let (mut stdout_is_open, mut stderr_is_open) = (true, true);
    loop {
        tokio::select! {
            biased;
            line = stdout.next_segment(), if stdout_is_open => match line? {
                Some(line) => transcript.stdout(&line),
                None => stdout_is_open = false,
            },
            line = stderr.next_segment(), if stderr_is_open => match line? {
                Some(line) => transcript.stderr(String::from_utf8_lossy(&line).trim_end()),
                None => stderr_is_open = false,
            },
            else => return cargo.wait().await,
        }
    }
}
