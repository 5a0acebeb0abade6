//! The `LanguageRuntime` service of one command. No request can make it serve another operation.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use tonic::{Request, Response, Status};
use wardian_engine_grpc::GrpcLink;
use wardian_engine_grpc::grpc::language_runtime_server::LanguageRuntime;
use wardian_plugin_host::refusal;
use wardian_proto as proto;

use super::plugins::PluginHost;

pub(super) struct LanguageService {
    plugin_host: Arc<PluginHost>,
    /// How many more times the engine may run the program.
    runs_left: AtomicU8,
}

type RpcResult<T> = Result<Response<T>, Status>;

impl LanguageService {
    pub fn new(plugin_host: Arc<PluginHost>, runs: u8) -> Self {
        Self { plugin_host, runs_left: runs.into() }
    }
}

#[tonic::async_trait]
impl LanguageRuntime for LanguageService {
    async fn run(&self, request: Request<proto::RunRequest>) -> RpcResult<proto::RunResponse> {
        let request = request.into_inner();
        let PluginHost { operation, network, callbacks, .. } = &*self.plugin_host;
        let unexpected = || refusal("this operation has no program to run now");
        let taken = self.runs_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1));
        taken.map_err(|_| unexpected())?;
        let engine = request.args.first().map_or("", String::as_str);
        let link = GrpcLink::within(network, &request.monitor_address, engine).map_err(refusal)?;
        let outcome = operation.run_program(request.dry_run, Arc::new(link), callbacks).await;
        Ok(Response::new(outcome.ok_or_else(unexpected)?.response()))
    }

    async fn run_plugin(&self, request: Request<proto::RunPluginRequest>) -> RpcResult<wardian_plugin_host::Output> {
        Ok(Response::new(wardian_plugin_host::start(request.into_inner(), self.plugin_host.clone())))
    }

    async fn handshake(
        &self,
        _: Request<proto::LanguageHandshakeRequest>,
    ) -> RpcResult<proto::LanguageHandshakeResponse> {
        Ok(Response::new(proto::LanguageHandshakeResponse {}))
    }

    async fn get_plugin_info(&self, _: Request<()>) -> RpcResult<proto::PluginInfo> {
        Ok(Response::new(proto::PluginInfo { version: env!("CARGO_PKG_VERSION").into() }))
    }

    async fn about(&self, _: Request<proto::AboutRequest>) -> RpcResult<proto::AboutResponse> {
        Ok(Response::new(proto::AboutResponse { version: env!("CARGO_PKG_VERSION").into(), ..Default::default() }))
    }

    /// The service never installs a package, so none is required.
    async fn get_required_packages(
        &self,
        _: Request<proto::GetRequiredPackagesRequest>,
    ) -> RpcResult<proto::GetRequiredPackagesResponse> {
        Ok(Response::new(proto::GetRequiredPackagesResponse::default()))
    }

    /// The engine ends a run by dropping its call.
    async fn cancel(&self, _: Request<()>) -> RpcResult<()> {
        Ok(Response::new(()))
    }
}
