//! Checks the Pulumi CLI, and the language plugin that it would start.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use semver::Version;
use tokio::process::Command;
use wardian_project::doctor::{Finding, on_path};
use wardian_run::OLDEST_CLI;

use crate::installation::{PLUGIN, VERSION, pulumi_plugins};

const TESTED_PULUMI: Version = Version::new(3, 277, 0);

/// How long a tool gets to print its version.
const VERSION_TIMEOUT: Duration = Duration::from_secs(20);

pub async fn cli() -> Finding {
    let help = "install it from https://www.pulumi.com/docs/install, and put it on PATH";
    let Some(path) = on_path("pulumi") else { return Finding::broken("`pulumi` is not on PATH", help) };
    let Some(printed) = first_line(&path, "version").await else {
        return Finding::broken(format!("{} does not run", path.display()), help);
    };
    match Version::parse(printed.trim_start_matches('v')) {
        Ok(version) if wardian_run::is_too_old_cli(&version) => {
            Finding::broken(format!("pulumi {version} is older than {OLDEST_CLI}, the oldest that works"), help)
        }
        Ok(version) if version < TESTED_PULUMI => Finding::warning(
            format!("pulumi {version} is older than the {TESTED_PULUMI} that Wardian is tested with"),
            help,
        ),
        _ => Finding::fine(format!("pulumi {}, at {}", printed.trim_start_matches('v'), path.display())),
    }
}

/// Pulumi uses the plugin on `PATH`, or else the newest plugin that it has installed.
pub async fn plugin() -> Finding {
    let ignores_path = env::var("PULUMI_IGNORE_AMBIENT_PLUGINS").is_ok_and(|flag| flag == "true" || flag == "1");
    let ambient = if ignores_path { None } else { on_path(PLUGIN) };
    let is_ambient = ambient.is_some();
    let help = if is_ambient { "run `wardian setup`, and take that file off PATH" } else { "run `wardian setup`" };
    let Some(path) = ambient.or_else(installed_plugin) else {
        return Finding::broken(format!("Pulumi cannot find {PLUGIN}"), help);
    };
    let Some(printed) = first_line(&path, "--version").await else {
        return Finding::broken(format!("{} does not run", path.display()), help);
    };
    if printed != format!("{PLUGIN} {VERSION}") {
        let help = if is_ambient { help } else { "remove that file's folder, and run `wardian setup`" };
        return Finding::warning(format!("{} is {printed}, and this is Wardian {VERSION}", path.display()), help);
    }
    if is_ambient {
        return Finding::warning(format!("{} is on PATH, so Pulumi warns in each command", path.display()), help);
    }
    Finding::fine(format!("{printed}, at {}", path.display()))
}

fn installed_plugin() -> Option<PathBuf> {
    let versions = fs::read_dir(pulumi_plugins()?).ok()?.flatten().filter_map(|entry| {
        let version = Version::parse(entry.file_name().to_str()?.strip_prefix("language-wasm-v")?).ok()?;
        Some((version, entry.path().join(PLUGIN)))
    });
    versions.filter(|(_, path)| path.is_file()).max().map(|(_, path)| path)
}

/// The first line that a program prints, if it succeeds.
async fn first_line(program: impl AsRef<OsStr>, argument: &str) -> Option<String> {
    let mut command = Command::new(program);
    command.arg(argument).env("PULUMI_SKIP_UPDATE_CHECK", "true").stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(VERSION_TIMEOUT, command.output()).await.ok()?.ok()?;
    if !output.status.success() {
        return None;
    }
    Some(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().trim().to_owned())
}
