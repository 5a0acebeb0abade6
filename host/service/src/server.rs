//! A process's life, from its start to the end of its drain.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use wardian_service_operation::{Cli, CliSettings, Confinement, Engine, UpstreamProxy};
use wardian_service_store::Lock;

use crate::api::{Api, Listener, bind, ensure_operator_token};
use crate::app_state::{AppState, Installation};
use crate::audit::Actor;
use crate::work::{LocalDispatch, Worker};
use crate::{Config, cluster, direct, drift, metrics, retention, webhooks};

/// What a process does besides answering calls. The future ends once the process has drained.
pub(crate) type BackgroundWork = BoxFuture<'static, ()>;

/// A single machine's service, or a cluster's API server or worker. Nothing is served until [`Service::run`] is called.
pub struct Service {
    /// The API's URL. `None` for a worker.
    pub url: Option<String>,
    pub metrics_url: Option<String>,
    /// `None` if this process starts no CLI.
    pub confinement: Option<Confinement>,
    /// Whether cgroups enforce the caps on engines. Otherwise engines are only watched.
    pub has_cgroups: bool,
    /// The file with the operator's token, if this start has made a new token.
    pub new_operator_token: Option<PathBuf>,
    app: Arc<AppState>,
    work: BackgroundWork,
    api: Option<(Listener, Api)>,
    metrics: Option<TcpListener>,
}

impl Service {
    /// `wardian serve`. `reset` revokes the operators' tokens, and makes a new token.
    pub async fn open(config: Config, installation: Installation, reset: bool) -> anyhow::Result<Self> {
        let listener = Listener::bind(&config).await?;
        if config.database.is_some() || config.temporal.is_some() {
            let node = cluster::join(config, installation).await?;
            let (api, work) = node.as_api_server();
            return Self::assemble(node.app(), work, Some((listener, api)), None, reset).await;
        }
        let pulumi = find_pulumi(config.pulumi.as_deref())?;
        let app = AppState::standalone(config, installation).await?;
        let cli = open_cli(&app, pulumi).await?;
        let confinement = Some(cli.confinement());
        Self::standalone(app, listener, Arc::new(cli), confinement, reset).await
    }

    /// `wardian worker`.
    pub async fn worker(config: Config, installation: Installation) -> anyhow::Result<Self> {
        let node = cluster::join(config, installation).await?;
        let app = node.app();
        let cli = open_cli(&app, find_pulumi(app.config.pulumi.as_deref())?).await?;
        let confinement = Some(cli.confinement());
        let work = node.as_worker(Worker::new(Arc::clone(&app), Arc::new(cli)));
        Self::assemble(app, work, None, confinement, false).await
    }

    /// A single machine's service whose operations go to some other engine, such as the mock.
    #[cfg(feature = "testing")]
    pub async fn with_engine(
        config: Config,
        installation: Installation,
        engine: Arc<dyn Engine>,
    ) -> anyhow::Result<Self> {
        let listener = Listener::bind(&config).await?;
        Self::standalone(AppState::standalone(config, installation).await?, listener, engine, None, false).await
    }

    async fn standalone(
        app: Arc<AppState>,
        listener: Listener,
        engine: Arc<dyn Engine>,
        confinement: Option<Confinement>,
        reset: bool,
    ) -> anyhow::Result<Self> {
        let local = Arc::new(LocalDispatch::new(Worker::new(Arc::clone(&app), engine)).await?);
        let api = Api::new(Arc::clone(&app), local.clone(), None);
        Self::assemble(app, local.run().boxed(), Some((listener, api)), confinement, reset).await
    }

