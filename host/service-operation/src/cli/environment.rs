//! An engine's environment variables. None is inherited from the service.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::Path;

use super::workspace::Workspace;
use crate::OperationSpec;

pub(super) type Variables = BTreeMap<String, String>;

const FIXED: [(&str, &str); 12] = [
    ("PATH", "/usr/local/bin:/usr/bin:/bin"),
    ("USER", "wardian"),
    ("PULUMI_SKIP_UPDATE_CHECK", "true"),
    ("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"),
    ("PULUMI_DISABLE_REGISTRY_RESOLVE", "true"),
    ("PULUMI_IGNORE_AMBIENT_PLUGINS", "true"),
    ("PULUMI_ENABLE_JOURNALING", "true"),
    // Beside its journal, the engine would serialize the whole state at each step, and throw that away.
    ("PULUMI_SKIP_CHECKPOINTS", "true"),
    // The milliseconds for which the engine gathers entries. A step waits that long twice.
    ("PULUMI_JOURNALING_BATCH_PERIOD", "2"),
    ("PULUMI_ENABLE_STREAMING_JSON_PREVIEW", "true"),
    ("NO_COLOR", "1"),
    // Terraform's providers would otherwise look for updates.
    ("CHECKPOINT_DISABLE", "1"),
];

/// The prefixes of the variables that a tenant may set, though they are in Pulumi's namespace.
const TENANT_PREFIXES: [&str; 8] = [
    "PULUMI_AWS_",
    "PULUMI_AZURE_",
    "PULUMI_DISABLE_GCP_",
    "PULUMI_GCP_",
    "PULUMI_K8S_",
    "PULUMI_KUBERNETES_",
    "PULUMI_PARALLEL",
    "PULUMI_TF_",
];

/// Whether a variable is the service's to set, and no tenant's.
pub fn is_reserved_variable(name: &str) -> bool {
    let is_for_cli = name.starts_with("PULUMI_") && !TENANT_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    is_for_cli || ["HOME", "PATH", "TMPDIR", "USER"].contains(&name)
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
    workspace: &Workspace,
    basic: Variables,
    backend: &str,
    host: SocketAddr,
    proxy: Option<SocketAddr>,
) -> Variables {
    // A program in Go then collects its garbage before it reaches the cap.
    let mut variables = Variables::from([("GOMEMLIMIT".into(), (spec.permissions.caps.memory / 2).to_string())]);
    variables.extend(spec.permissions.environment.clone());
    variables.extend(spec.credentials.clone());
    for name in spec.credential_files.keys() {
        variables.insert(name.clone(), workspace.credential_file(name).display().to_string());
    }
    if let Some(identity) = &spec.identity {
        variables.extend(identity.environment.clone());
        for name in identity.files.keys() {
            variables.insert(name.clone(), super::identity::path(workspace, name).display().to_string());
        }
    }
    variables.extend(basic);
    let mut set = |name: &str, value: String| variables.insert(name.to_owned(), value);
    set("PULUMI_BACKEND_URL", backend.into());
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
