//! Running `cargo metadata`, `cargo build` and `cargo clean`.

use std::io;
use std::process::{ExitStatus, Stdio};

use cargo_metadata::Metadata;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use wardian_project::BuildListener;

use super::output::{CargoOutcome, OutputParser};
use super::target::Directories;
use super::{BuildError, TARGET};
use crate::manifest::Package;
use crate::toolchain;
use crate::users::CRATES_WRITTEN;

const PROFILE: [&str; 3] = ["--release", "--target", TARGET];

const NO_BUILD_DIRECTORY: &str = "missing field `build_directory`";

pub(super) async fn directories(package: &Package, listener: BuildListener<'_>) -> Result<Directories, BuildError> {
    let mut command = cargo("metadata", package);
    command.args(["--quiet", "--no-deps", "--format-version", "1"]);
    let output = spawn(&mut command)?.wait_with_output().await.map_err(BuildError::LostCargo)?;
    let mut parser = OutputParser::new(package.manifest.path(), listener);
    for line in String::from_utf8_lossy(&output.stderr).lines() {
        parser.stderr(line);
    }
    parser.finish(output.status).result?;
    let metadata: Metadata =
        serde_json::from_slice(&output.stdout).map_err(|error| BuildError::OldToolchain(error.to_string()))?;
    let build_directory =
        metadata.build_directory.ok_or_else(|| BuildError::OldToolchain(NO_BUILD_DIRECTORY.into()))?;
    Ok(Directories { target_directory: metadata.target_directory.into(), build_directory: build_directory.into() })
}

/// Fails only if cargo could not be run or its output could not be read. The build's own error is in the outcome.
pub(super) async fn build(package: &Package, listener: BuildListener<'_>) -> Result<CargoOutcome, BuildError> {
    let mut command = cargo("build", package);
    command.args(PROFILE).args(["--lib", "--message-format", "json"]).env(CRATES_WRITTEN, "1");
    // Cargo would build the default members instead of the package. The package is named only in that case, because a
    // dependency may have the same name.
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
    command.args(PROFILE).arg("--quiet");
    for id in ids {
        command.args(["--package", id]);
    }
    run(&mut command, package, listener).await?.result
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

async fn run(cargo: &mut Command, package: &Package, listener: BuildListener<'_>) -> Result<CargoOutcome, BuildError> {
    let mut parser = OutputParser::new(package.manifest.path(), listener);
    let status = read_until_exit(spawn(cargo)?, &mut parser).await.map_err(BuildError::LostCargo)?;
    Ok(parser.finish(status))
}

async fn read_until_exit(mut cargo: Child, parser: &mut OutputParser<'_>) -> io::Result<ExitStatus> {
    // The lines are read as bytes, because a build script may print anything.
    let mut stdout = BufReader::new(cargo.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).split(b'\n');
    let mut stderr = BufReader::new(cargo.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?).split(b'\n');
    let mut stdout_is_open = true;
    let mut stderr_is_open = true;
    loop {
        tokio::select! {
            biased;
            line = stdout.next_segment(), if stdout_is_open => match line? {
                Some(line) => parser.stdout(&line),
                None => stdout_is_open = false,
            },
            line = stderr.next_segment(), if stderr_is_open => match line? {
                Some(line) => parser.stderr(String::from_utf8_lossy(&line).trim_end()),
                None => stderr_is_open = false,
            },
            else => return cargo.wait().await,
        }
    }
}
