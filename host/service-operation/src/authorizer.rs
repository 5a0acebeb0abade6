//! A tenant's authorizer. A stack's configuration reaches default providers without passing a run's check, so it is
//! checked here.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use wardian_grants::{Authorizer, Denial, ENGINE_KEYS, Grant, Grants, Permission};

/// A program chooses what it asks for, so the number and the size of the entries that are kept are bounded.
const MAX_ASKED: usize = 100;
const MAX_ENTRY_BYTES: usize = 1 << 10;

/// The engine reads these from a default provider's configuration to choose what to start.
const PLUGIN_SETTINGS: [&str; 6] =
    ["version", "name", "pluginDownloadURL", "pluginChecksums", "parameterization", "__internal"];

/// Checks a full key that configures a provider. A key that chooses the plugin is allowed only by an entry without `*`.
fn check_config_key(grants: &Grants, key: &str) -> Result<(), Denial> {
    let chooses_plugin = key.split_once(':').is_some_and(|(_, name)| PLUGIN_SETTINGS.contains(&name));
    let is_named = grants.named.get(&Grant::ProviderConfig).is_some_and(|entries| entries.iter().any(|it| it == key));
    if chooses_plugin && !is_named {
        return Err(Denial::new(Grant::ProviderConfig, key));
    }
    grants.require(Grant::ProviderConfig, key)
}

/// A denial for each key that configures a provider and that the grants do not allow. The project's own keys are checked
/// as the program runs.
pub fn config_denials<'a>(grants: &Grants, project: &str, keys: impl IntoIterator<Item = &'a String>) -> Vec<Denial> {
    let is_provider_key =
        |key: &&String| key.split(':').next() != Some(project) && !ENGINE_KEYS.contains(&key.as_str());
    keys.into_iter().filter(is_provider_key).filter_map(|key| check_config_key(grants, key).err()).collect()
}

/// Checks a tenant's grants, and the configuration of each provider that is used. A project that has a provider's name
/// shares its configuration with that provider, which matters only once the program uses the provider.
pub(crate) struct TenantAuthorizer {
    pub grants: Grants,
    pub config_keys: Vec<String>,
    asked: Mutex<Asked>,
}

/// What an operation's guests have asked of the engine. A run reports only a request's first denial.
#[derive(Default)]
pub(crate) struct Asked {
    pub packages: BTreeSet<String>,
    pub denials: BTreeSet<Denial>,
}

impl TenantAuthorizer {
    pub fn new(grants: Grants, config_keys: Vec<String>) -> Self {
        Self { grants, config_keys, asked: Mutex::default() }
    }

    pub fn take_asked(&self) -> Asked {
        std::mem::take(&mut self.asked.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Authorizer for TenantAuthorizer {
    fn check(&self, permission: &Permission) -> Result<(), Denial> {
        let mut denials = Vec::from_iter(self.grants.check(permission).err());
        if let Permission::Named(Grant::Providers, provider) = permission
            && provider.len() <= MAX_ENTRY_BYTES
        {
            let package = provider.split('@').next().unwrap_or_default();
            let keys = self.config_keys.iter().filter(|key| key.split(':').next() == Some(package));
            denials.extend(keys.filter_map(|key| check_config_key(&self.grants, key).err()));
            let asked = &mut *self.asked.lock().unwrap_or_else(PoisonError::into_inner);
            if asked.packages.len() < MAX_ASKED && asked.denials.len() < MAX_ASKED {
                asked.packages.insert(package.to_owned());
                asked.denials.extend(denials.iter().cloned());
            }
        }
        denials.into_iter().next().map_or(Ok(()), Err)
    }
}
