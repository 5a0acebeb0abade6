//! A tenant's own secrets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wardian_checkpoint::Cipher;
use wardian_service_operation::{StackName, random_hex};
use wardian_service_store::Tenant;

use crate::error::Result;
use crate::seal::ServiceKey;

#[derive(Serialize, Deserialize)]
pub(crate) struct Vault {
    pub keys: TenantKeys,
    /// Environment variables for the tenant's providers.
    pub credentials: BTreeMap<String, String>,
    /// Files for the tenant's providers, by the names of the variables that get their paths.
    #[serde(default)]
    pub credential_files: BTreeMap<String, String>,
}

/// The key of the secrets in a tenant's stacks, and the passphrase that it is derived from.
#[derive(Serialize, Deserialize)]
pub(crate) struct TenantKeys {
    passphrase: String,
    pub cipher: Cipher,
}

impl Vault {
    /// This blocks for a good part of a second.
    pub fn create() -> Self {
        let passphrase = random_hex(32);
        let keys = TenantKeys { cipher: Cipher::create(&passphrase), passphrase };
        Self { keys, credentials: BTreeMap::new(), credential_files: BTreeMap::new() }
    }

    /// The key of the secrets that the stock CLI gets for one stack. A stack's file holds such secrets, and a token for
    /// another stack must not be able to have them decrypted.
    pub fn cipher_for(&self, owner: &str, stack: &StackName) -> Cipher {
        self.keys.cipher.for_context(&format!("stack/{owner}/{stack}"))
    }

    pub fn remove_credential(&mut self, variable: &str) -> Option<String> {
        self.credentials.remove(variable).or(self.credential_files.remove(variable))
    }

    pub fn open(key: &ServiceKey, tenant: &Tenant) -> Result<Self> {
        key.unseal(&format!("vault/{}", tenant.name), &tenant.sealed_vault)
    }

    pub fn seal(&self, key: &ServiceKey, tenant: &str) -> Vec<u8> {
        key.seal(&format!("vault/{tenant}"), self)
    }
}
