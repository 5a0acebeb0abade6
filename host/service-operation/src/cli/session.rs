//! One command of the CLI, from its workspace to its exit.

use std::future::pending;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::net::{TcpListener, UnixListener};
use tokio_stream::wrappers::UnixListenerStream;
use tokio_util::task::AbortOnDropHandle;
use wardian_engine_grpc::{Callbacks, grpc};
use wardian_grants::{Grant, Limit};

use super::identity::TokenFiles;
use super::installed::{self, TERRAFORM_BRIDGE};
use super::language::LanguageService;
use super::plugins::{self, PluginHost};
use super::relay::{Relay, Shown};
use super::workspace::Workspace;
use super::{Cli, CliCommand, environment, events};
use crate::backend::Backend;
use crate::confine::{Exit, Jail, JailView};
use crate::untrusted::size_of_tree;
use crate::{
    Cap, Capped, Caps, DenialRecord, EngineResult, LogSeverity, NetworkAccess, OperationEvent, OperationSpec,
    RunningOperation, StopSignal, UpstreamProxy, egress,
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
        shown: &mut Shown,
    ) -> anyhow::Result<EngineResult> {
        let spec = &operation.spec;
        self.settings.path_policy.check_permissions(&spec.permissions).map_err(anyhow::Error::msg)?;
        let workspace = Workspace::create(&self.settings).context("cannot make a workspace")?;
        let socket = workspace.listen().context("cannot bind the operation's socket")?;
        let cached = plugins::granted(&self.settings.path_policy.plugins, &spec.permissions.grants);
        let view = self.view(&workspace, spec, &cached).context("cannot write to the workspace")?;
        let tokens =
            TokenFiles::create(operation, &workspace).await.context("cannot issue the operation's identity")?;
        let basic = environment::basic(&workspace, self.jailer.temporary(&view));
        let capped = Capped::new(spec.permissions.caps, &self.settings.cgroups);
        let (jail, root) = self.jailer.open(view, &capped)?;
        let root_id = root.id();
        let relay = Relay::new(operation, command, shown);
        let go_ahead = relay.go_ahead();

        let mut start_error = None;
        let mut exceeded = None;
        let serve_engine = async {
            let start = async {
                let (servers, host) = self.serve(operation, &workspace, &cached, &jail, socket).await?;
                let proxy = servers.proxy.as_ref().map(TcpListener::local_addr).transpose()?;
                let listener = jail.network().bind().await?;
                let url = format!("http://{}", listener.local_addr()?);
                let backend = Backend::new(operation, url, command.writes(), go_ahead);
                let arguments = workspace.populate(spec, command, &backend)?;
                let variables = environment::for_operation(spec, &workspace, basic, backend.url(), host, proxy);
                jail.run(workspace.command(&self.settings, arguments, variables)).await?;
                io::Result::Ok((servers, backend, listener))
            };
            match start.await {
                Ok((mut servers, backend, listener)) => tokio::select! {
                    never = forward_stop(&operation.stop, &jail) => never,
                    never = tunnel(servers.proxy.take(), &self.settings.upstream_proxy, operation) => never,
                    never = watch_disk(&workspace, operation) => never,
                    never = backend.serve(&listener) => never,
                    never = tokens.keep_fresh() => never,
                    cap = capped.exceeded(root_id) => exceeded = Some(cap),
                },
                Err(error) => start_error = Some(error),
            }
            jail.kill();
            capped.release();
            pending().await
        };
        let finish = root.finish(|stdout| relay.follow(stdout), events::read_tail);
        let (exit, mut result, stderr) = tokio::select! {
            finished = finish => finished,
            never = serve_engine => never,
        };

        result.succeeded = exit == Exit::Succeeded;
        if !result.succeeded {
            result.exceeded = exceeded.or_else(|| capped.hit()).map(|cap| describe_cap(cap, &spec.permissions.caps));
        }
        if let Some(error) = start_error
            && result.exceeded.is_none()
        {
            anyhow::bail!("{error}\n{stderr}");
        }
        result.was_killed = exit == Exit::Killed;
        // After a failure that is reported already, the CLI only repeats that it failed.
        let is_explained = result.error.is_some() || result.forbidden.is_some() || operation.needs_confirmation();
        if !is_explained && !stderr.is_empty() {
            let severity = if result.succeeded { LogSeverity::Warning } else { LogSeverity::Error };
            let stderr = stderr.trim_start_matches("error: ").trim_start_matches("warning: ");
            operation.emit(OperationEvent::log(severity, stderr)).await;
            result.error = Some(stderr.to_owned());
        }
        if let Some(error) = &mut result.error
            && let Some(help) = installed::help_for(error)
        {
            *error = format!("{}; {help}", error.trim_end());
        }
        if result.succeeded && command.saves_plan() {
            result.plan = Some(workspace.read_plan().context("cannot read the preview's plan")?);
        }
        Ok(result)
    }

    fn view(&self, workspace: &Workspace, spec: &OperationSpec, plugins: &[PathBuf]) -> io::Result<JailView> {
        let mut view = workspace.view(&self.settings);
        let grants = &spec.permissions.grants;
        view.read.extend(plugins.iter().chain(&grants.read).chain(&spec.permissions.engine_read).cloned());
        view.write.extend(grants.write.iter().cloned());
        if let Some(project) = &spec.project {
            view.read.extend([project.files.clone(), project.temporary.clone()]);
        }
        let bridge = format!("resource-{TERRAFORM_BRIDGE}-v");
        let mut names = plugins.iter().filter_map(|folder| folder.file_name());
        if names.any(|name| name.to_string_lossy().starts_with(&bridge)) {
            let cache = self.settings.path_policy.terraform_providers();
            workspace.link_terraform_providers(&cache)?;
            view.read.push(cache);
        }
        Ok(JailView { networked: spec.permissions.network == NetworkAccess::Unrestricted, ..view })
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
        let runs = if operation.spec.rehearses() { 2 } else { 1 };
        let on_socket = wardian_engine_grpc::server().add_service(language(runs));
        let on_port = wardian_engine_grpc::server().add_service(language(0)).add_service(callbacks.service());
        let servers = [
            tokio::spawn(on_socket.serve_with_incoming(UnixListenerStream::new(socket))),
            tokio::spawn(on_port.serve_with_incoming(incoming)),
        ];
        Ok((EngineServers { _servers: servers.map(AbortOnDropHandle::new), proxy }, address))
    }
}

