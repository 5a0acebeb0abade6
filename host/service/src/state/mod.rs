//! Stacks' states, which are in one of Pulumi's own backends.

mod checkpoint;
mod folders;
pub(crate) mod layout;

use std::io;

use wardian_checkpoint::Checkpoint;
use wardian_service_operation::{StackName, StateAccess};
use wardian_service_store::{Error, Operation};

pub(crate) use self::checkpoint::{
    describe_checkpoint_error, describe_json_error, pending_steps, refuse_snippets, secrets_to_withhold,
};
pub(crate) use self::folders::Folders;
use crate::error::{Result, ServiceError};

/// The most that the service reads of one state. The engine itself has no such limit.
pub(crate) const MAX_STATE_BYTES: u64 = 128 << 20;

/// Keeps each tenant's states apart from all others. Its methods block.
///
/// An engine's providers can write whatever the engine can, so nothing that is found in a tenant's part is trusted.
pub(crate) trait Backend: Send + Sync + 'static {
    /// Makes the operation's stack if it is new, and lets an engine at the tenant's states.
    fn admit(&self, operation: &Operation) -> io::Result<StateAccess>;

    /// Once this has succeeded, no engine of this attempt at the operation can write any more, even if it still runs.
    fn dismiss(&self, operation: &Operation) -> io::Result<()>;

    /// Nothing for a stack that no engine has been admitted to.
    fn read(&self, tenant: &str, stack: &StackName) -> io::Result<Option<Vec<u8>>>;

    /// Puts back the last whole state if an engine has left one cut short, and says whether it did.
    fn mend(&self, operation: &Operation) -> io::Result<bool>;

    /// Removes the stack's locks. No engine may be at work on it.
    fn unlock(&self, operation: &Operation) -> io::Result<()>;

    /// Makes what an engine wrote durable, and removes the copies that it keeps as a history.
    fn tidy(&self, operation: &Operation) -> io::Result<()>;
}

pub(crate) fn stack_of(operation: &Operation) -> io::Result<StackName> {
    StackName::parse(&operation.stack).map_err(io::Error::other)
}

impl dyn Backend {
    pub fn checkpoint(&self, tenant: &str, stack: &StackName) -> Result<Checkpoint> {
        match self.read(tenant, stack) {
            Ok(Some(bytes)) => Ok(Checkpoint::new(bytes)),
            Ok(None) => Ok(Checkpoint::new(Checkpoint::blank(&stack.qualified()).into_bytes())),
            Err(error) if matches!(error.get_ref().and_then(|it| it.downcast_ref()), Some(Error::Unreachable(_))) => {
                Err(ServiceError::from_backend(error))
            }
            Err(error) => Err(ServiceError::StateUnavailable { stack: stack.clone(), error }),
        }
    }
}
