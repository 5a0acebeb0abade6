//! Names all that a tenant lacks for a program at once, and before the engine starts where that can be known.
//!
//! A project lists its plugins, but may have packages that it never uses. So a plugin counts only once the stack is
//! known to use it: by having configuration for it, or by asking for it in the run.

use wardian_grants::{Authorizer, Denial, Grant, Permission};
use wardian_project::Plugin;

use crate::{Engine, EngineResult, OperationAction, RunningOperation, config_denials};

impl RunningOperation {
    /// The result of an operation that cannot succeed. `None` if its engine may start.
    pub(crate) async fn preflight(&self, engine: &dyn Engine) -> Option<EngineResult> {
        let grants = &self.authorizer.grants;
        let keys = &self.authorizer.config_keys;
        let mut denials = config_denials(grants, self.spec.stack.project(), keys);
        let is_configured = |package: &str| {
            package != self.spec.stack.project() && keys.iter().any(|key| key.split(':').next() == Some(package))
        };
        let mut absent = Vec::new();
        if matches!(self.spec.action, OperationAction::Preview | OperationAction::Up { .. }) {
            for plugin in self.plugins().filter(|plugin| is_configured(package_of(plugin))) {
                denials.extend(permissions_of(plugin).iter().filter_map(|needed| grants.check(needed).err()));
                absent.extend(engine.lacks(plugin, &self.spec));
            }
        }
        for denial in &denials {
            self.record_denial(denial.into()).await;
        }
        if !denials.is_empty() {
            let mut clauses = vec![summarize(&denials)];
            clauses.extend(absent);
            return Some(EngineResult { forbidden: Some(clauses.join("; ")), ..EngineResult::default() });
        }
        if !absent.is_empty() {
            return Some(EngineResult { error: Some(absent.join("; ")), ..EngineResult::default() });
        }
        None
    }

    /// After a failure: records each denial that the run's reports left out, and returns what the service lacks for
    /// the plugins that the program asked for.
    pub(crate) async fn further_lacks(&self, engine: &dyn Engine) -> Vec<String> {
        let asked = self.authorizer.take_asked();
        for denial in &asked.denials {
            self.record_denial(denial.into()).await;
        }
        let used = self.plugins().filter(|plugin| asked.packages.contains(package_of(plugin)));
        used.flat_map(|plugin| engine.lacks(plugin, &self.spec)).collect()
    }

    /// The project's plugins, apart from those that the operation brings as components.
    fn plugins(&self) -> impl Iterator<Item = &Plugin> {
        let listed = self.spec.project.iter().flat_map(|project| &project.plugins);
        listed.filter(|plugin| !self.spec.providers.contains_key(&plugin.name))
    }
}

fn package_of(plugin: &Plugin) -> &str {
    plugin.parameterization.as_ref().map_or(&plugin.name, |package| &package.name)
}

/// What a run asks for when it first uses the plugin.
fn permissions_of(plugin: &Plugin) -> Vec<Permission> {
    let provider = |name: &str, version: Option<&String>| {
        Permission::Named(Grant::Providers, version.map_or(name.to_owned(), |version| format!("{name}@{version}")))
    };
    let mut permissions = vec![provider(&plugin.name, plugin.version.as_ref())];
    permissions.extend(plugin.server.clone().map(|url| Permission::Named(Grant::ProviderUrls, url)));
    for package in plugin.parameterization.iter().chain(&plugin.extension) {
        permissions.push(provider(&package.name, Some(&package.version)));
        permissions.push(Permission::parameters(&package.name, &package.value));
    }
    permissions
}

fn summarize(denials: &[Denial]) -> String {
    match denials {
        [only] => format!("this tenant may not {}", only.what),
        _ => format!("the tenant's grants lack {} entries that it needs", denials.len()),
    }
}
