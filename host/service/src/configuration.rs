//! A set of configuration values, and the one that a stack remembers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wardian_service_store::Records;

use crate::error::Result;
use crate::seal::ServiceKey;

/// What is shown in the place of a secret.
pub(crate) const HIDDEN: &str = "[secret]";

/// Both maps are by full key, which is `NAMESPACE:NAME`. No key is in both.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Configuration {
    pub config: BTreeMap<String, String>,
    pub secrets: BTreeMap<String, String>,
}

impl Configuration {
    pub fn of_stack(records: &mut Records, key: &ServiceKey, tenant: &str, stack: &str) -> Result<Self> {
        let sealed = records.configuration(tenant, stack)?;
        sealed.map_or_else(|| Ok(Self::default()), |sealed| key.unseal(&context(tenant, stack), &sealed))
    }

    pub fn seal_for_stack(&self, key: &ServiceKey, tenant: &str, stack: &str) -> Vec<u8> {
        key.seal(&context(tenant, stack), self)
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.config.keys().chain(self.secrets.keys())
    }

    pub fn remove(&mut self, key: &str) -> Option<String> {
        self.config.remove(key).or(self.secrets.remove(key))
    }

    /// Adds the values whose keys this does not have yet, and returns those keys. A plain value that goes over a
    /// secret becomes a secret, so that forgetting `--secret` does not reveal it.
    pub fn fill_from(&mut self, mut other: Self) -> BTreeSet<String> {
        self.secrets.extend(self.config.extract_if(.., |key, _| other.secrets.contains_key(key)));
        for key in self.keys() {
            other.remove(key);
        }
        let added = other.keys().cloned().collect();
        self.config.extend(other.config);
        self.secrets.extend(other.secrets);
        added
    }
}

fn context(tenant: &str, stack: &str) -> String {
    format!("configuration/{tenant}/{stack}")
}