fn describe_cap(cap: Cap, caps: &Caps) -> String {
    let (amount, key) = match cap {
        Cap::Memory => (format!("{} of memory", Limit::Memory.show(caps.memory)), "memory"),
        Cap::Cpu => (format!("{} of CPU time", Limit::Cpu.show(caps.cpu.as_millis() as u64)), "cpu"),
        Cap::Processes => (format!("{} processes and threads", caps.processes), "processes"),
    };
    format!("its engine and providers took more than {amount}; have the operator raise the tenant's `engine.{key}`")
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

async fn tunnel<Never>(proxy: Option<TcpListener>, upstream: &UpstreamProxy, operation: &RunningOperation) -> Never {
    let permissions = &operation.spec.permissions;
    let (Some(proxy), NetworkAccess::Hosts(hosts)) = (proxy, &permissions.network) else { return pending().await };
    let mut hosts = hosts.clone();
    // The engine fetches assets itself, so it must reach the hosts that are granted for them.
    if let Some(asset_hosts) = permissions.grants.named.get(&Grant::AssetHosts) {
        hosts.extend_from_slice(asset_hosts);
    }
    egress::serve(proxy, &hosts, upstream, |entry| {
        operation.record_denial(DenialRecord { grant: "egress", what: format!("connect to `{entry}`"), entry })
    })
    .await
}

async fn watch_disk<Never>(workspace: &Workspace, operation: &RunningOperation) -> Never {
    let OperationSpec { project, permissions, .. } = &operation.spec;
    let measure = async || {
        let folders =
            Vec::from_iter(project.iter().map(|it| it.temporary.clone()).chain([workspace.root().to_owned()]));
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
