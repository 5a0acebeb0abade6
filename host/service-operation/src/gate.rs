//! A stack's configuration reaches default providers without passing a run's check, so it has one of its own.

use wardian_grants::{Authorizer, Denial, Grant, Grants, Permission};

/// The engine reads these from a default provider's configuration to choose what to start.
const PLUGIN_SETTINGS: [&str; 6] =
    ["version", "name", "pluginDownloadURL", "pluginChecksums", "parameterization", "__internal"];

/// Checks a full key that configures a provider. Only an entry without `*` opens one that chooses the plugin.
pub fn check_config_key(grants: &Grants, key: &str) -> Result<(), Denial> {
    let chooses_plugin = key.split_once(':').is_some_and(|(_, name)| PLUGIN_SETTINGS.contains(&name));
    let is_named = grants.named.get(&Grant::ProviderConfig).is_some_and(|entries| entries.iter().any(|it| it == key));
    if chooses_plugin && !is_named {
        return Err(Denial::new(Grant::ProviderConfig, key));
    }
    grants.require(Grant::ProviderConfig, key)
}

/// A tenant's grants. A project that has a provider's name shares its configuration with that provider, which only
/// matters once the program uses it.
pub(crate) struct Gate {
    pub grants: Grants,
    pub keys: Vec<String>,
}

impl Authorizer for Gate {
    fn check(&self, ask: &Permission) -> Result<(), Denial> {
        self.grants.check(ask)?;
        let Permission::Named(Grant::Providers, provider) = ask else { return Ok(()) };
        let package = provider.split('@').next();
        let mut own = self.keys.iter().filter(|key| key.split(':').next() == package);
        own.try_for_each(|key| check_config_key(&self.grants, key))
    }
}
