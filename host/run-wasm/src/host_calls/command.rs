//! Runs an executable, with no shell.

use std::io;
use std::path::Path;
use std::process::Stdio;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use wardian_run::host_call::{HostCallError, HostCallOutput};

/// A command gets the host's environment, apart from these variables. They unlock the stack's secrets, a recording of
/// those secrets, or a service.
pub(super) const WITHHELD: [&str; 5] = [
    "PULUMI_CONFIG_PASSPHRASE",
    "PULUMI_CONFIG_PASSPHRASE_FILE",
    "WARDIAN_RECORD_PASSPHRASE",
    "WARDIAN_TOKEN",
    "WARDIAN_TOKEN_FILE",
];

pub(crate) async fn run(
    program: &str,
    arguments: &[String],
    directory: &Path,
    max_bytes: usize,
) -> Result<HostCallOutput, HostCallError> {
    let mut command = Command::new(if program.contains('/') { directory.join(program) } else { program.into() });
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    for name in WITHHELD {
        command.env_remove(name);
    }
    if directory != Path::new("") {
        command.current_dir(directory);
    }
    let failed = |error: io::Error| HostCallError::Failed(format!("cannot run `{program}`: {error}"));
    let mut child = command.spawn().map_err(failed)?;
    let mut stdout = Vec::new();
    let mut stderr = Vec::new();
    tokio::try_join!(
        read_into(&mut stdout, child.stdout.take(), max_bytes),
        read_into(&mut stderr, child.stderr.take(), max_bytes)
    )?;
    let status = child.wait().await.map_err(failed)?;
    Ok(HostCallOutput::Exited { status: status.code(), stdout, stderr })
}

pub(super) async fn read_into(
    bytes: &mut Vec<u8>,
    pipe: Option<impl AsyncRead + Unpin>,
    max_bytes: usize,
) -> Result<(), HostCallError> {
    if let Some(pipe) = pipe {
        let read = pipe.take((max_bytes as u64).saturating_add(1)).read_to_end(bytes).await;
        read.map_err(|error| HostCallError::Failed(format!("cannot read its output: {error}")))?;
    }
    if bytes.len() > max_bytes { Err(HostCallError::TooLarge) } else { Ok(()) }
}
