//! The messages on the control socket, which joins the service to a supervisor's standard input.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::JailView;

/// Each message is one line of JSON. When the socket closes, the supervisor kills its tree.
#[derive(Serialize, Deserialize)]
pub(super) enum ControlMessage {
    /// Answer with one byte, which carries a new TCP socket.
    Socket,
    Run {
        command: Box<JailCommand>,
        /// What the supervisor is to confine the command to, with Landlock.
        view: Option<Box<JailView>>,
    },
    Interrupt,
}

/// A command is sent on the control socket, so that no secret shows in the list of processes.
#[derive(Serialize, Deserialize)]
pub(crate) struct JailCommand {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// The whole environment. Nothing is inherited.
    pub environment: BTreeMap<String, String>,
    pub directory: PathBuf,
    /// A folder that the supervisor holds a lock on, for as long as anything of its tree lives.
    pub lock: PathBuf,
}

/// The supervisor's exit codes.
pub(super) const SUCCEEDED: u8 = 0;
pub(super) const FAILED: u8 = 1;
pub(super) const KILLED: u8 = 137;
