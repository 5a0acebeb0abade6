//! The providers and policy packs that this plugin runs. Each is a project, with grants and limits of its own.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::{Link, Network};
use wardian_grants::{Authorizer, Denial, Permission};
use wardian_languages::language_of;
use wardian_plugin_host::{LoadedPlugin, PluginLoader};
use wardian_project::LanguageName;
use wardian_proto::RunPluginRequest;
use wardian_run::Settings;
use wardian_run_wasm::Outcome;

use crate::deploy::{Deployer, LoadedProgram};
use crate::program;

pub(crate) struct ProjectPluginLoader(pub Arc<Deployer>);

struct ProjectPlugin {
    deployer: Arc<Deployer>,
    loaded: LoadedProgram,
}

#[tonic::async_trait]
impl PluginLoader for ProjectPluginLoader {
    fn network(&self) -> Network {
        Network::default()
    }

    async fn load(&self, request: &RunPluginRequest, engine: &dyn Link) -> Result<Arc<dyn LoadedPlugin>, String> {
        let project = program::open(request.info.as_ref())?;
        let language = language_of(&project).map_err(|error| error.to_string())?.name();
        if language != LanguageName::Rust {
            let runtime = language.key();
            return Err(format!(
                "Wardian runs no provider or policy pack in `{runtime}`; give it `runtime: {runtime}`"
            ));
        }
        let mut loaded = self.0.load(project, engine).await?;
        // The engine opens an asset's path from the calling program's folder.
        loaded.grants.engine_directory = request.pwd.clone().into();
        Ok(Arc::new(ProjectPlugin { deployer: Arc::clone(&self.0), loaded }))
    }
}

#[tonic::async_trait]
impl LoadedPlugin for ProjectPlugin {
    async fn run(&self, settings: Settings, link: Arc<dyn Link>, cancellation: CancellationToken) -> Outcome {
        self.deployer.execute(&self.loaded, settings, link, cancellation).await
    }
}

impl Authorizer for ProjectPlugin {
    fn check(&self, permission: &Permission) -> Result<(), Denial> {
        self.loaded.grants.check(permission)
    }
}
