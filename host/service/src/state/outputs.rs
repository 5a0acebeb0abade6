//! A stack's outputs, as its own tenant or another may read them.

use wardian_checkpoint::{Cipher, State};
use wardian_service_operation::{ORGANIZATION, StackName};
use wardian_service_store::Records;

use super::StoredState;
use crate::error::{Result, ServiceError};
use crate::seal::ServiceKey;
use crate::vault::Vault;

pub(crate) struct StoredOutputs {
    state: StoredState,
    /// The owner's key and the reader's, if they are two tenants.
    ciphers: Option<(Cipher, Cipher)>,
}

impl StoredOutputs {
    /// `None` unless the stack is the reader's own, or its owner has shared it with the reader.
    pub fn find(
        records: &mut Records,
        key: &ServiceKey,
        reader: &str,
        owner: &str,
        stack: &StackName,
    ) -> Result<Option<Self>> {
        let name = stack.to_string();
        let is_own = owner == ORGANIZATION || owner == reader;
        let found = if is_own { records.stack(reader, &name)? } else { records.shared_stack(owner, &name, reader)? };
        let Some(stack) = found.filter(|stack| stack.is_listed) else { return Ok(None) };
        let state = StoredState::current(records, &stack)?;
        let mut cipher_of = |tenant: &str| {
            let tenant = records.tenant(tenant)?.ok_or_else(|| ServiceError::not_found("tenant", tenant))?;
            Vault::open(key, &tenant).map(|vault| vault.keys.cipher)
        };
        let ciphers = if is_own { None } else { Some((cipher_of(owner)?, cipher_of(reader)?)) };
        Ok(Some(Self { state, ciphers }))
    }

    /// A state with nothing but the outputs, whose secrets are under the reader's key. This blocks.
    pub fn load(self) -> Result<State> {
        let outputs = self.state.load()?.with_only_outputs();
        match &self.ciphers {
            Some((of_owner, of_reader)) => Ok(outputs.reencrypted(of_owner, of_reader)?),
            None => Ok(outputs),
        }
    }
}
