//! A tenant's own secrets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wardian_service_operation::TenantKeys;
use wardian_service_store::Tenant;

use crate::error::Result;
use crate::seal::ServiceKey;

#[derive(Serialize, Deserialize)]
pub(crate) struct Vault {
    pub keys: TenantKeys,
    /// Environment variables for the tenant's providers.
    pub credentials: BTreeMap<String, String>,
}

impl Vault {
    pub fn open(key: &ServiceKey, tenant: &Tenant) -> Result<Self> {
        key.unseal(&format!("vault/{}", tenant.name), &tenant.sealed_vault)
    }

    pub fn seal(&self, key: &ServiceKey, tenant: &str) -> Vec<u8> {
        key.seal(&format!("vault/{tenant}"), self)
    }
}
