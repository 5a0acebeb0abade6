//! One command of the CLI, from its workspace to its exit.

use std::future::pending;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures::future::BoxFuture;
use tokio::net::{TcpListener, UnixListener};
use tokio_stream::wrappers::UnixListenerStream;
use tokio_util::task::AbortOnDropHandle;
use wardian_engine_grpc::{Callbacks, grpc};
use wardian_grants::{Grant, Limit};

use super::language::LanguageService;
use super::plugins::{self, PluginHost};
use super::workspace::Workspace;
use super::{Cli, CliCommand, environment, events};
use crate::confine::{Exit, Jail, JailView};
use crate::untrusted::size_of_tree;
use crate::{
    DenialRecord, EngineResult, LogSeverity, NetworkAccess, OperationEvent, OperationSpec, RunningOperation,
    StateAccess, StopSignal, backend_proxy, egress,
};

/// How often the size of an engine's files is measured.
const DISK_INTERVAL: Duration = Duration::from_secs(2);

/// The services that a command's engine calls. Dropping them stops them from accepting.
struct EngineServers {
    _servers: [AbortOnDropHandle<Result<(), tonic::transport::Error>>; 2],
    proxy: Option<TcpListener>,
}

impl Cli {
    pub(super) async fn run(
        &self,
        command: CliCommand<'_>,
        operation: &Arc<RunningOperation>,
    ) -> anyhow::Result<EngineResult> {
        let spec = &operation.spec;
        self.settings.path_policy.check_permissions(&spec.permissions).map_err(anyhow::Error::msg)?;
        let workspace = Workspace::create(&self.settings).context("cannot make a workspace")?;
        let arguments = workspace.populate(spec, command).context("cannot write to the workspace")?;
        let writes = !matches!(command, CliCommand::Preview);
        if writes && let StateAccess::Folder(_, guard) = &spec.state {
            let guard = Arc::clone(guard);
            tokio::task::spawn_blocking(move || guard.renew()).await?.context("cannot link to the stack's state")?;
        }
        let socket = workspace.listen().context("cannot bind the operation's socket")?;
        let cached = plugins::granted(&self.settings.path_policy.plugins, &spec.permissions.grants);
        let view = self.view(&workspace, spec, command, &cached);
        let basic = environment::basic(&workspace, self.jailer.temporary(&view));
        let (jail, root) = self.jailer.open(view)?;

        let serve_engine = async {
            let start = async {
                let (servers, host) = self.serve(operation, &workspace, &cached, &jail, socket).await?;
                let proxy = servers.proxy.as_ref().map(TcpListener::local_addr).transpose()?;
                let (backend, backend_task) = open_backend(&spec.state, writes, &jail).await?;
                let variables = environment::for_operation(spec, basic, backend, host, proxy);
                jail.run(workspace.command(&self.settings, arguments, variables)).await?;
                io::Result::Ok((servers, backend_task))
            };
            match start.await {
                Ok((mut servers, backend_task)) => tokio::select! {
                    never = forward_stop(&operation.stop, &jail) => never,
                    never = tunnel(servers.proxy.take(), operation) => never,
                    never = watch_disk(&workspace, operation) => never,
                    never = backend_task => never,
                },
                Err(error) => {
                    operation
                        .emit(OperationEvent::log(LogSeverity::Error, format!("cannot reach the engine: {error}")))
                        .await;
                    jail.kill();
                    pending().await
                }
            }
        };
        let finish = root.finish(|stdout| events::follow(stdout, operation), events::read_tail);
        let (exit, mut result, stderr) = tokio::select! {
            finished = finish => finished,
            never = serve_engine => never,
        };

        result.succeeded = exit == Exit::Succeeded;
        result.was_killed = exit == Exit::Killed;
        // After a failure that it has reported as an event, the CLI only repeats that it failed.
        if result.error.is_none() && result.forbidden.is_none() && !stderr.is_empty() {
            let severity = if result.succeeded { LogSeverity::Warning } else { LogSeverity::Error };
            let stderr = stderr.trim_start_matches("error: ").trim_start_matches("warning: ");
            operation.emit(OperationEvent::log(severity, stderr)).await;
            result.error = Some(stderr.to_owned());
        }
        if result.succeeded && matches!(command, CliCommand::Preview) {
            result.plan = Some(workspace.read_plan().context("cannot read the preview's plan")?);
        }
        Ok(result)
    }

