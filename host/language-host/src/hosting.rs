//! The providers and policy packs that this plugin hosts. Each is a project, with grants and limits of its own.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::{Link, Network};
use wardian_grants::{Authorizer, Denial, Permission};
use wardian_plugin_host::{LoadedPlugin, PluginLoader};
use wardian_proto::RunPluginRequest;
use wardian_run::Settings;
use wardian_run_wasm::Outcome;

use crate::deploy::{Deployer, Loaded};
use crate::program;

pub(crate) struct Hosting(pub Arc<Deployer>);

struct Hosted {
    deployer: Arc<Deployer>,
    loaded: Loaded,
}

#[tonic::async_trait]
impl PluginLoader for Hosting {
    fn network(&self) -> Network {
        Network::default()
    }

    async fn load(&self, request: &RunPluginRequest, engine: &dyn Link) -> Result<Arc<dyn LoadedPlugin>, String> {
        let mut loaded = self.0.load(program::open(request.info.as_ref())?, engine).await?;
        // The engine opens an asset's path from the calling program's folder.
        loaded.grants.engine_directory = request.pwd.clone().into();
        Ok(Arc::new(Hosted { deployer: Arc::clone(&self.0), loaded }))
    }
}

#[tonic::async_trait]
impl LoadedPlugin for Hosted {
    async fn perform(&self, settings: Settings, link: Arc<dyn Link>, cancellation: CancellationToken) -> Outcome {
        self.deployer.execute(&self.loaded, settings, link, cancellation).await
    }
}

impl Authorizer for Hosted {
    fn check(&self, ask: &Permission) -> Result<(), Denial> {
        self.loaded.grants.check(ask)
    }
}
