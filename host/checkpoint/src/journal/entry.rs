//! One entry of a journal, as the engine sends it.

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::{JOURNAL_VERSION, JournalError};
use crate::state::{Deployment, or_default};
use crate::{PendingStep, Resource};

/// A field that ends in `_old` is an index in the base state. One that ends in `_new` is the ID of the step that added
/// a resource in this journal.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JournalEntry {
    version: i64,
    kind: i64,
    /// The entry's ID, which is unique in its journal. An entry that is sent again keeps its ID.
    #[serde(rename = "sequenceID")]
    pub sequence: i64,
    /// The step that it is about.
    #[serde(rename = "operationID")]
    pub(super) step_id: i64,
    pub(super) remove_old: Option<usize>,
    pub(super) remove_new: Option<i64>,
    pub(super) pending_replacement_old: Option<usize>,
    pub(super) pending_replacement_new: Option<i64>,
    pub(super) delete_old: Option<usize>,
    pub(super) delete_new: Option<i64>,
    pub(super) state: Option<Resource>,
    #[serde(rename = "operation")]
    pub(super) step: Option<PendingStep>,
    pub(super) is_refresh: bool,
    pub(super) requires_byte_string: bool,
    #[serde(deserialize_with = "or_default")]
    pub(super) snippets: Vec<Json>,
    pub(super) new_snapshot: Option<Deployment>,
    pub(super) extension_ref: Option<String>,
    pub(super) extension: Option<Box<RawValue>>,
    pub(super) layout: Vec<LayoutItem>,
    pub(super) states: Vec<Resource>,
    pub(super) base_state_patches: Vec<BasePatch>,
    pub(super) new_state_patches: Vec<NewPatch>,
    secrets_provider: Json,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Begin,
    Success,
    Failure,
    RefreshSuccess,
    Outputs,
    Write,
    SecretsManager,
    RebuiltBaseState,
    Extension,
    Snippets,
    StateMigration,
}

/// Each kind is at the index that is its number on the wire.
const KINDS: [Kind; 11] = [
    Kind::Begin,
    Kind::Success,
    Kind::Failure,
    Kind::RefreshSuccess,
    Kind::Outputs,
    Kind::Write,
    Kind::SecretsManager,
    Kind::RebuiltBaseState,
    Kind::Extension,
    Kind::Snippets,
    Kind::StateMigration,
];

/// One place in the base state that a migration leaves. Exactly one of the fields is set.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LayoutItem {
    pub base_index: Option<usize>,
    pub state_index: Option<usize>,
}

#[derive(Debug, Deserialize)]
pub(super) struct BasePatch {
    pub index: usize,
    pub state: Resource,
}

#[derive(Debug, Deserialize)]
pub(super) struct NewPatch {
    #[serde(rename = "operationID")]
    pub step_id: i64,
    pub state: Resource,
}

impl JournalEntry {
    /// The step that the engine will start once this entry is stored, if there is one.
    pub fn begins(&self) -> Option<&PendingStep> {
        if self.kind() == Ok(Kind::Begin) { self.step.as_ref() } else { None }
    }

    /// The resource whose outputs the program has registered, if this entry is about that.
    pub fn registers_outputs(&self) -> Option<&Resource> {
        if self.kind() == Ok(Kind::Outputs) { self.state.as_ref() } else { None }
    }

    /// The type of the provider that encrypts the engine's secrets, if this entry names it.
    pub fn secrets_provider(&self) -> Option<&str> {
        self.secrets_provider["type"].as_str()
    }

    /// Fails if no replayer could take the entry, whatever came before it.
    pub fn check(&self) -> Result<(), JournalError> {
        self.kind().map(drop)
    }

    pub fn has_snippets(&self) -> bool {
        !self.snippets.is_empty() || self.new_snapshot.as_ref().is_some_and(|base| !base.snippets.is_empty())
    }

    pub(super) fn kind(&self) -> Result<Kind, JournalError> {
        let kind = usize::try_from(self.kind).ok().and_then(|number| KINDS.get(number));
        let kind = *kind.ok_or(JournalError::UnknownKind(self.kind))?;
        let oldest = if kind == Kind::StateMigration { 2 } else { 1 };
        if !(oldest..=JOURNAL_VERSION).contains(&self.version) {
            return Err(JournalError::UnknownVersion(self.version));
        }
        Ok(kind)
    }
}
