//! A language runtime whose program is a script, for the real CLI to use as `runtime: client`.

use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use tonic::{Request, Response, Status};
use wardian_engine_grpc::grpc::{self, language_runtime_server::LanguageRuntime};
use wardian_engine_grpc::{Callbacks, GrpcLink, Link, listen, server};
use wardian_proto as proto;

/// Runs against an engine, and says whether it succeeded.
pub type Run = Box<dyn FnOnce(Arc<dyn Link>) -> BoxFuture<'static, bool> + Send>;

#[derive(Clone)]
pub struct Language {
    pub callbacks: Callbacks,
    next: Arc<Mutex<Option<Run>>>,
}

impl Language {
    /// Serves the runtime and its callbacks on one address, which is the callbacks' target.
    pub async fn serve() -> Self {
        let (address, connections) = listen().await.unwrap();
        let language = Self { callbacks: Callbacks::new(address.to_string()), next: Arc::default() };
        let runtime = grpc::serve_language_runtime(language.clone());
        let services = server().add_service(runtime).add_service(language.callbacks.service());
        tokio::spawn(services.serve_with_incoming(connections));
        language
    }

    pub fn load(&self, run: Run) {
        *self.next.lock().unwrap() = Some(run);
    }
}

type Answer<T> = Result<Response<T>, Status>;

#[tonic::async_trait]
impl LanguageRuntime for Language {
    async fn run(&self, request: Request<proto::RunRequest>) -> Answer<proto::RunResponse> {
        let request = request.into_inner();
        let link = GrpcLink::new(&request.monitor_address, &request.args[0]).unwrap();
        let run = self.next.lock().unwrap().take().expect("each deployment runs the program once");
        let error = if run(Arc::new(link)).await { "" } else { "the script failed" };
        Ok(Response::new(proto::RunResponse { error: error.to_owned(), bail: false }))
    }

    async fn handshake(&self, _: Request<proto::LanguageHandshakeRequest>) -> Answer<proto::LanguageHandshakeResponse> {
        empty()
    }

    async fn get_plugin_info(&self, _: Request<()>) -> Answer<proto::PluginInfo> {
        empty()
    }

    async fn about(&self, _: Request<proto::AboutRequest>) -> Answer<proto::AboutResponse> {
        empty()
    }

    async fn get_required_packages(
        &self,
        _: Request<proto::GetRequiredPackagesRequest>,
    ) -> Answer<proto::GetRequiredPackagesResponse> {
        empty()
    }

    async fn cancel(&self, _: Request<()>) -> Answer<()> {
        empty()
    }
}

fn empty<T: Default>() -> Answer<T> {
    Ok(Response::new(T::default()))
}
