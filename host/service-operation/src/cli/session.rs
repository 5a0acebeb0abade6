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

use super::language::Language;
use super::plugins::{self, Hosting};
use super::workspace::Workspace;
use super::{Cli, Verb, environment, events};
use crate::confine::{Cell, Exit, View};
use crate::untrusted::size_of_tree;
use crate::{Denial, Ending, Operation, OperationSpec, Progress, Reach, Severity, StateAccess, Stop, egress, relay};

/// How often the size of an engine's files is measured.
const DISK_INTERVAL: Duration = Duration::from_secs(2);

/// The services that a command's engine calls. Dropping them stops them from accepting.
struct Served {
    _servers: [AbortOnDropHandle<Result<(), tonic::transport::Error>>; 2],
    proxy: Option<TcpListener>,
}

impl Cli {
    pub(super) async fn run(&self, verb: Verb<'_>, operation: &Arc<Operation>) -> anyhow::Result<Ending> {
        let order = &operation.order;
        self.settings.privacy.check_terms(&order.terms).map_err(anyhow::Error::msg)?;
        let workspace = Workspace::create(&self.settings).context("cannot make a workspace")?;
        let arguments = workspace.furnish(order, verb).context("cannot write to the workspace")?;
        let writes = !matches!(verb, Verb::Preview);
        if let (StateAccess::Folder(_, safeguard), true) = (&order.state, writes) {
            let safeguard = Arc::clone(safeguard);
            tokio::task::spawn_blocking(move || safeguard.renew())
                .await?
                .context("cannot link to the stack's state")?;
        }
        let socket = workspace.listen().context("cannot bind the operation's socket")?;
        let cached = plugins::granted(&self.settings.privacy.plugins, &order.terms.grants);
        let view = self.view(&workspace, order, verb, &cached);
        let basic = environment::basic(&workspace, self.jailer.temporary(&view));
        let (cell, root) = self.jailer.open(view)?;

        let runs = 1 + u8::from(order.previews_first());
        let attend = async {
            let start = async {
                let (served, host) = self.serve(operation, &workspace, &cached, &cell, (socket, runs)).await?;
                let proxy = served.proxy.as_ref().map(TcpListener::local_addr).transpose()?;
                let (backend, tending) = open_backend(&order.state, writes, &cell).await?;
                let variables = environment::for_order(order, basic, backend, host, proxy);
                cell.run(workspace.command(&self.settings, arguments, variables)).await.map(|()| (served, tending))
            };
            match start.await {
                Ok((mut served, tending)) => tokio::select! {
                    never = obey(&operation.stop, &cell) => never,
                    never = tunnel(served.proxy.take(), operation) => never,
                    never = watch_disk(&workspace, operation) => never,
                    never = tending => never,
                },
                Err(error) => {
                    operation.tell(Progress::log(Severity::Error, format!("cannot reach the engine: {error}"))).await;
                    cell.kill();
                    pending().await
                }
            }
        };
        let finish = root.finish(|stdout| events::follow(stdout, operation), events::read_tail);
        let (exit, mut ending, complaint) = tokio::select! {
            finished = finish => finished,
            never = attend => never,
        };

        (ending.succeeded, ending.cut_off) = (exit == Exit::Succeeded, exit == Exit::CutOff);
        // After a failure that it has reported as an event, the CLI only repeats that it failed.
        if ending.error.is_none() && ending.forbidden.is_none() && !complaint.is_empty() {
            let severity = if ending.succeeded { Severity::Warning } else { Severity::Error };
            let complaint = complaint.trim_start_matches("error: ").trim_start_matches("warning: ");
            operation.tell(Progress::log(severity, complaint)).await;
            ending.error = Some(complaint.to_owned());
        }
        if ending.succeeded && matches!(verb, Verb::Preview) {
            ending.plan = Some(workspace.read_plan().context("cannot read the preview's plan")?);
        }
        Ok(ending)
    }

