//! The commands that cargo is given.

use std::io;
use std::process::{ExitStatus, Stdio};

use cargo_metadata::Metadata;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use wardian_project::BuildListener;

use super::target::Directories;
use super::transcript::{Products, Transcript};
use super::{BuildError, TARGET};
use crate::manifest::Package;
use crate::toolchain;

const PROFILE: [&str; 3] = ["--release", "--target", TARGET];

const NO_BUILD_DIRECTORY: &str = "missing field `build_directory`";

pub(super) async fn directories(package: &Package, listener: BuildListener<'_>) -> Result<Directories, BuildError> {
    let mut command = cargo("metadata", package);
    command.args(["--quiet", "--no-deps", "--format-version", "1"]);
    let output = spawn(&mut command)?.wait_with_output().await.map_err(BuildError::LostCargo)?;
    let mut transcript = Transcript::new(package.manifest.path(), listener);
    String::from_utf8_lossy(&output.stderr).lines().for_each(|line| transcript.stderr(line));
    transcript.finish(output.status).1?;
    let metadata: Metadata =
        serde_json::from_slice(&output.stdout).map_err(|error| BuildError::OldToolchain(error.to_string()))?;
    let build_directory =
        metadata.build_directory.ok_or_else(|| BuildError::OldToolchain(NO_BUILD_DIRECTORY.into()))?;
    Ok(Directories { target_directory: metadata.target_directory.into(), build_directory: build_directory.into() })
}

/// The outer error is a failure to run cargo, and the inner one is the build's.
pub(super) async fn build(
    package: &Package,
    listener: BuildListener<'_>,
) -> Result<(Products, Result<(), BuildError>), BuildError> {
    let mut command = cargo("build", package);
    command.args(PROFILE).args(["--lib", "--message-format", "json"]);
    // Cargo would build those in its place. The name is not given otherwise, because a dependency may share it.
    if package.manifest.get(&["workspace", "default-members"]).is_some() {
        command.args(["--package", &package.name]);
    }
    run(&mut command, package, listener).await
}

pub(super) async fn clean(
    package: &Package,
    ids: impl IntoIterator<Item = &str>,
    listener: BuildListener<'_>,
) -> Result<(), BuildError> {
    let mut command = cargo("clean", package);
    command.args(PROFILE).arg("--quiet").args(ids.into_iter().flat_map(|id| ["--package", id]));
    run(&mut command, package, listener).await?.1
}

fn cargo(subcommand: &str, package: &Package) -> Command {
    let mut command = toolchain::command("cargo", &package.manifest.directory);
    command.args([subcommand, "--color", "never"]);
    command.env("CARGO_TERM_PROGRESS_WHEN", "never").stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn spawn(cargo: &mut Command) -> Result<Child, BuildError> {
    cargo.spawn().map_err(|cause| BuildError::NoCargo { cargo: toolchain::executable("cargo"), cause })
}

async fn run(
    cargo: &mut Command,
    package: &Package,
    listener: BuildListener<'_>,
) -> Result<(Products, Result<(), BuildError>), BuildError> {
    let mut transcript = Transcript::new(package.manifest.path(), listener);
    let status = follow(spawn(cargo)?, &mut transcript).await.map_err(BuildError::LostCargo)?;
    Ok(transcript.finish(status))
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