    async fn assemble(
        app: Arc<AppState>,
        work: BackgroundWork,
        api: Option<(Listener, Api)>,
        confinement: Option<Confinement>,
        reset: bool,
    ) -> anyhow::Result<Self> {
        let mut metrics = None;
        let mut metrics_url = None;
        if let Some(address) = app.config.metrics {
            let listener = bind(address).await?;
            metrics_url = Some(format!("http://{}/metrics", listener.local_addr()?));
            metrics = Some(listener);
        }
        let action = if api.is_some() { "service-started" } else { "worker-started" };
        let detail = json!({"version": env!("CARGO_PKG_VERSION"), "confinement": confinement.map(|it| it.to_string())});
        app.store.write(Lock::Rows, |records| Actor::default().record(records, action, detail)).await?;
        let has_new_token = api.is_some() && ensure_operator_token(&app, reset).await?;
        let new_operator_token = if has_new_token { Some(app.data.operator_token()) } else { None };
        let url = api.as_ref().map(|(listener, _)| listener.url.clone());
        let has_cgroups = app.cgroups.are_used();
        Ok(Self { url, metrics_url, confinement, has_cgroups, new_operator_token, app, work, api, metrics })
    }

    /// Serves until `signal` first returns, and then drains: running operations finish, and queued ones stay. After
    /// `drain-time` or a second signal the running ones are cancelled, and after a third they are killed.
    pub async fn run(self, mut signal: impl AsyncFnMut()) -> anyhow::Result<()> {
        let app = self.app;
        let drained = CancellationToken::new();
        let mut background = JoinSet::new();
        if let Some(listener) = self.metrics {
            background.spawn(metrics::serve(listener, Arc::clone(&app)).map(drop));
        }
        if let Some((_, api)) = &self.api {
            background.spawn(retention::keep_records(Arc::clone(&app)));
            background.spawn(drift::keep_schedules(Arc::clone(&app), api.dispatch()));
            background.spawn(direct::end_lapsed(Arc::clone(&app)));
            background.spawn(webhooks::deliver(Arc::clone(&app)));
        }
        background.spawn(retention::keep_checkouts(Arc::clone(&app)));
        let serving = self.api.map(|(listener, api)| {
            let closed = drained.clone().cancelled_owned();
            let drain_on_failure = app.draining.clone().drop_guard();
            tokio::spawn(listener.serve(api, closed).inspect(|_| drop(drain_on_failure)))
        });
        let working = tokio::spawn(self.work);
        tracing::info!(url = self.url, "the service started");

        let handle_signals = async {
            app.draining.run_until_cancelled(signal()).await;
            app.draining.cancel();
            tracing::info!("the service is draining");
            let _ = tokio::time::timeout(app.config.drain_time, signal()).await;
            tracing::warn!("running operations are being cancelled");
            app.stop_all.gently.cancel();
            signal().await;
            app.stop_all.at_once.cancel();
            std::future::pending().await
        };
        tokio::select! {
            ended = working => ended?,
            () = handle_signals => {}
        }
        drained.cancel();
        if let Some(serving) = serving {
            serving.await??;
        }
        tracing::info!("the service stopped");
        Ok(())
    }
}

async fn open_cli(app: &AppState, pulumi: PathBuf) -> anyhow::Result<Cli> {
    let mut upstream_proxy = UpstreamProxy::default();
    if let Some(url) = &app.config.proxy {
        let proxy = UpstreamProxy::new(url, &app.config.no_proxy);
        upstream_proxy = proxy.context("the option `proxy` must be `http://[USER:PASSWORD@]HOST:PORT`")?;
    }
    let settings = CliSettings {
        supervisor: app.installation.executable.clone(),
        work: app.data.join("work"),
        path_policy: app.path_policy.clone(),
        confinement: app.config.confinement,
        cgroups: app.cgroups.clone(),
        pulumi,
        upstream_proxy,
    };
    let cli = Cli::new(settings, app.compiler.clone()).await?;
    tracing::info!(confinement = %cli.confinement(), pulumi = cli.version(), "{}", cli.confinement().describe());
    Ok(cli)
}

/// Finds the CLI and resolves any links to it, since an engine is shown only that one file.
fn find_pulumi(given: Option<&Path>) -> anyhow::Result<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let on_path = || env::split_paths(&folders).map(|folder| folder.join("pulumi")).find(|path| path.is_file());
    let path = given
        .map(Path::to_owned)
        .or_else(on_path)
        .context("`pulumi` is not on PATH; install it, or give `--pulumi`")?;
    path.canonicalize().with_context(|| format!("cannot find the Pulumi CLI at `{}`", path.display()))
}
