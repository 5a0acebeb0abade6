//! `RunPlugin`: providers and policy packs that are components.
//!
//! The engine treats the response stream as a plugin's process. Here the plugin is a server in this process, and each
//! request to that server is a run.

mod analyzed_resource;
mod analyzer;
mod findings;
mod pack;
mod provider;
mod runner;

use std::fmt::Display;
use std::sync::Arc;

use futures::stream::{self, BoxStream};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::service::Routes;
use wardian_engine_grpc::{Link, Network, grpc};
use wardian_grants::Authorizer;
use wardian_proto::run_plugin_response::Output as PluginOutput;
use wardian_proto::{RunPluginRequest, RunPluginResponse};
use wardian_report::Style;
use wardian_run::Settings;
use wardian_run_wasm::Outcome;

use self::analyzer::Analyzer;
use self::provider::Provider;
use self::runner::PluginRunner;

pub type Output = BoxStream<'static, Result<RunPluginResponse, Status>>;

type RpcResult<T> = Result<tonic::Response<T>, Status>;

/// Loads plugins' components for an engine.
#[tonic::async_trait]
pub trait PluginLoader: Send + Sync + 'static {
    /// The network in which the engine's ports are.
    fn network(&self) -> Network;

    /// Finds the component that is asked for. The error is a message for the user.
    async fn load(&self, request: &RunPluginRequest, engine: &dyn Link) -> Result<Arc<dyn LoadedPlugin>, String>;
}

/// A plugin's component, with its grants and limits.
#[tonic::async_trait]
pub trait LoadedPlugin: Authorizer {
    /// Runs one assignment. A run that installed callbacks goes on serving them until it is cancelled.
    async fn run(&self, settings: Settings, link: Arc<dyn Link>, cancellation: CancellationToken) -> Outcome;
}

/// A status for a fault in the user's project, which the CLI prints.
pub fn refusal(problem: impl Display) -> Status {
    Status::unknown(Style::Pulumi.quote(&problem.to_string()))
}

/// Starts a plugin. Dropping the stream ends it, with the transforms and hooks that it has installed.
pub fn start(request: RunPluginRequest, loader: Arc<dyn PluginLoader>) -> Output {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let ended = CancellationToken::new();
        let _end_on_drop = ended.clone().drop_guard();
        // A send fails only when the stream is gone, and then the other branch ends this task.
        let announce = |port: u16| {
            let _ =
                sender.send(Ok(RunPluginResponse { output: Some(PluginOutput::Stdout(format!("{port}\n").into())) }));
        };
        tokio::select! {
            Err(status) = serve(request, &*loader, ended, announce) => drop(sender.send(Err(status))),
            () = sender.closed() => {}
        }
    });
    Box::pin(stream::poll_fn(move |context| receiver.poll_recv(context)))
}

/// The engine waits for the port for as long as it takes, so the build comes before the port is announced.
async fn serve(
    request: RunPluginRequest,
    loader: &dyn PluginLoader,
    ended: CancellationToken,
    announce: impl FnOnce(u16),
) -> Result<(), Status> {
    let runner = PluginRunner::load(&request, loader, ended);
    let routes = match request.kind.as_str() {
        "resource" => Routes::new(grpc::serve_provider(Provider::new(runner.await).await)),
        "analyzer" => Routes::new(grpc::serve_analyzer(Analyzer::new(runner.await?))),
        other => {
            return Err(refusal(format!(
                "`runtime: wasm` runs providers and policy packs, and this is a {other} plugin"
            )));
        }
    };
    let listening = loader.network().listen().await;
    let (address, incoming) = listening.map_err(|error| refusal(format!("cannot listen on 127.0.0.1: {error}")))?;
    announce(address.port());
    let served = wardian_engine_grpc::server().add_routes(routes).serve_with_incoming(incoming).await;
    served.map_err(|error| refusal(format!("the plugin's server failed: {error}")))
}
