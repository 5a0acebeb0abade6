//! The service's life, from its start to the end of its drain.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use anyhow::Context;
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tonic_health::ServingStatus;
use wardian_operation::{Cli, CliSettings, Confinement, Engine};

use crate::api::{Api, ensure_operator_token};
use crate::audit::Actor;
use crate::hub::Hub;
use crate::proto::operator_server::{self, OperatorServer};
use crate::proto::stacks_server::{self, StacksServer};
use crate::work::{Local, Worker};
use crate::{Config, metrics, proto, retention};

/// How long the last answers get to leave.
const CLOSE_WAIT: Duration = Duration::from_secs(2);

/// Finds a client that has vanished, so that its streams stop counting against its tenant.
const KEEP_ALIVE: Duration = Duration::from_secs(30);

const HANDSHAKE_WAIT: Duration = Duration::from_secs(10);
const MAX_CALLS_ON_A_CONNECTION: u32 = 2048;

/// A service that is ready, and that takes calls once it is [run](Service::run).
pub struct Service {
    /// Where the API is, with the port that was chosen for a 0.
    pub url: String,
    pub metrics_url: Option<String>,
    /// Nothing if another engine than the CLI was given.
    pub confinement: Option<Confinement>,
    /// The file of an operator's token, if this start has made one.
    pub new_operator_token: Option<PathBuf>,
    hub: Arc<Hub>,
    local: Arc<Local>,
    server: Server,
    listener: TcpListener,
    metrics: Option<TcpListener>,
}

impl Service {
    /// `keeper` is the `wardian` executable. `reset` revokes the operators' tokens, and makes a new one.
    pub async fn open(config: Config, keeper: PathBuf, reset: bool) -> anyhow::Result<Self> {
        let pulumi = find_pulumi(config.pulumi.as_deref())?;
        let hub = Hub::open(config).await?;
        let (work, privacy, confinements) =
            (hub.data.join("work"), hub.privacy.clone(), hub.config.confinements.clone());
        let cli = Cli::new(CliSettings { pulumi, keeper, work, privacy, confinements }, hub.compiler.clone()).await?;
        let (confinement, version) = (cli.confinement(), cli.version().to_owned());
        tracing::info!(%confinement, pulumi = version, "{}", confinement.describe());
        Self::assemble(hub, Arc::new(cli), Some(confinement), reset).await
    }

    /// A service whose operations go to some other engine, such as the mock.
    pub async fn with_engine(config: Config, engine: Arc<dyn Engine>) -> anyhow::Result<Self> {
        Self::assemble(Hub::open(config).await?, engine, None, false).await
    }

    async fn assemble(
        hub: Arc<Hub>,
        engine: Arc<dyn Engine>,
        confinement: Option<Confinement>,
        reset: bool,
    ) -> anyhow::Result<Self> {
        let config = &hub.config;
        let mut server = Server::builder()
            .http2_keepalive_interval(Some(KEEP_ALIVE))
            .max_concurrent_streams(MAX_CALLS_ON_A_CONNECTION);
        if let (Some(certificate), Some(key)) = (&config.tls_certificate, &config.tls_key) {
            let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read `{}`", path.display()));
            let tls = ServerTlsConfig::new().identity(Identity::from_pem(read(certificate)?, read(key)?));
            let unusable = || {
                format!("`{}` and `{}` are not a certificate and its key in PEM", certificate.display(), key.display())
            };
            server = server.tls_config(tls.timeout(HANDSHAKE_WAIT)).with_context(unusable)?;
        }
        let listener = bind(config.listen).await?;
        let url = format!("{}://{}", if config.tls_key.is_some() { "https" } else { "http" }, listener.local_addr()?);
        let metrics = futures::future::OptionFuture::from(config.metrics.map(bind)).await.transpose()?;
        let metrics_url =
            metrics.as_ref().map(TcpListener::local_addr).transpose()?.map(|it| format!("http://{it}/metrics"));

        let detail = json!({"version": env!("CARGO_PKG_VERSION"), "confinement": confinement.map(|it| it.to_string())});
        hub.store.write(|records| Actor::default().did(records, "service-started", detail)).await?;
        let new_operator_token = ensure_operator_token(&hub, reset).await?.then(|| hub.data.operator_token());
        let local = Arc::new(Local::new(Worker::new(Arc::clone(&hub), engine)).await?);
        Ok(Self { url, metrics_url, confinement, new_operator_token, hub, local, server, listener, metrics })
    }

    /// Serves until `signal` has been ready once, and then drains: running operations finish, and queued ones stay. After
    /// `drain-time` or a second signal they are cancelled, and after a third they are killed.
    pub async fn run(mut self, mut signal: impl AsyncFnMut()) -> anyhow::Result<()> {
        let (hub, draining, closing) = (self.hub, CancellationToken::new(), CancellationToken::new());
        let api = Api::new(Arc::clone(&hub), self.local.clone(), draining.clone(), closing.clone());
        let (health, health_service) = tonic_health::server::health_reporter();
        let report = async |status| {
            for service in ["", stacks_server::SERVICE_NAME, operator_server::SERVICE_NAME] {
                health.set_service_status(service, status).await;
            }
        };
        report(ServingStatus::Serving).await;
        let reflection = || {
            let builder =
                tonic_reflection::server::Builder::configure().register_encoded_file_descriptor_set(proto::DESCRIPTORS);
            builder.register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let router = self
            .server
            .add_service(StacksServer::new(api.clone()))
            .add_service(OperatorServer::new(api))
            .add_service(health_service)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?);
        let incoming = TcpIncoming::from(self.listener).with_nodelay(Some(true));
        let serving = router.serve_with_incoming_shutdown(incoming, closing.clone().cancelled_owned());
        let mut serving = AbortOnDropHandle::new(tokio::spawn(serving));
        let _metrics =
            self.metrics.map(|it| AbortOnDropHandle::new(tokio::spawn(metrics::serve(it, Arc::clone(&hub)))));
        let _retention = AbortOnDropHandle::new(tokio::spawn(retention::keep(Arc::clone(&hub))));
        let working = tokio::spawn(Arc::clone(&self.local).run(draining.clone()));
        tracing::info!(url = self.url, "the service started");

        let failure = tokio::select! {
            () = signal() => None,
            ended = &mut serving => Some(anyhow::anyhow!("the API's server failed: {ended:?}")),
        };
        draining.cancel();
        report(ServingStatus::NotServing).await;
        tracing::info!("the service is draining");
        let stop = &self.local.worker.stop_all;
        let hurry = async {
            let _ = tokio::time::timeout(hub.config.drain_time, signal()).await;
            tracing::warn!("running operations are being cancelled");
            stop.gently.cancel();
            signal().await;
            stop.at_once.cancel();
            std::future::pending().await
        };
        tokio::select! {
            ended = working => ended?,
            () = hurry => {}
        }
        closing.cancel();
        if let Some(failure) = failure {
            return Err(failure);
        }
        let _ = tokio::time::timeout(CLOSE_WAIT, serving).await;
        tracing::info!("the service stopped");
        Ok(())
    }
}

async fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

/// The executable itself, since an engine is shown that one file.
fn find_pulumi(given: Option<&Path>) -> anyhow::Result<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let on_path = || env::split_paths(&folders).map(|folder| folder.join("pulumi")).find(|path| path.is_file());
    let path = given
        .map(Path::to_owned)
        .or_else(on_path)
        .context("`pulumi` is not on PATH; install it, or give `--pulumi`")?;
    path.canonicalize().with_context(|| format!("cannot find the Pulumi CLI at `{}`", path.display()))
}
