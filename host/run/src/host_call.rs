//! What a guest may ask the host to do for it, since its sandbox has no network and no processes.

use std::collections::BTreeMap;
use std::time::Duration;

use url::Url;
use wardian_grants::Denial;

/// Work for the driver. The authorizer has allowed it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HostCall {
    Http {
        method: String,
        url: Url,
        headers: Vec<(String, Vec<u8>)>,
        body: Vec<u8>,
        /// If this is false, a redirect is itself the response.
        follows_redirects: bool,
        /// How long the server may stay silent, before its response and within it.
        timeout: Option<Duration>,
    },
    /// An executable, run without a shell.
    Command {
        program: String,
        arguments: Vec<String>,
    },
    Process(Process),
    /// A zip file of a folder, which is relative to the program's. The driver checks that the guest may read it.
    Zip {
        folder: String,
    },
}

/// Like [`HostCall::Command`], with more to choose, and with a result whatever the exit status.
///
/// The authorizer has allowed only the program. The driver checks the directory and the environment.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Process {
    pub program: String,
    pub arguments: Vec<String>,
    /// Relative to the program's folder, which is also the default.
    pub directory: Option<String>,
    /// With `None` the command gets the host's environment.
    pub environment: Option<BTreeMap<String, String>>,
    /// The host's variables that the command gets besides `environment`.
    pub inherit: Vec<String>,
    pub stdin: Option<Vec<u8>>,
    pub timeout: Option<Duration>,
}

/// How a [`Process`] ended.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ProcessEnd {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    /// Such as `SIGTERM`.
    pub signal: Option<String>,
    pub timed_out: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HostCallOutput {
    /// Header names are in lower case. `url` is the one that answered, which a mock or an old recording does not say.
    Response {
        status: u16,
        headers: Vec<(String, Vec<u8>)>,
        body: Vec<u8>,
        url: Option<String>,
    },
    /// A command that a signal ended has no status.
    Exited {
        status: Option<i32>,
        stdout: Vec<u8>,
        stderr: Vec<u8>,
    },
    Ended(ProcessEnd),
    /// A [`Process`] could not start. This is the system's name for the error, such as `ENOENT`. It is also
    /// `ETIMEDOUT` for a request whose server stayed silent past the request's own timeout.
    NotStarted(String),
    /// `path` is as a provider can open it.
    Zipped {
        path: String,
        sha256: Vec<u8>,
    },
    /// It was not carried out, and the program is to go on as it would in a preview.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HostCallError {
    Failed(String),
    /// A redirect led to a host that is not granted, or a command's directory is not granted.
    Denied(Denial),
    /// The result is over the limit on a value's size.
    TooLarge,
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
