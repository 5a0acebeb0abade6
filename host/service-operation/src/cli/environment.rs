//! An engine's environment variables. None is inherited from the service.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::Path;

use super::workspace::Workspace;
use crate::OperationSpec;

pub(super) type Variables = BTreeMap<String, String>;

const FIXED: [(&str, &str); 10] = [
    ("PATH", "/usr/local/bin:/usr/bin:/bin"),
    ("USER", "wardian"),
    ("PULUMI_SKIP_UPDATE_CHECK", "true"),
    ("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"),
    ("PULUMI_DISABLE_REGISTRY_RESOLVE", "true"),
    ("PULUMI_IGNORE_AMBIENT_PLUGINS", "true"),
    ("PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS", "true"),
    ("PULUMI_ENABLE_STREAMING_JSON_PREVIEW", "true"),
    ("NO_COLOR", "1"),
    // Terraform's providers would otherwise look for updates.
    ("CHECKPOINT_DISABLE", "1"),
];

/// Whether a variable is the service's to set, and no tenant's.
pub fn is_reserved_variable(name: &str) -> bool {
    name.starts_with("PULUMI_") || ["HOME", "PATH", "TMPDIR", "USER"].contains(&name)
}

/// The variables that every command of the CLI needs.
pub(super) fn basic(workspace: &Workspace, temporary: &Path) -> Variables {
    let paths = [("HOME", workspace.home()), ("PULUMI_HOME", workspace.home()), ("TMPDIR", temporary.to_owned())];
    let paths = paths.map(|(name, path)| (name.to_owned(), path.display().to_string()));
    FIXED.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).chain(paths).collect()
}

/// The variables of an operation's command. `host` is where the service hosts plugins that are components.
pub(super) fn for_operation(
    spec: &OperationSpec,
    basic: Variables,
    backend: String,
    host: SocketAddr,
    proxy: Option<SocketAddr>,
) -> Variables {
    let mut variables = spec.permissions.environment.clone();
    variables.extend(spec.credentials.clone());
    variables.extend(basic);
    let mut set = |name: &str, value: String| variables.insert(name.to_owned(), value);
    set("PULUMI_BACKEND_URL", backend);
    set("PULUMI_CONFIG_PASSPHRASE", spec.keys.passphrase.clone());
    set("PULUMI_DEBUG_LANGUAGES", format!("wasm:{}", host.port()));
    if let Some(proxy) = proxy {
        for name in ["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"] {
            set(name, format!("http://{proxy}"));
        }
        for name in ["NO_PROXY", "no_proxy"] {
            set(name, "127.0.0.1,localhost".into());
        }
    }
    variables
}
