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
    match env::var_os(name.to_uppercase()) {
        Some(chosen) if !chosen.is_empty() => chosen.into(),
        _ => name.into(),
    }
}

/// The variables that the tools get. Pulumi's and Wardian's variables are withheld, since they are about a deployment
/// and not its build: some hold passphrases, and some differ in each command.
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
    // Asking for a version should not make rustup download a toolchain.
    let output = command(name, directory).env("RUSTUP_AUTO_INSTALL", "0").arg("--version").output().await.ok()?;
    if !output.status.success() {
        return None;
    }
    let printed = str::from_utf8(&output.stdout).ok()?;
    let version = printed.split_whitespace().nth(1)?.to_owned();
    Some(Tool { name, version })
}
