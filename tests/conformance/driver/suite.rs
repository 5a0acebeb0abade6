//! The suite's processes and folders: the runner, the language plugin, and the stub that stands in for the web.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use wardian_harness::Tools;

use crate::runner::{Preparation, Runner};

/// The one test that has the engine fetch URLs. They name its own data, as it is published on this host.
pub const STUBBED_TEST: &str = "l2-resource-asset-archive";
const STUBBED_HOST: &str = "raw.githubusercontent.com";

/// What cargo and rustup need to find themselves, and hooks to find their commands.
const INHERITED: [&str; 6] = ["PATH", "HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "TMPDIR"];

/// Dropping it ends its processes.
pub struct Suite {
    pub runner: Runner,
    log: PathBuf,
    _processes: [Child; 3],
    _lock: File,
}

impl Suite {
    /// Every path is the same in each run, so that what was built in one serves the next.
    pub async fn start(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder.join(".cargo"))?;
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().with_context(|| format!("another run is using {}", folder.display()))?;
        let own = Tools::checkout().join("tests/conformance");
        fs::copy(own.join("cargo-config.toml"), folder.join(".cargo/config.toml"))?;
        let (work, certificate, log) = (folder.join("work"), folder.join("stub.pem"), folder.join("log"));
        fs::write(&log, "")?;

        let mut stub = command(&Tools::pinned("conformance-stub"), &log)?;
        stub.arg(STUBBED_HOST).arg(work.join("source").join(STUBBED_TEST)).arg(&certificate);
        let (stub, proxy) = announced(stub).await?;

        let mut runner = command(&Tools::pinned("pulumi-test-language"), &log)?;
        runner.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, format!("http://{proxy}"))));
        runner.env("SSL_CERT_FILE", certificate).env("PULUMI_HOME", folder.join("home"));
        // The snapshots hold upstream's programs and schemas, so they are written afresh and never committed.
        runner.env("PULUMI_ACCEPT", "1").env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true");
        let (runner, engine) = announced(runner).await?;

        let mut plugin = command(&Tools::language_plugin(), &log)?;
        plugin.arg(&engine).env("WARDIAN_CACHE_DIR", folder.join("compiled"));
        plugin.env("CARGO_TARGET_DIR", folder.join("target")).env("CARGO_NET_OFFLINE", "true");
        // Without this, cargo ignores `checksum-freshness`.
        plugin.env("RUSTC_BOOTSTRAP", "1");
        let (plugin, port) = announced(plugin).await?;

        let text = |path: PathBuf| path.to_str().map(String::from).context("a path is not valid Unicode");
        let preparation = Preparation {
            language_plugin_name: "wasm".into(),
            language_plugin_target: format!("127.0.0.1:{port}"),
            snapshot_directory: text(folder.join("snapshots"))?,
            temporary_directory: text(work)?,
            core_sdk_directory: text(Tools::checkout().join("guest-sdk"))?,
            policy_pack_directory: text(own.join("policies"))?,
            providers_directory: text(own.join("providers"))?,
        };
        let prepared = Runner::prepare(&engine, preparation).await?;
        Ok(Self { runner: prepared, log, _processes: [plugin, runner, stub], _lock: lock })
    }

    pub fn log_length(&self) -> io::Result<u64> {
        Ok(self.log.metadata()?.len())
    }

    /// What the processes have printed since the log had this length. Programs' reports go there.
    pub fn log_since(&self, length: u64) -> io::Result<String> {
        let (mut file, mut bytes) = (File::open(&self.log)?, Vec::new());
        file.seek(SeekFrom::Start(length))?;
        file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn command(program: &Path, log: &Path) -> io::Result<Command> {
    let mut command = Command::new(program);
    command.env_clear().envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::options().append(true).open(log)?);
    command.kill_on_drop(true);
    Ok(command)
}

/// Starts a server, and reads where it listens from its first line.
async fn announced(mut command: Command) -> Result<(Child, String)> {
    let program = command.as_std().get_program().display().to_string();
    let mut child = command.spawn().with_context(|| format!("cannot start {program}"))?;
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().context("it has no standard output")?).read_line(&mut line).await?;
    ensure!(!line.trim().is_empty(), "{program} ended without printing its address");
    Ok((child, line.trim().to_owned()))
}
