//! A process's life, from its start to the end of its drain.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use futures::FutureExt;
use futures::future::{BoxFuture, OptionFuture};
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use wardian_service_operation::{Cli, CliSettings, Confinement, Engine};

use crate::api::{Api, Listener, bind, ensure_operator_token};
use crate::audit::Actor;
use crate::hub::Hub;
use crate::work::{Local, Worker};
use crate::{Config, cluster, metrics, retention};

/// What a process does besides answering calls. It ends once the process has drained.
pub(crate) type Work = BoxFuture<'static, ()>;

/// A single machine's service, or a cluster's API server or worker. It is ready, and starts once it is [run](Service::run).
pub struct Service {
    /// Where the API is. A worker has none.
    pub url: Option<String>,
    pub metrics_url: Option<String>,
    /// Nothing if this process starts no CLI.
    pub confinement: Option<Confinement>,
    /// The file of an operator's token, if this start has made one.
    pub new_operator_token: Option<PathBuf>,
    hub: Arc<Hub>,
    work: Work,
    api: Option<(Listener, Api)>,
    metrics: Option<TcpListener>,
}

impl Service {
    /// `wardian serve`. `keeper` is the `wardian` executable. `reset` revokes the operators' tokens, and makes a new one.
    pub async fn open(config: Config, keeper: PathBuf, reset: bool) -> anyhow::Result<Self> {
        let listener = Listener::bind(&config).await?;
        if config.database.is_some() || config.temporal.is_some() {
            let member = cluster::join(config).await?;
            let (api, work) = member.as_api_server();
            return Self::assemble(member.hub(), work, Some((listener, api)), None, reset).await;
        }
        let pulumi = find_pulumi(config.pulumi.as_deref())?;
        let hub = Hub::alone(config).await?;
        let cli = open_cli(&hub, pulumi, keeper).await?;
        let confinement = Some(cli.confinement());
        Self::alone(hub, listener, Arc::new(cli), confinement, reset).await
    }

    /// `wardian worker`.
    pub async fn worker(config: Config, keeper: PathBuf) -> anyhow::Result<Self> {
        let member = cluster::join(config).await?;
        let hub = member.hub();
        let cli = open_cli(&hub, find_pulumi(hub.config.pulumi.as_deref())?, keeper).await?;
        let confinement = Some(cli.confinement());
        let work = member.as_worker(Worker::new(Arc::clone(&hub), Arc::new(cli))).await?;
        Self::assemble(hub, work, None, confinement, false).await
    }

    /// A single machine's service whose operations go to some other engine, such as the mock.
    #[cfg(feature = "testing")]
    pub async fn with_engine(config: Config, engine: Arc<dyn Engine>) -> anyhow::Result<Self> {
        let listener = Listener::bind(&config).await?;
        Self::alone(Hub::alone(config).await?, listener, engine, None, false).await
    }

    async fn alone(
        hub: Arc<Hub>,
        listener: Listener,
        engine: Arc<dyn Engine>,
        confinement: Option<Confinement>,
        reset: bool,
    ) -> anyhow::Result<Self> {
        let local = Arc::new(Local::new(Worker::new(Arc::clone(&hub), engine)).await?);
        let api = Api::new(Arc::clone(&hub), local.clone(), None);
        Self::assemble(hub, local.run().boxed(), Some((listener, api)), confinement, reset).await
    }

    async fn assemble(
        hub: Arc<Hub>,
        work: Work,
        api: Option<(Listener, Api)>,
        confinement: Option<Confinement>,
        reset: bool,
    ) -> anyhow::Result<Self> {
        let metrics = OptionFuture::from(hub.config.metrics.map(bind)).await.transpose()?;
        let metrics_url =
            metrics.as_ref().map(TcpListener::local_addr).transpose()?.map(|it| format!("http://{it}/metrics"));
        let action = if api.is_some() { "service-started" } else { "worker-started" };
        let detail = json!({"version": env!("CARGO_PKG_VERSION"), "confinement": confinement.map(|it| it.to_string())});
        hub.store.write(|records| Actor::default().did(records, action, detail)).await?;
        let has_new_token = api.is_some() && ensure_operator_token(&hub, reset).await?;
        let new_operator_token = has_new_token.then(|| hub.data.operator_token());
        let url = api.as_ref().map(|(listener, _)| listener.url.clone());
        Ok(Self { url, metrics_url, confinement, new_operator_token, hub, work, api, metrics })
    }

    /// Serves until `signal` has been ready once, and then drains: running operations finish, and queued ones stay. After
    /// `drain-time` or a second signal they are cancelled, and after a third they are killed.
    pub async fn run(self, mut signal: impl AsyncFnMut()) -> anyhow::Result<()> {
        let (hub, drained) = (self.hub, CancellationToken::new());
        let _metrics =
            self.metrics.map(|it| AbortOnDropHandle::new(tokio::spawn(metrics::serve(it, Arc::clone(&hub)))));
        let _retention =
            self.api.is_some().then(|| AbortOnDropHandle::new(tokio::spawn(retention::keep(Arc::clone(&hub)))));
        let serving = self.api.map(|(listener, api)| {
            let (closed, drain_on_failure) = (drained.clone().cancelled_owned(), hub.draining.clone().drop_guard());
            tokio::spawn(listener.serve(api, closed).inspect(|_| drop(drain_on_failure)))
        });
        let working = tokio::spawn(self.work);
        tracing::info!(url = self.url, "the service started");

        let obey = async {
            hub.draining.run_until_cancelled(signal()).await;
            hub.draining.cancel();
            tracing::info!("the service is draining");
            let _ = tokio::time::timeout(hub.config.drain_time, signal()).await;
            tracing::warn!("running operations are being cancelled");
            hub.stop_all.gently.cancel();
            signal().await;
            hub.stop_all.at_once.cancel();
            std::future::pending().await
        };
        tokio::select! {
            ended = working => ended?,
            () = obey => {}
        }
        drained.cancel();
        OptionFuture::from(serving).await.transpose()?.transpose()?;
        tracing::info!("the service stopped");
        Ok(())
    }
}

async fn open_cli(hub: &Hub, pulumi: PathBuf, keeper: PathBuf) -> anyhow::Result<Cli> {
    let (work, privacy, confinement) = (hub.data.join("work"), hub.privacy.clone(), hub.config.confinement);
    let cli = Cli::new(CliSettings { pulumi, keeper, work, privacy, confinement }, hub.compiler.clone()).await?;
    tracing::info!(confinement = %cli.confinement(), pulumi = cli.version(), "{}", cli.confinement().describe());
    Ok(cli)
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
