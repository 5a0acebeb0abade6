//! What passes between the service and a keeper, on a socket that is the keeper's standard input.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::View;

/// One line of JSON. The end of the line's input means "kill everything".
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// Answer with one byte, which carries a new TCP socket.
    Socket,
    Run {
        command: Box<Command>,
        /// What the keeper is to confine the command to, with Landlock.
        view: Option<Box<View>>,
    },
    Interrupt,
}

/// It travels on the line, so that no secret shows in the list of processes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Command {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// All of it.
    pub environment: BTreeMap<String, String>,
    pub directory: PathBuf,
    /// A folder that the keeper holds a lock on, for as long as anything of its tree lives.
    pub lock: PathBuf,
}

/// The keeper's exit codes.
pub(super) const SUCCEEDED: u8 = 0;
pub(super) const FAILED: u8 = 1;
pub(super) const CUT_OFF: u8 = 137;
