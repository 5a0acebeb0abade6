//! The language hosts that the runner can be pointed at.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use tokio::process::Command;
use wardian_harness::Tools;

use crate::language::Language;
use crate::runner::Preparation;
use crate::servers::{Servers, command};

/// The runtime options of a program that Pulumi's generator wrote. The suite's hooks run these two commands.
const SANDBOX_OPTIONS: &str = r#"{"grants": {"commands": ["touch", "false"]}}"#;

/// A real interpreter can hang, and is then killed. If the driver cancelled the test instead, the runner would panic.
const LONGEST_NATIVE_RUN: &str = "60s";

#[derive(Clone, Copy)]
pub enum Host {
    /// Our plugin alone, which generates Rust.
    Rust,
    /// The stand-in for a language's own host, which runs programs in the real interpreter.
    Native(&'static Language),
    /// That stand-in for generating and installing, and our plugin for the rest.
    Sandbox(&'static Language),
}

impl Host {
    /// Every path is the same in each run, so that what was built in one serves the next.
    pub fn folder(self) -> PathBuf {
        match self {
            Self::Rust => Tools::cache().join("conformance"),
            Self::Native(language) => language.folder().join("native"),
            Self::Sandbox(language) => language.folder().join("sandbox"),
        }
    }

    /// Starts the host's processes, and returns what the runner must know of it.
    pub async fn start(self, servers: &mut Servers, engine: &str) -> Result<Preparation> {
        let folder = self.folder();
        let mut preparation = Preparation {
            snapshot_directory: text(folder.join("snapshots"))?,
            temporary_directory: text(folder.join("work"))?,
            ..Preparation::default()
        };
        match self {
            Self::Rust => {
                let own = Tools::checkout().join("tests/conformance");
                fs::create_dir_all(folder.join(".cargo"))?;
                fs::copy(own.join("cargo-config.toml"), folder.join(".cargo/config.toml"))?;
                let mut plugin = plugin(&folder, engine);
                plugin.env("CARGO_TARGET_DIR", folder.join("target")).env("CARGO_NET_OFFLINE", "true");
                // Without this, cargo ignores `checksum-freshness`.
                plugin.env("RUSTC_BOOTSTRAP", "1");

                preparation.language_plugin_name = "wasm".into();
                preparation.language_plugin_target = servers.start(plugin).await?;
                preparation.core_sdk_directory = text(Tools::checkout().join("guest-sdk"))?;
                preparation.policy_pack_directory = text(own.join("policies"))?;
                preparation.providers_directory = text(own.join("providers"))?;
            }
            Self::Native(language) => {
                preparation.language_plugin_name = language.name.into();
                preparation.language_plugin_target = servers.start(stand_in(language, engine)?).await?;
            }
            Self::Sandbox(language) => {
                let mut plugin = plugin(&folder, engine);
                plugin.env("WARDIAN_RUNTIMES", Tools::runtimes());
                let mut router = command(&Tools::pinned("conformance-router"));
                router.arg(servers.start(stand_in(language, engine)?).await?);
                router.arg(servers.start(plugin).await?);
                router.arg(SANDBOX_OPTIONS);

                preparation.language_plugin_name = language.name.into();
                preparation.language_plugin_target = servers.start(router).await?;
            }
        }
        Ok(preparation)
    }
}

fn plugin(folder: &Path, engine: &str) -> Command {
    let mut plugin = command(&Tools::language_plugin());
    plugin.arg(engine).env("WARDIAN_CACHE_DIR", folder.join("compiled"));
    plugin
}

fn stand_in(language: &'static Language, engine: &str) -> Result<Command> {
    let mut path = vec![language.interpreter_folder()];
    path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));

    let mut stand_in = command(&language.stand_in());
    stand_in.arg(engine).env("PATH", env::join_paths(path)?);
    stand_in.env("STAND_IN_CACHE", language.folder().join("packed"));
    stand_in.env("STAND_IN_LONGEST_RUN", LONGEST_NATIVE_RUN);
    stand_in.env(language.compile_cache_variable, Host::Native(language).folder().join("compiled"));
    stand_in.envs(language.variables.iter().copied());
    Ok(stand_in)
}

fn text(path: PathBuf) -> Result<String> {
    path.to_str().map(String::from).context("a path is not valid Unicode")
}
