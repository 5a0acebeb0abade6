//! Pulumi's HTTP backend, for the engine of one command.
//!
//! Its token opens the operation's own stack, and the outputs of the stacks that the tenant may refer to. It is served
//! only while the command runs.

mod http;
mod journal;
pub mod protocol;
mod routes;
mod secrets;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};
use tokio::sync::{Mutex, watch};
use wardian_checkpoint::{FinishedStep, State};

use self::journal::Journal;
pub use self::journal::MAX_STATE_BYTES;
use crate::{ORGANIZATION, RunningOperation, StackName};

/// Where an operation's states are kept. Each write is durable when it returns, and waits for as long as the store is
/// full or out of reach.
#[tonic::async_trait]
pub trait StateStore: Send + Sync + 'static {
    /// A state with only the outputs of a stack, under the key of the operation's tenant. `None` unless that tenant has
    /// the stack, or `owner` has shared it. The error is for the tenant to read.
    async fn read_outputs(&self, owner: &str, stack: &StackName) -> Result<Option<State>, String>;

    /// Adds a batch to the operation's journal, and its steps to the audit log.
    async fn append(&self, batch: JournalBatch) -> Result<(), Fenced>;

    /// Replaces the state of the operation's stack.
    async fn replace(&self, state: Arc<State>) -> Result<(), Fenced>;
}

/// The operation no longer has its stack, so nothing was written.
#[derive(Debug)]
pub struct Fenced;

pub struct JournalBatch {
    /// The batch's index in its journal, from 0.
    pub place: i64,
    /// A JSON list of entries.
    pub entries: String,
    /// The steps that these entries end. Their URNs are masked.
    pub steps: Vec<FinishedStep>,
}

/// What an engine may do to its stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writes {
    Nothing,
    /// One update, with a journal.
    Journal,
    Import,
}

pub(crate) struct Backend {
    operation: Arc<RunningOperation>,
    url: String,
    writes: Writes,
    /// Whether the update may start. It is `None` while the engine's own preview is still being judged.
    go_ahead: watch::Receiver<Option<bool>>,
    /// `None` until the update has started.
    journal: Mutex<Option<Journal>>,
    /// The outputs of each referenced stack, by its full name, so that they do not change during the command.
    references: Mutex<HashMap<String, Arc<State>>>,
}

impl Backend {
    pub fn new(
        operation: &Arc<RunningOperation>,
        url: String,
        writes: Writes,
        go_ahead: watch::Receiver<Option<bool>>,
    ) -> Arc<Self> {
        let operation = Arc::clone(operation);
        Arc::new(Self { operation, url, writes, go_ahead, journal: Mutex::default(), references: Mutex::default() })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// The CLI's `credentials.json`. The engine passes the token on to its providers.
    pub fn credentials(&self) -> Json {
        let token = &self.operation.backend_token;
        json!({"current": self.url, "accessTokens": {&self.url: token}, "accounts": {&self.url: {"accessToken": token}}})
    }

    /// A state as the engine reads it. It asks this backend for the secrets in it.
    pub fn for_engine(&self, state: &State) -> String {
        protocol::export(state, &self.url, ORGANIZATION, &self.operation.spec.stack)
    }
}
