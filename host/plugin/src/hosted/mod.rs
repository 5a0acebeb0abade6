//! `RunPlugin`: providers and policy packs that are components.
//!
//! The engine takes the stream for a process. This one is a server in ours, and each request to it is a run.

mod analyzer;
mod findings;
mod guest;
mod pack;
mod provider;
mod subject;

use std::sync::Arc;

use futures::stream::{self, BoxStream};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::service::Routes;
use wardian_engine::grpc;
use wardian_proto::run_plugin_response::Output as Written;
use wardian_proto::{RunPluginRequest, RunPluginResponse};

use self::analyzer::Analyzer;
use self::guest::Guest;
use self::provider::Provider;
use crate::deploy::Deployer;
use crate::language::refusal;

pub(crate) type Output = BoxStream<'static, Result<RunPluginResponse, Status>>;

type Answer<T> = Result<tonic::Response<T>, Status>;

/// Starts a plugin. Dropping the stream ends it, with the transforms and hooks that it has installed.
pub(crate) fn start(request: RunPluginRequest, deployer: Arc<Deployer>) -> Output {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let ended = CancellationToken::new();
        let _end_on_drop = ended.clone().drop_guard();
        // A send fails only when the stream is gone, and then the other branch ends this task.
        let announce = |port: u16| {
            let _ = sender.send(Ok(RunPluginResponse { output: Some(Written::Stdout(format!("{port}\n").into())) }));
        };
        tokio::select! {
            Err(status) = serve(request, deployer, ended, announce) => drop(sender.send(Err(status))),
            () = sender.closed() => {}
        }
    });
    Box::pin(stream::poll_fn(move |context| receiver.poll_recv(context)))
}

/// The engine waits for the port for as long as it takes, so the build comes before that.
async fn serve(
    request: RunPluginRequest,
    deployer: Arc<Deployer>,
    ended: CancellationToken,
    announce: impl FnOnce(u16),
) -> Result<(), Status> {
    let guest = Guest::load(&request, deployer, ended);
    let routes = match request.kind.as_str() {
        "resource" => Routes::new(grpc::serve_provider(Provider::new(guest.await).await)),
        "analyzer" => Routes::new(grpc::serve_analyzer(Analyzer::new(guest.await?))),
        other => {
            return Err(refusal(format!(
                "`runtime: wasm` runs providers and policy packs, and this is a {other} plugin"
            )));
        }
    };
    let listening = wardian_engine::listen().await;
    let (address, incoming) = listening.map_err(|error| refusal(format!("cannot listen on 127.0.0.1: {error}")))?;
    announce(address.port());
    let served = wardian_engine::server().add_routes(routes).serve_with_incoming(incoming).await;
    served.map_err(|error| refusal(format!("the plugin's server failed: {error}")))
}
