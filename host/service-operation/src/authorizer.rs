//! A tenant's authorizer. A stack's configuration reaches default providers without passing a run's check, so it is
//! checked here.

use wardian_grants::{Authorizer, Denial, Grant, Grants, Permission};

/// The engine reads these from a default provider's configuration to choose what to start.
const PLUGIN_SETTINGS: [&str; 6] =
    ["version", "name", "pluginDownloadURL", "pluginChecksums", "parameterization", "__internal"];

/// Checks a full key that configures a provider. A key that chooses the plugin is allowed only by an entry without `*`.
pub fn check_config_key(grants: &Grants, key: &str) -> Result<(), Denial> {
    let chooses_plugin = key.split_once(':').is_some_and(|(_, name)| PLUGIN_SETTINGS.contains(&name));
    let is_named = grants.named.get(&Grant::ProviderConfig).is_some_and(|entries| entries.iter().any(|it| it == key));
    if chooses_plugin && !is_named {
        return Err(Denial::new(Grant::ProviderConfig, key));
    }
    grants.require(Grant::ProviderConfig, key)
}

/// Checks a tenant's grants, and the configuration of each provider that is used. A project that has a provider's name
/// shares its configuration with that provider, which matters only once the program uses the provider.
pub(crate) struct TenantAuthorizer {
    pub grants: Grants,
    pub config_keys: Vec<String>,
}

impl Authorizer for TenantAuthorizer {
    fn check(&self, permission: &Permission) -> Result<(), Denial> {
        self.grants.check(permission)?;
        let Permission::Named(Grant::Providers, provider) = permission else { return Ok(()) };
        let package = provider.split('@').next();
        for key in self.config_keys.iter().filter(|key| key.split(':').next() == package) {
            check_config_key(&self.grants, key)?;
        }
        Ok(())
    }
}
