//! The plugin's three services, on one loopback port.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use wardian_engine_grpc::{Callbacks, grpc};

use crate::deploy::Deployer;
use crate::language::LanguageService;
use crate::live::LiveRuns;
use crate::runs::runs_server::RunsServer;

/// How long the server gets to send the responses of cancelled runs, if the engine keeps its connection open.
const CLOSE_WAIT: Duration = Duration::from_millis(200);

pub(crate) struct Server {
    pub address: SocketAddr,
    /// Ends by itself only if the server fails.
    pub task: JoinHandle<Result<(), tonic::transport::Error>>,
    deployer: Arc<Deployer>,
    /// Dropping this stops new connections.
    shutdown: oneshot::Sender<()>,
}

impl Server {
    pub(crate) async fn start(engine: Option<String>, cache: Option<PathBuf>) -> anyhow::Result<Self> {
        let (address, incoming) = wardian_engine_grpc::listen().await.context("cannot listen on 127.0.0.1")?;
        let callbacks = Callbacks::new(address.to_string());
        let live = LiveRuns::new(address, cache.as_deref());
        let deployer = Arc::new(Deployer::new(cache, callbacks.clone(), live.clone()));
        let (shutdown, on_shutdown) = oneshot::channel();
        let serving = wardian_engine_grpc::server()
            .add_service(grpc::serve_language_runtime(LanguageService::new(engine, Arc::clone(&deployer))))
            .add_service(callbacks.service())
            .add_service(RunsServer::new(live))
            .serve_with_incoming_shutdown(incoming, async { drop(on_shutdown.await) });
        Ok(Self { address, task: tokio::spawn(serving), deployer, shutdown })
    }

    /// Cancels every run, and gives each a moment to report.
    pub(crate) async fn stop(self) {
        drop(self.shutdown);
        self.deployer.cancel_all().await;
        let _ = tokio::time::timeout(CLOSE_WAIT, self.task).await;
    }
}
