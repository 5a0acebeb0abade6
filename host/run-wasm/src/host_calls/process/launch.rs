//! Decides which executable a guest's request names, and where it runs.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{Access, access};
use rustix::io::Errno;
use tokio::process::Command;
use wardian_run::host_call::{HostCallError, HostCallOutput, Process};
use wardian_sandbox::{DirectoryError, ReadableDirectories};

use super::environment::{self, Variables};

/// Where programs are looked for if the host has no `PATH`, as by `execvp`.
const DEFAULT_PATH: &str = "/bin:/usr/bin";

const ERROR_NAMES: [(Errno, &str); 13] = [
    (Errno::ACCESS, "EACCES"),
    (Errno::AGAIN, "EAGAIN"),
    (Errno::INVAL, "EINVAL"),
    (Errno::LOOP, "ELOOP"),
    (Errno::MFILE, "EMFILE"),
    (Errno::NAMETOOLONG, "ENAMETOOLONG"),
    (Errno::NOENT, "ENOENT"),
    (Errno::NOEXEC, "ENOEXEC"),
    (Errno::NOMEM, "ENOMEM"),
    (Errno::NOTDIR, "ENOTDIR"),
    (Errno::PERM, "EPERM"),
    (Errno::TOOBIG, "E2BIG"),
    (Errno::TXTBSY, "ETXTBSY"),
];

/// A command that has passed every check, and is ready to be started.
pub(crate) struct Launch {
    pub(super) program: String,
    /// An error here goes to the guest, as if spawning the command had failed.
    pub(super) command: io::Result<Command>,
    pub(super) stdin: Option<Vec<u8>>,
    pub(super) timeout: Option<Duration>,
}

impl Launch {
    /// `host` is the host's own environment.
    pub(super) fn new(
        process: Process,
        program_directory: &Path,
        directories: &ReadableDirectories,
        host: &Variables,
    ) -> Result<Self, HostCallError> {
        let variables = environment::for_command(&process, program_directory, host).map_err(HostCallError::Failed)?;
        let Process { program, arguments, directory, stdin, timeout, .. } = process;
        let directory = match directory.map(|directory| directories.resolve(&program_directory.join(directory))) {
            None => Ok(program_directory.to_owned()),
            Some(Ok(real)) => Ok(real),
            Some(Err(DirectoryError::Denied(denial))) => return Err(HostCallError::Denied(denial)),
            Some(Err(DirectoryError::Missing)) => Err(io::Error::from(Errno::NOENT)),
            Some(Err(DirectoryError::NotDirectory)) => Err(io::Error::from(Errno::NOTDIR)),
        };
        let command = directory.and_then(|directory| {
            let mut command = Command::new(find(&program, program_directory, host)?);
            command.arg0(&program).args(arguments).env_clear().envs(variables);
            if directory != Path::new("") {
                command.current_dir(directory);
            }
            Ok(command)
        });
        Ok(Self { program, command, stdin, timeout })
    }
}

/// The executable's absolute path. The grant names it, so neither the guest's `PATH` nor its directory is searched.
fn find(program: &str, program_directory: &Path, host: &Variables) -> io::Result<PathBuf> {
    if program.contains('/') {
        return std::path::absolute(program_directory.join(program));
    }
    let search_path = host.get(OsStr::new("PATH")).map_or(OsStr::new(DEFAULT_PATH), |path| path);
    let mut error = Errno::NOENT;
    for folder in std::env::split_paths(search_path) {
        let candidate = program_directory.join(folder).join(program);
        if candidate.is_file() {
            if access(&candidate, Access::EXEC_OK).is_ok() {
                return std::path::absolute(candidate);
            }
            error = Errno::ACCESS;
        }
    }
    Err(error.into())
}

pub(super) fn not_started(program: &str, error: &io::Error) -> Result<HostCallOutput, HostCallError> {
    // The standard library refuses a NUL in an argument by itself, with no error number.
    let is_invalid = error.kind() == io::ErrorKind::InvalidInput;
    let number = if is_invalid { Some(Errno::INVAL) } else { Errno::from_io_error(error) };
    match ERROR_NAMES.iter().find(|(known, _)| Some(*known) == number) {
        Some((_, name)) => Ok(HostCallOutput::NotStarted((*name).to_owned())),
        None => Err(HostCallError::Failed(format!("cannot run `{program}`: {error}"))),
    }
}
