//! Stacks' states, which are in one of Pulumi's own backends.

mod checkpoint;
mod file_backend;
pub(crate) mod layout;

use std::io;

use wardian_checkpoint::Checkpoint;
use wardian_service_operation::{StackName, StateAccess};
use wardian_service_store::{Error, Operation};

pub(crate) use self::checkpoint::{
    describe_checkpoint_error, describe_json_error, pending_steps, refuse_snippets, secrets_to_withhold,
};
pub(crate) use self::file_backend::FileBackend;
use crate::error::{Result, ServiceError};

/// The largest state that the service reads. The engine itself has no such limit.
pub(crate) const MAX_STATE_BYTES: u64 = 128 << 20;

/// Keeps each tenant's states apart from all others. Its methods block.
///
/// An engine's providers can write whatever the engine can, so nothing that is found in a tenant's part is trusted.
pub(crate) trait Backend: Send + Sync + 'static {
    /// Creates the operation's stack if it is new, and gives an engine access to the tenant's states.
    fn grant_access(&self, operation: &Operation) -> io::Result<StateAccess>;

    /// Once this has succeeded, no engine of this attempt at the operation can write any more, even if it still runs.
    fn revoke_access(&self, operation: &Operation) -> io::Result<()>;

    /// The stack's checkpoint. `None` if no engine has ever been given access for that stack.
    fn read(&self, tenant: &str, stack: &StackName) -> io::Result<Option<Vec<u8>>>;

    /// Puts back the last whole state if an engine has left a truncated one, and returns whether it did.
    fn repair(&self, operation: &Operation) -> io::Result<bool>;

    /// Removes the stack's locks. No engine may be at work on it.
    fn unlock(&self, operation: &Operation) -> io::Result<()>;

    /// Makes what an engine wrote durable, and removes the copies that it keeps as a history.
    fn clean_up(&self, operation: &Operation) -> io::Result<()>;
}

pub(crate) fn stack_of(operation: &Operation) -> io::Result<StackName> {
    StackName::parse(&operation.stack).map_err(io::Error::other)
}

fn is_database_unreachable(error: &io::Error) -> bool {
    matches!(error.get_ref().and_then(|inner| inner.downcast_ref()), Some(Error::Unreachable(_)))
}

impl dyn Backend {
    pub fn checkpoint(&self, tenant: &str, stack: &StackName) -> Result<Checkpoint> {
        match self.read(tenant, stack) {
            Ok(Some(bytes)) => Ok(Checkpoint::new(bytes)),
            Ok(None) => Ok(Checkpoint::new(Checkpoint::blank(&stack.qualified()).into_bytes())),
            Err(error) if is_database_unreachable(&error) => Err(ServiceError::from_backend(error)),
            Err(error) => Err(ServiceError::StateUnavailable { stack: stack.clone(), error }),
        }
    }
}
