//! The user's cargo and rustc.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;
use wardian_project::Tool;

/// The tool that the variable `CARGO` or `RUSTC` names, or else the one on `PATH`.
pub(crate) fn executable(name: &str) -> PathBuf {
    env::var_os(name.to_uppercase()).filter(|value| !value.is_empty()).unwrap_or_else(|| name.into()).into()
}

/// The variables that the tools get. Pulumi's and Wardian's own are about a deployment and not its build: some hold
/// passphrases, and some differ in each command.
pub(crate) fn environment() -> BTreeMap<OsString, OsString> {
    let is_withheld = |name: &[u8]| name.starts_with(b"PULUMI_") || name.starts_with(b"WARDIAN_");
    env::vars_os().filter(|(name, _)| !is_withheld(name.as_encoded_bytes())).collect()
}

/// Runs in `directory`, so that the project's `rust-toolchain.toml` and `.cargo/config.toml` apply.
pub(crate) fn command(name: &str, directory: &Path) -> Command {
    let mut command = Command::new(executable(name));
    command.env_clear().envs(environment()).current_dir(directory).stdin(Stdio::null()).kill_on_drop(true);
    command
}

pub(crate) async fn versions(directory: &Path) -> Vec<Tool> {
    let (cargo, rustc) = tokio::join!(version("cargo", directory), version("rustc", directory));
    cargo.into_iter().chain(rustc).collect()
}

pub(crate) async fn version(name: &'static str, directory: &Path) -> Option<Tool> {
    // A question about versions should not make rustup download a toolchain.
    let output = command(name, directory).env("RUSTUP_AUTO_INSTALL", "0").arg("--version").output().await.ok()?;
    let version = str::from_utf8(&output.stdout).ok()?.split_whitespace().nth(1)?.to_owned();
    output.status.success().then_some(Tool { name, version })
}
