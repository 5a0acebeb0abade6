//! The `LanguageRuntime` service of one command. No request can make it serve another operation.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use tonic::{Request, Response, Status};
use wardian_engine_grpc::GrpcLink;
use wardian_engine_grpc::grpc::language_runtime_server::LanguageRuntime;
use wardian_plugin_host::refusal;
use wardian_proto as proto;

use super::plugins::Hosting;

pub(super) struct Language {
    hosting: Arc<Hosting>,
    /// How many more times the engine may run the program.
    runs_left: AtomicU8,
}

type Answer<T> = Result<Response<T>, Status>;

impl Language {
    pub fn new(hosting: Arc<Hosting>, runs: u8) -> Self {
        Self { hosting, runs_left: runs.into() }
    }
}

#[tonic::async_trait]
impl LanguageRuntime for Language {
    async fn run(&self, request: Request<proto::RunRequest>) -> Answer<proto::RunResponse> {
        let (request, Hosting { operation, network, callbacks, .. }) = (request.into_inner(), &*self.hosting);
        let unexpected = || refusal("this operation has no program to run now");
        let taken = self.runs_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1));
        taken.map_err(|_| unexpected())?;
        let engine = request.args.first().map_or("", String::as_str);
        let link = GrpcLink::within(network, &request.monitor_address, engine).map_err(refusal)?;
        let outcome = operation.run_program(request.dry_run, Arc::new(link), callbacks).await;
        Ok(Response::new(outcome.ok_or_else(unexpected)?.response()))
    }

    async fn run_plugin(&self, request: Request<proto::RunPluginRequest>) -> Answer<wardian_plugin_host::Output> {
        Ok(Response::new(wardian_plugin_host::start(request.into_inner(), self.hosting.clone())))
    }

    async fn handshake(&self, _: Request<proto::LanguageHandshakeRequest>) -> Answer<proto::LanguageHandshakeResponse> {
        Ok(Response::new(proto::LanguageHandshakeResponse {}))
    }

    async fn get_plugin_info(&self, _: Request<()>) -> Answer<proto::PluginInfo> {
        Ok(Response::new(proto::PluginInfo { version: env!("CARGO_PKG_VERSION").into() }))
    }

    async fn about(&self, _: Request<proto::AboutRequest>) -> Answer<proto::AboutResponse> {
        Ok(Response::new(proto::AboutResponse { version: env!("CARGO_PKG_VERSION").into(), ..Default::default() }))
    }

    /// Nothing is ever installed.
    async fn get_required_packages(
        &self,
        _: Request<proto::GetRequiredPackagesRequest>,
    ) -> Answer<proto::GetRequiredPackagesResponse> {
        Ok(Response::new(proto::GetRequiredPackagesResponse::default()))
    }

    /// The engine ends a run by dropping its call.
    async fn cancel(&self, _: Request<()>) -> Answer<()> {
        Ok(Response::new(()))
    }
}
