//! The plugins of one command: those in the cache that its tenant may use, and the components that it brought.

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
use wardian_run_wasm::{Control, Outcome};
use wardian_sandbox::{CompiledComponent, Compiler};

use super::workspace::Workspace;
use crate::Operation;

/// The folders in the plugin cache of the providers that are granted.
pub(super) fn granted(cache: &Path, grants: &Grants) -> Vec<PathBuf> {
    let is_granted = |folder: &PathBuf| {
        let name = folder.file_name().and_then(|name| name.to_str()?.strip_prefix("resource-"));
        name.and_then(entry_for).is_some_and(|entry| grants.allows(Grant::Providers, &entry)) && folder.is_dir()
    };
    fs::read_dir(cache).into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_granted).collect()
}

/// `NAME@VERSION` for `NAME-vVERSION`. Either part may hold `-v` too.
fn entry_for(folder: &str) -> Option<String> {
    let is_version = |text: &str| text.split_once('.').is_some_and(|(major, _)| major.parse::<u64>().is_ok());
    let (at, _) = folder.match_indices("-v").find(|(at, _)| is_version(&folder[at + 2..]))?;
    Some(format!("{}@{}", &folder[..at], &folder[at + 2..]))
}

/// Runs plugins that are components in this process, under the operation's grants and limits.
pub(super) struct Hosting {
    pub operation: Arc<Operation>,
    pub network: Network,
    pub callbacks: Callbacks,
    compiler: Compiler,
    /// By the names of their folders. The engine is confined, so no path that it gives is opened.
    sources: HashMap<OsString, Source>,
}

enum Source {
    Brought(CompiledComponent),
    Cached(PathBuf),
}

struct Hosted {
    operation: Arc<Operation>,
    callbacks: Callbacks,
    program: CompiledComponent,
}

impl Hosting {
    pub fn new(
        operation: &Arc<Operation>,
        workspace: &Workspace,
        cached: &[PathBuf],
        (network, callbacks): (Network, Callbacks),
        compiler: Compiler,
    ) -> Self {
        let order = &operation.order;
        let providers = order.providers.iter().map(|(name, program)| (workspace.provider(name), program));
        let packs = order.policy_packs.iter().enumerate().map(|(at, program)| (workspace.policy_pack(at), program));
        let brought = providers.chain(packs).map(|(folder, program)| (folder, Source::Brought(program.clone())));
        let all = brought.chain(cached.iter().map(|folder| (folder.clone(), Source::Cached(folder.clone()))));
        let sources = all.filter_map(|(folder, source)| Some((folder.file_name()?.to_owned(), source))).collect();
        Self { operation: Arc::clone(operation), network, callbacks, compiler, sources }
    }
}

#[tonic::async_trait]
impl PluginLoader for Hosting {
    fn network(&self) -> Network {
        self.network.clone()
    }

    async fn load(&self, request: &RunPluginRequest, _: &dyn Link) -> Result<Arc<dyn LoadedPlugin>, String> {
        let folder = request.info.as_ref().and_then(|info| Path::new(&info.program_directory).file_name());
        let program = match folder.and_then(|name| self.sources.get(name)) {
            Some(Source::Brought(program)) => program.clone(),
            Some(Source::Cached(folder)) => {
                let (folder, compiler, limits) =
                    (folder.clone(), self.compiler.clone(), self.operation.order.terms.limits);
                let load = move || compiler.load_within(&binary_in(&folder)?, &limits).map_err(|it| it.to_string());
                tokio::task::spawn_blocking(load).await.map_err(|error| error.to_string())??
            }
            None => return Err("this plugin is neither in the service's cache nor among the operation's".into()),
        };
        Ok(Arc::new(Hosted { operation: Arc::clone(&self.operation), callbacks: self.callbacks.clone(), program }))
    }
}

/// Of a cached plugin's options only `binary` counts.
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
impl LoadedPlugin for Hosted {
    async fn perform(&self, settings: Settings, link: Arc<dyn Link>, cancellation: CancellationToken) -> Outcome {
        self.operation.run(&self.program, settings, link, &self.callbacks, Control::new(cancellation)).await
    }
}

impl Authorizer for Hosted {
    fn check(&self, ask: &Permission) -> Result<(), Denial> {
        self.operation.gate.check(ask)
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
