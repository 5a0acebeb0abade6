//! What a guest may ask the host to do for it, since its sandbox has no network and no processes.

use url::Url;
use wardian_grants::Denial;

/// Work for the driver. The authorizer has allowed it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HostCall {
    Http {
        method: String,
        url: Url,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    },
    /// An executable, run without a shell.
    Command {
        program: String,
        arguments: Vec<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HostCallOutput {
    /// Header names are in lower case.
    Response { status: u16, headers: Vec<(String, String)>, body: Vec<u8> },
    /// A command that a signal ended has no status.
    Exited { status: Option<i32>, stdout: Vec<u8>, stderr: Vec<u8> },
    /// It was not carried out, and the program is to go on as it would in a preview.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HostCallError {
    Failed(String),
    /// A redirect led to a host that is not granted.
    Denied(Denial),
    /// The result is over the limit on a value's size.
    TooLarge,
}
