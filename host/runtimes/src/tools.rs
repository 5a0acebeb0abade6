//! Runs the user's own tools, such as a package manager.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::process::Command;
use tokio::sync::mpsc;
use wardian_project::doctor::Finding;
use wardian_project::{BuildEvent, BuildListener, Tool};

/// Each message is complete, so no variant has a `source()`.
#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("`{tool}` does not run: {cause}; install it and put it on PATH, or set the runtime option `{option}`")]
    DoesNotRun { tool: String, cause: io::Error, option: &'static str },
    #[error("`{command}` failed in {} ({status}); fix what it has printed", folder.display())]
    Failed { command: String, folder: PathBuf, status: ExitStatus },
}

/// A command that has no input, and is killed when its future is dropped.
pub fn command(program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// Runs one step of an installation, and shows it. `option` is the runtime option that chooses another tool.
pub async fn install(command: Command, option: &'static str, listener: BuildListener<'_>) -> Result<(), InstallError> {
    let plain = command.as_std();
    let tool = plain.get_program().to_string_lossy().into_owned();
    let arguments = Vec::from_iter(plain.get_args().map(OsStr::to_string_lossy));
    let shown = format!("{tool} {}", arguments.join(" "));
    let folder = plain.get_current_dir().unwrap_or(Path::new(".")).to_owned();
    listener(BuildEvent::Status(format!("Running `{shown}`")));
    let status = run_showing(command, listener).await;
    let status = status.map_err(|cause| InstallError::DoesNotRun { tool, cause, option })?;
    if !status.success() {
        return Err(InstallError::Failed { command: shown, folder, status });
    }
    Ok(())
}

/// Runs a command to its end, and gives the listener each line that it prints.
async fn run_showing(mut command: Command, listener: BuildListener<'_>) -> io::Result<ExitStatus> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (sender, mut events) = mpsc::unbounded_channel();
    let stdout = forward(child.stdout.take(), BuildEvent::Status, sender.clone());
    let stderr = forward(child.stderr.take(), BuildEvent::Diagnostic, sender);
    let show = async {
        while let Some(event) = events.recv().await {
            listener(event);
        }
    };
    tokio::join!(stdout, stderr, show);
    child.wait().await
}

/// `None` if the tool does not run. It runs in `folder`, since a project may choose its own version.
pub async fn version(name: &'static str, folder: &Path) -> Option<Tool> {
    let output = command(name, folder).arg("--version").output().await.ok()?;
    if !output.status.success() {
        return None;
    }
    // Such as `11.1.0`, `uv 0.9.2` or `Poetry (version 2.2.1)`.
    let mut words = str::from_utf8(&output.stdout).ok()?.split([' ', '\n', ')']);
    let version = words.find(|word| word.starts_with(|letter: char| letter.is_ascii_digit()))?;
    Some(Tool { name, version: version.trim().to_owned() })
}

/// The finding of `wardian doctor` for a package manager. A program runs without one, so its absence is a warning.
pub async fn examine_installer(name: &'static str, folder: &Path) -> Finding {
    match version(name, folder).await {
        Some(tool) => Finding::fine(format!("{name} {}", tool.version)),
        None => Finding::warning(
            format!("`{name}` does not run, and `pulumi install` needs it"),
            "install it, and put it on PATH",
        ),
    }
}

async fn forward(
    stream: Option<impl AsyncRead + Unpin>,
    to_event: fn(String) -> BuildEvent,
    sender: mpsc::UnboundedSender<BuildEvent>,
) {
    let Some(stream) = stream else { return };
    let mut lines = BufReader::new(stream).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        _ = sender.send(to_event(String::from_utf8_lossy(&line).trim_end().to_owned()));
    }
}