    /// A preview cannot change the state, whatever its providers do.
    fn view(&self, workspace: &Workspace, spec: &OperationSpec, command: CliCommand, plugins: &[PathBuf]) -> JailView {
        let mut view = workspace.view(&self.settings);
        let grants = &spec.permissions.grants;
        view.read.extend(plugins.iter().chain(&grants.read).cloned());
        view.write.extend(grants.write.iter().cloned());
        if let Some(state) = spec.state.folder() {
            match command {
                CliCommand::Preview => view.read.push(state),
                _ => view.write.push(state),
            }
        }
        JailView { networked: spec.permissions.network == NetworkAccess::Unrestricted, ..view }
    }

    /// Serves the program's runtime on the socket. Callbacks and plugins are served on a TCP port, since the engine
    /// takes nothing else for them. Returns that port's address too.
    async fn serve(
        &self,
        operation: &Arc<RunningOperation>,
        workspace: &Workspace,
        cached: &[PathBuf],
        jail: &Jail,
        socket: UnixListener,
    ) -> io::Result<(EngineServers, std::net::SocketAddr)> {
        let network = jail.network();
        let (address, incoming) = network.listen().await?;
        let is_proxied = matches!(operation.spec.permissions.network, NetworkAccess::Hosts(_));
        let proxy = if is_proxied { Some(network.bind().await?) } else { None };
        let callbacks = Callbacks::new(address.to_string());
        let plugin_host =
            PluginHost::new(operation, workspace, cached, network, callbacks.clone(), self.compiler.clone());
        let plugin_host = Arc::new(plugin_host);
        let language = |runs| grpc::serve_language_runtime(LanguageService::new(Arc::clone(&plugin_host), runs));
        let runs = if operation.spec.previews_first() { 2 } else { 1 };
        let on_socket = wardian_engine_grpc::server().add_service(language(runs));
        let on_port = wardian_engine_grpc::server().add_service(language(0)).add_service(callbacks.service());
        let servers = [
            tokio::spawn(on_socket.serve_with_incoming(UnixListenerStream::new(socket))),
            tokio::spawn(on_port.serve_with_incoming(incoming)),
        ];
        Ok((EngineServers { _servers: servers.map(AbortOnDropHandle::new), proxy }, address))
    }
}

/// Returns the backend's URL, and a future that must run for as long as the engine uses the backend.
async fn open_backend<'a, Never: Send + 'a>(
    state: &'a StateAccess,
    writes: bool,
    jail: &Jail,
) -> io::Result<(String, BoxFuture<'a, Never>)> {
    match state {
        StateAccess::Folder(folder, guard) => {
            let backend_task =
                async move { if writes { Arc::clone(guard).follow_writes().await } else { pending().await } };
            Ok((format!("file://{}", folder.display()), Box::pin(backend_task)))
        }
        StateAccess::Server(server) => {
            let listener = jail.network().bind().await?;
            let url = server.url(listener.local_addr()?);
            Ok((url, Box::pin(async move { backend_proxy::serve(&listener, &**server).await })))
        }
    }
}

async fn forward_stop<Never>(stop: &StopSignal, jail: &Jail) -> Never {
    let interrupt = async {
        stop.gently.cancelled().await;
        jail.interrupt().await;
        pending::<()>().await
    };
    stop.at_once.run_until_cancelled(interrupt).await;
    jail.kill();
    pending().await
}

async fn tunnel<Never>(proxy: Option<TcpListener>, operation: &RunningOperation) -> Never {
    let permissions = &operation.spec.permissions;
    let (Some(proxy), NetworkAccess::Hosts(hosts)) = (proxy, &permissions.network) else { return pending().await };
    let mut hosts = hosts.clone();
    // The engine fetches assets itself, so it must reach the hosts that are granted for them.
    if let Some(asset_hosts) = permissions.grants.named.get(&Grant::AssetHosts) {
        hosts.extend_from_slice(asset_hosts);
    }
    egress::serve(proxy, &hosts, |entry| {
        operation.record_denial(DenialRecord { grant: "egress", what: format!("connect to `{entry}`"), entry })
    })
    .await
}

async fn watch_disk<Never>(workspace: &Workspace, operation: &RunningOperation) -> Never {
    let OperationSpec { state, permissions, .. } = &operation.spec;
    let measure = async || {
        let folders = Vec::from_iter(state.folder().into_iter().chain([workspace.root().to_owned()]));
        tokio::task::spawn_blocking(move || folders.iter().map(|folder| size_of_tree(folder)).sum()).await.unwrap_or(0)
    };
    let limit = permissions.disk.saturating_add(measure().await);
    loop {
        tokio::time::sleep(DISK_INTERVAL).await;
        if measure().await > limit {
            let quota = Limit::LogSize.show(permissions.disk);
            operation.stop.over_limit(format!("it has written more than the tenant's `quotas.storage` of {quota}"));
            return pending().await;
        }
    }
}
