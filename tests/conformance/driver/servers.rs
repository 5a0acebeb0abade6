//! The suite's child processes, and the log that they share.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStdout, Command};

/// What cargo and rustup need to find themselves, and hooks to find their commands.
const INHERITED: [&str; 6] = ["PATH", "HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "TMPDIR"];

/// Dropping it ends its processes.
pub struct Servers {
    log: PathBuf,
    children: Vec<Child>,
}

/// A command that inherits almost none of the environment.
pub fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    command
}

impl Servers {
    pub fn new(log: PathBuf) -> io::Result<Self> {
        fs::write(&log, "")?;
        Ok(Self { log, children: Vec::new() })
    }

    /// Starts a server, and returns its address. The server's first line is that address, or a port on loopback.
    pub async fn start(&mut self, mut command: Command) -> Result<String> {
        let program = command.as_std().get_program().display().to_string();
        let log = File::options().append(true).open(&self.log)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.try_clone()?).kill_on_drop(true);
        let mut child = command.spawn().with_context(|| format!("cannot start {program}"))?;
        let mut output = BufReader::new(child.stdout.take().context("it has no standard output")?);
        self.children.push(child);

        let mut line = String::new();
        output.read_line(&mut line).await?;
        let line = line.trim();
        ensure!(!line.is_empty(), "{program} ended without printing its address");
        tokio::spawn(copy_to_log(output, log));
        Ok(if line.contains(':') { line.to_owned() } else { format!("127.0.0.1:{line}") })
    }

    pub fn log_length(&self) -> io::Result<u64> {
        Ok(self.log.metadata()?.len())
    }

    /// What the processes have printed since the log had this length. Programs' reports go there.
    pub fn log_since(&self, length: u64) -> io::Result<String> {
        let mut file = File::open(&self.log)?;
        file.seek(SeekFrom::Start(length))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// A native program prints to its language host's output, and would block if nothing read that.
async fn copy_to_log(mut output: BufReader<ChildStdout>, mut log: File) -> io::Result<()> {
    let mut line = Vec::new();
    while output.read_until(b'\n', &mut line).await? > 0 {
        log.write_all(&line)?;
        line.clear();
    }
    Ok(())
}
