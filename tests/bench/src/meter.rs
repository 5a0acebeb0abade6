//! What a process costs, as Linux counts it.

use std::fmt::Display;
use std::fs;
use std::io::{BufReader, Read, Seek};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A process whose clock began just before it did. Dropping it kills it.
pub struct Metered {
    /// Gone once it has been waited for.
    child: Option<Child>,
    pub id: u32,
    pub stdout: BufReader<ChildStdout>,
    pub began: Instant,
    errors: fs::File,
    description: String,
}

pub struct Cost {
    pub wall: Duration,
    /// With that of the children that it waited for.
    pub cpu: Duration,
    pub stdout: String,
}

impl Metered {
    pub fn start(command: &mut Command) -> Result<Self> {
        let description = format!("{:?} {:?}", command.get_program(), Vec::from_iter(command.get_args()));
        let errors = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
        let began = Instant::now();
        let mut child = command.spawn().with_context(|| format!("cannot start {description}; run `make bench`"))?;
        let stdout = BufReader::new(child.stdout.take().context("it has no stdout")?);
        Ok(Self { id: child.id(), child: Some(child), stdout, began, errors, description })
    }

    /// Waits for its end, which must be a success.
    pub fn finish(mut self) -> Result<Cost> {
        let mut stdout = String::new();
        let mut stderr = String::new();
        self.stdout.read_to_string(&mut stdout)?;
        let ended = self.child.take().context("it has ended already")?.wait4()?;
        let wall = self.began.elapsed();
        self.errors.rewind()?;
        self.errors.read_to_string(&mut stderr)?;
        ensure!(ended.status.success(), "{} ended with {}:\n{stdout}{stderr}", self.description, ended.status);
        Ok(Cost { wall, cpu: ended.rusage.utime + ended.rusage.stime, stdout })
    }
}

impl Drop for Metered {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            _ = child.kill().and_then(|()| child.wait());
        }
    }
}

pub fn run(command: &mut Command) -> Result<Cost> {
    Metered::start(command)?.finish()
}

/// A live process's, in bytes.
#[derive(Clone, Copy)]
pub struct Memory {
    /// The most that has been resident. The figure from `wait4` would be at least its parent's.
    pub peak: f64,
    /// What it has now that no other process shares, with the kernel's page tables for it.
    pub own: f64,
}

pub fn memory(process: u32) -> Result<Memory> {
    let status = |key| bytes(process, "status", key);
    Ok(Memory { peak: status("VmHWM:")?, own: status("RssAnon:")? + status("VmPTE:")? })
}

/// This process's memory, with each shared page counted once, and with the kernel's page tables for it.
pub fn own_memory() -> Result<f64> {
    Ok(bytes("self", "smaps_rollup", "Pss:")? + bytes("self", "status", "VmPTE:")?)
}

fn bytes(process: impl Display, file: &str, key: &str) -> Result<f64> {
    let path = format!("/proc/{process}/{file}");
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {path}; the benchmark needs Linux"))?;
    let figure = text.lines().find_map(|line| line.strip_prefix(key)?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    Ok(figure.with_context(|| format!("{path} has no {key}"))? * 1024.0)
}
