//! The plugins of one command: those in the cache that its tenant may use, and the components that the tenant uploaded.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::{Callbacks, Link, Network};
use wardian_grants::{Authorizer, Denial, Grant, Grants, Permission};
use wardian_plugin_host::{LoadedPlugin, PluginLoader};
use wardian_project::ProjectFile;
use wardian_proto::RunPluginRequest;
use wardian_run::Settings;
use wardian_run_wasm::{Control, Job, Outcome};
use wardian_sandbox::{CompiledComponent, Compiler};

use super::workspace::Workspace;
use crate::RunningOperation;

/// The plugin cache's folders for the providers that are granted.
pub(super) fn granted(cache: &Path, grants: &Grants) -> Vec<PathBuf> {
    let is_granted = |folder: &PathBuf| {
        let name = folder.file_name().and_then(|name| name.to_str()?.strip_prefix("resource-"));
        name.and_then(entry_for).is_some_and(|entry| grants.allows(Grant::Providers, &entry)) && folder.is_dir()
    };
    let Ok(entries) = fs::read_dir(cache) else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).filter(is_granted).collect()
}

/// The grant's entry `NAME@VERSION` for a folder's `NAME-vVERSION`. Either part may hold `-v` too.
fn entry_for(folder: &str) -> Option<String> {
    let is_version = |text: &str| text.split_once('.').is_some_and(|(major, _)| major.parse::<u64>().is_ok());
    let (at, _) = folder.match_indices("-v").find(|(at, _)| is_version(&folder[at + 2..]))?;
    Some(format!("{}@{}", &folder[..at], &folder[at + 2..]))
}

/// Runs plugins that are components in this process, under the operation's grants and limits.
pub(super) struct PluginHost {
    pub operation: Arc<RunningOperation>,
    pub network: Network,
    pub callbacks: Callbacks,
    compiler: Compiler,
    /// The plugins, by the names of their folders. The engine is confined, so no path that it gives is opened.
    sources: HashMap<OsString, PluginSource>,
}

enum PluginSource {
    Uploaded(CompiledComponent),
    Cached(PathBuf),
}

struct HostedPlugin {
    operation: Arc<RunningOperation>,
    callbacks: Callbacks,
    program: CompiledComponent,
}

impl PluginHost {
    pub fn new(
        operation: &Arc<RunningOperation>,
        workspace: &Workspace,
        cached: &[PathBuf],
        network: Network,
        callbacks: Callbacks,
        compiler: Compiler,
    ) -> Self {
        let mut sources = HashMap::new();
        let mut add = |folder: &Path, source| {
            if let Some(name) = folder.file_name() {
                sources.insert(name.to_owned(), source);
            }
        };
        for (name, program) in &operation.spec.providers {
            add(&workspace.provider(name), PluginSource::Uploaded(program.clone()));
        }
        for (index, program) in operation.spec.policy_packs.iter().enumerate() {
            add(&workspace.policy_pack(index), PluginSource::Uploaded(program.clone()));
        }
        for folder in cached {
            add(folder, PluginSource::Cached(folder.clone()));
        }
        Self { operation: Arc::clone(operation), network, callbacks, compiler, sources }
    }
}

#[tonic::async_trait]
impl PluginLoader for PluginHost {
    fn network(&self) -> Network {
        self.network.clone()
    }

    async fn load(&self, request: &RunPluginRequest, _: &dyn Link) -> Result<Arc<dyn LoadedPlugin>, String> {
        let folder = request.info.as_ref().and_then(|info| Path::new(&info.program_directory).file_name());
        let program = match folder.and_then(|name| self.sources.get(name)) {
            Some(PluginSource::Uploaded(program)) => program.clone(),
            Some(PluginSource::Cached(folder)) => {
                let folder = folder.clone();
                let compiler = self.compiler.clone();
                let limits = self.operation.spec.permissions.limits;
                let load =
                    move || compiler.load_within(&binary_in(&folder)?, &limits).map_err(|error| error.to_string());
                tokio::task::spawn_blocking(load).await.map_err(|error| error.to_string())??
            }
            None => return Err("this plugin is neither in the service's cache nor among the operation's".into()),
        };
        Ok(Arc::new(HostedPlugin {
            operation: Arc::clone(&self.operation),
            callbacks: self.callbacks.clone(),
            program,
        }))
    }
}

/// The component of a cached plugin. Of the plugin's options only `binary` is used.
fn binary_in(folder: &Path) -> Result<PathBuf, String> {
    let path = folder.join("PulumiPlugin.yaml");
    let file = ProjectFile::read(&path).map_err(|error| error.to_string())?;
    file.binary().ok_or_else(|| {
        format!(
            "`{}` has no option `binary`, and the service builds nothing; install a built component",
            path.display()
        )
    })
}

#[tonic::async_trait]
impl LoadedPlugin for HostedPlugin {
    async fn run(&self, settings: Settings, link: Arc<dyn Link>, cancellation: CancellationToken) -> Outcome {
        let job = Job { settings, ..Job::default() };
        self.operation.run(&self.program, job, link, &self.callbacks, Control::new(cancellation)).await
    }
}

impl Authorizer for HostedPlugin {
    fn check(&self, permission: &Permission) -> Result<(), Denial> {
        self.operation.authorizer.check(permission)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_folders_name_gives_its_provider_and_version() {
        let entry = |name| super::entry_for(name).unwrap_or_default();
        assert_eq!(entry("aws-v7.1.0"), "aws@7.1.0");
        assert_eq!(entry("hashi-vault-v2-v0.0.0-dev-v3.1"), "hashi-vault-v2@0.0.0-dev-v3.1");
        assert_eq!(entry("aws"), "");
    }
}
