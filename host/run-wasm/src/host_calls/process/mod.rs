//! Runs an executable with the folder, environment and input that a guest has chosen.

mod environment;
mod launch;

use std::future::pending;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, Command};
use tokio::time::timeout;
use wardian_run::host_call::{HostCallError, HostCallOutput, Process, ProcessEnd};
use wardian_sandbox::ReadableDirectories;

pub(super) use self::launch::Launch;
use super::command::read_into;

/// How long a command that has timed out gets to end after `SIGTERM`, before `SIGKILL`.
const GRACE: Duration = Duration::from_secs(2);

const SIGNAL_NAMES: [(Signal, &str); 20] = [
    (Signal::ABORT, "SIGABRT"),
    (Signal::ALARM, "SIGALRM"),
    (Signal::BUS, "SIGBUS"),
    (Signal::FPE, "SIGFPE"),
    (Signal::HUP, "SIGHUP"),
    (Signal::ILL, "SIGILL"),
    (Signal::INT, "SIGINT"),
    (Signal::IO, "SIGIO"),
    (Signal::KILL, "SIGKILL"),
    (Signal::PIPE, "SIGPIPE"),
    (Signal::PROF, "SIGPROF"),
    (Signal::QUIT, "SIGQUIT"),
    (Signal::SEGV, "SIGSEGV"),
    (Signal::SYS, "SIGSYS"),
    (Signal::TERM, "SIGTERM"),
    (Signal::TRAP, "SIGTRAP"),
    (Signal::USR1, "SIGUSR1"),
    (Signal::USR2, "SIGUSR2"),
    (Signal::XCPU, "SIGXCPU"),
    (Signal::XFSZ, "SIGXFSZ"),
];

/// Checks what the guest asks for beyond the program itself, which the run has checked.
pub(super) fn prepare(
    process: Process,
    program_directory: &Path,
    directories: &ReadableDirectories,
) -> Result<Launch, HostCallError> {
    Launch::new(process, program_directory, directories, &std::env::vars_os().collect())
}

pub(super) async fn run(launch: Launch, max_bytes: usize) -> Result<HostCallOutput, HostCallError> {
    let spawned = launch.command.and_then(|command| spawn(command, launch.stdin.is_some(), launch.timeout.is_some()));
    let mut child = match spawned {
        Ok(child) => child,
        Err(error) => return launch::not_started(&launch.program, &error),
    };
    let mut group = ProcessGroup(if launch.timeout.is_some() { pid(&child) } else { None });
    let mut end = ProcessEnd::default();
    let stdin = child.stdin.take();
    let finished = {
        let mut finish = pin!(async {
            tokio::select! {
                status = collect(&mut child, &mut end.stdout, &mut end.stderr, max_bytes) => status,
                never = feed(stdin, launch.stdin.unwrap_or_default()) => never,
            }
        });
        match timeout(launch.timeout.unwrap_or(Duration::MAX), &mut finish).await {
            Ok(status) => Some(status?),
            Err(_) => {
                end.timed_out = true;
                group.signal(Signal::TERM);
                let status = timeout(GRACE, &mut finish).await.ok().transpose()?;
                group.signal(Signal::KILL);
                status
            }
        }
    };
    let status = match finished {
        Some(status) => status,
        None => kill(&mut child).await?,
    };
    group.release();
    end.status = status.code();
    end.signal = status.signal().map(signal_name);
    Ok(HostCallOutput::Ended(end))
}

fn spawn(mut command: Command, has_input: bool, has_timeout: bool) -> std::io::Result<Child> {
    command.stdin(if has_input { Stdio::piped() } else { Stdio::null() });
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    // A timeout must also end what the command has started. Any other command stays in the host's group, which the
    // Pulumi CLI ends as a whole.
    if has_timeout {
        command.process_group(0);
    }
    command.spawn()
}

/// Writes the command's input while its output is read, and never returns.
async fn feed<T>(pipe: Option<ChildStdin>, input: Vec<u8>) -> T {
    if let Some(mut pipe) = pipe {
        // A command need not read all of its input.
        let _ = pipe.write_all(&input).await;
    }
    pending().await
}

/// Reads the output to its end, and waits for the command. What has been read stays if this is dropped.
async fn collect(
    child: &mut Child,
    stdout: &mut Vec<u8>,
    stderr: &mut Vec<u8>,
    max_bytes: usize,
) -> Result<ExitStatus, HostCallError> {
    let stdout = read_into(stdout, child.stdout.take(), max_bytes);
    let stderr = read_into(stderr, child.stderr.take(), max_bytes);
    tokio::try_join!(stdout, stderr)?;
    wait(child).await
}

async fn kill(child: &mut Child) -> Result<ExitStatus, HostCallError> {
    // It has had its group's signal, unless it has left the group.
    let _ = child.start_kill();
    wait(child).await
}

async fn wait(child: &mut Child) -> Result<ExitStatus, HostCallError> {
    child.wait().await.map_err(|error| HostCallError::Failed(format!("cannot wait for its end: {error}")))
}

fn pid(child: &Child) -> Option<Pid> {
    Pid::from_raw(child.id()?.try_into().ok()?)
}

fn signal_name(number: i32) -> String {
    let known = SIGNAL_NAMES.iter().find(|(signal, _)| signal.as_raw() == number);
    known.map_or_else(|| format!("SIG{number}"), |(_, name)| (*name).to_owned())
}

/// A command's own process group, if it has one. Dropping this kills the group, unless it has been released.
struct ProcessGroup(Option<Pid>);

impl ProcessGroup {
    fn signal(&self, signal: Signal) {
        if let Some(leader) = self.0 {
            // The group may have ended already.
            let _ = kill_process_group(leader, signal);
        }
    }

    fn release(&mut self) {
        self.0 = None;
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}