    /// A preview cannot change the state, whatever its providers do.
    fn view(&self, workspace: &Workspace, order: &OperationSpec, verb: Verb, plugins: &[PathBuf]) -> View {
        let (mut view, grants) = (workspace.view(&self.settings), &order.terms.grants);
        view.read.extend(plugins.iter().chain(&grants.read).cloned());
        view.write.extend(grants.write.iter().cloned());
        if matches!(verb, Verb::Preview) { &mut view.read } else { &mut view.write }.extend(order.state.folder());
        View { networked: order.terms.reach == Reach::Machine, ..view }
    }

    /// Serves the program's runtime on the socket, for a number of runs. Callbacks and plugins need a port, since the engine
    /// takes nothing else for them; it is returned.
    async fn serve(
        &self,
        operation: &Arc<Operation>,
        workspace: &Workspace,
        cached: &[PathBuf],
        cell: &Cell,
        (socket, runs): (UnixListener, u8),
    ) -> io::Result<(Served, std::net::SocketAddr)> {
        let network = cell.network();
        let (address, incoming) = network.listen().await?;
        let is_proxied = matches!(operation.order.terms.reach, Reach::Hosts(_));
        let proxy = if is_proxied { Some(network.bind().await?) } else { None };
        let callbacks = Callbacks::new(address.to_string());
        let hosting = Hosting::new(operation, workspace, cached, (network, callbacks.clone()), self.compiler.clone());
        let hosting = Arc::new(hosting);
        let language = |runs| grpc::serve_language_runtime(Language::new(Arc::clone(&hosting), runs));
        let on_socket = wardian_engine_grpc::server().add_service(language(runs));
        let on_port = wardian_engine_grpc::server().add_service(language(0)).add_service(callbacks.service());
        let servers = [
            tokio::spawn(on_socket.serve_with_incoming(UnixListenerStream::new(socket))),
            tokio::spawn(on_port.serve_with_incoming(incoming)),
        ];
        Ok((Served { _servers: servers.map(AbortOnDropHandle::new), proxy }, address))
    }
}

/// The backend's URL, and what has to go on for as long as the engine uses it.
async fn open_backend<'a, Never: Send + 'a>(
    state: &'a StateAccess,
    writes: bool,
    cell: &Cell,
) -> io::Result<(String, BoxFuture<'a, Never>)> {
    match state {
        StateAccess::Folder(folder, safeguard) => {
            let tending = async move { if writes { Arc::clone(safeguard).keep().await } else { pending().await } };
            Ok((format!("file://{}", folder.display()), Box::pin(tending)))
        }
        StateAccess::Server(server) => {
            let listener = cell.network().bind().await?;
            Ok((server.url(listener.local_addr()?), Box::pin(async move { relay::serve(&listener, &**server).await })))
        }
    }
}

async fn obey<Never>(stop: &Stop, cell: &Cell) -> Never {
    let interrupt = async {
        stop.gently.cancelled().await;
        cell.interrupt().await;
        pending::<()>().await
    };
    stop.at_once.run_until_cancelled(interrupt).await;
    cell.kill();
    pending().await
}

async fn tunnel<Never>(proxy: Option<TcpListener>, operation: &Operation) -> Never {
    let terms = &operation.order.terms;
    let (Some(proxy), Reach::Hosts(hosts)) = (proxy, &terms.reach) else { return pending().await };
    let hosts = [hosts, terms.grants.named.get(&Grant::AssetHosts).unwrap_or(&Vec::new())].map(Vec::as_slice).concat();
    egress::serve(proxy, &hosts, |entry| {
        operation.deny(Denial { grant: "egress", what: format!("connect to `{entry}`"), entry })
    })
    .await
}

async fn watch_disk<Never>(workspace: &Workspace, operation: &Operation) -> Never {
    let OperationSpec { state, terms, .. } = &operation.order;
    let measure = async || {
        let folders = Vec::from_iter(state.folder().into_iter().chain([workspace.root().to_owned()]));
        tokio::task::spawn_blocking(move || folders.iter().map(|it| size_of_tree(it)).sum()).await.unwrap_or(0)
    };
    let most = terms.disk.saturating_add(measure().await);
    loop {
        tokio::time::sleep(DISK_INTERVAL).await;
        if measure().await > most {
            let quota = Limit::LogSize.show(terms.disk);
            operation.stop.over_limit(format!("it has written more than the tenant's `quotas.storage` of {quota}"));
            return pending().await;
        }
    }
}
