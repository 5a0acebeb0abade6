//! Stacks' states, as the records hold them.

mod access;
mod outputs;
pub(crate) mod upgrade;
mod words;

use std::collections::HashSet;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use wardian_checkpoint::{FinishedStep, JournalEntry, PendingStep, Replayer, State};
use wardian_service_operation::{EngineStep, StackName, StepStatus};
use wardian_service_store::{Operation, Records, Stack, now};

pub(crate) use self::access::ClaimedStore;
pub(crate) use self::outputs::StoredOutputs;
pub(crate) use self::words::{describe_json_error, describe_state_error};
use crate::error::{Result, ServiceError};
use crate::to_proto;

/// A state or a batch of a journal is stored as this byte, which names its format, and then its JSON under gzip.
const FORMAT: u8 = 1;

/// A state's rows, which are not yet decoded.
pub(crate) struct StoredState {
    /// `None` for a stack that has never had a state.
    base: Option<Vec<u8>>,
    journal: Vec<Vec<u8>>,
}

/// A state that is ready to be stored.
#[derive(Clone)]
pub(crate) struct NewState {
    data: Vec<u8>,
    size: usize,
    resources: usize,
}

impl StoredState {
    /// The state as it is now, with all that a running operation has done so far.
    pub fn current(records: &mut Records, stack: &Stack) -> Result<Self> {
        let mut base = None;
        if stack.version > 0 {
            let missing = || ServiceError::StateMissing { stack: stack.name.clone() };
            base = Some(records.state(&stack.tenant, &stack.name, stack.version)?.ok_or_else(missing)?);
        }
        Ok(Self { base, journal: records.journal(stack)? })
    }

    pub fn of_version(records: &mut Records, stack: &Stack, version: i64) -> Result<Self> {
        let base = records.state(&stack.tenant, &stack.name, version)?;
        let base =
            base.ok_or_else(|| ServiceError::not_found("state", &format!("{} version {version}", stack.name)))?;
        Ok(Self { base: Some(base), journal: Vec::new() })
    }

    pub fn journal_batches(&self) -> usize {
        self.journal.len()
    }

    /// Replays the journal onto the base state. This blocks.
    pub fn load(self) -> Result<State> {
        self.replay().map(|(state, _)| state)
    }

    /// Like [`StoredState::load`], with the steps that the journal ends.
    pub fn replay(self) -> Result<(State, Vec<FinishedStep>)> {
        let base = match self.base {
            Some(data) => State::parse(&decode(&data)?)?,
            None => State::default(),
        };
        if self.journal.is_empty() {
            return Ok((base, Vec::new()));
        }
        // The stock CLI's entries are stored as they come, and it sends them again if an answer is lost.
        let mut applied = HashSet::new();
        let mut steps = Vec::new();
        let mut replayer = Replayer::new(base);
        for batch in self.journal {
            let entries: Vec<JournalEntry> =
                serde_json::from_str(&decode(&batch)?).map_err(|_| ServiceError::StateDamaged)?;
            for entry in entries.into_iter().filter(|entry| applied.insert(entry.sequence)) {
                steps.extend(replayer.add(entry).map_err(|_| ServiceError::StateDamaged)?);
            }
        }
        let mut state = replayer.finish();
        state.stamp(&to_proto::time(now()).unwrap_or_default().to_string());
        Ok((state, steps))
    }
}

impl NewState {
    /// This blocks.
    pub fn of(state: &State) -> Self {
        let json = state.to_json();
        Self { data: encode(&json), size: json.len(), resources: state.resources().len() + state.pending_steps().len() }
    }

    pub fn stored_bytes(&self) -> usize {
        self.data.len()
    }

    /// Stores it as the version after `stack.version`, and returns the stack as it is then.
    pub fn store(self, records: &mut Records, stack: Stack, operation: &str) -> Result<Stack> {
        let size = self.size as i64;
        let resources = self.resources as i64;
        let stack = Stack { version: stack.version + 1, size, resources, is_listed: true, ..stack };
        records.add_state(&stack, operation, self.data, now())?;
        Ok(stack)
    }
}

pub(crate) fn encode(json: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(vec![FORMAT], Compression::fast());
    encoder.write_all(json.as_bytes()).and_then(|()| encoder.finish()).expect("writing to memory does not fail")
}

fn decode(data: &[u8]) -> Result<String> {
    let mut json = String::new();
    let compressed = data.strip_prefix(&[FORMAT]).ok_or(ServiceError::StateDamaged)?;
    GzDecoder::new(compressed).read_to_string(&mut json).map_err(|_| ServiceError::StateDamaged)?;
    Ok(json)
}

pub(crate) fn stack_name_of(operation: &Operation) -> Result<StackName> {
    StackName::parse(&operation.stack).map_err(ServiceError::internal)
}

pub(crate) fn stack_of(records: &mut Records, operation: &Operation) -> Result<Stack> {
    let stack = records.stack(&operation.tenant, &operation.stack)?;
    stack.ok_or_else(|| ServiceError::internal(format!("`{}` has no stack", operation.id)))
}

pub(crate) fn pending_steps(state: &State) -> Vec<EngineStep> {
    let to_step = |step: &PendingStep| {
        EngineStep::bare(step.op(), step.resource.urn(), step.resource.type_token(), StepStatus::Started)
    };
    state.pending_steps().iter().map(to_step).collect()
}
