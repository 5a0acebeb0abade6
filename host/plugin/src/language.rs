//! The `LanguageRuntime` service.

use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};

use tonic::{Request, Response, Status};
use wardian_engine::grpc::language_runtime_server::LanguageRuntime;
use wardian_proto as proto;
use wardian_report::Style;

use crate::deploy::Deployer;
use crate::{install, program};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) struct Language {
    /// From the command line, or from the latest engine that attached.
    engine: Mutex<Option<String>>,
    deployer: Arc<Deployer>,
}

type Answer<T> = Result<Response<T>, Status>;

/// A status for a fault in the user's project, which the CLI prints.
pub(crate) fn refusal(problem: impl Display) -> Status {
    Status::unknown(Style::Pulumi.quote(&problem.to_string()))
}

impl Language {
    pub(crate) fn new(engine: Option<String>, deployer: Arc<Deployer>) -> Self {
        Self { engine: Mutex::new(engine), deployer }
    }
}

#[tonic::async_trait]
impl LanguageRuntime for Language {
    async fn handshake(
        &self,
        request: Request<proto::LanguageHandshakeRequest>,
    ) -> Answer<proto::LanguageHandshakeResponse> {
        *self.engine.lock().unwrap_or_else(PoisonError::into_inner) = Some(request.into_inner().engine_address);
        Ok(Response::new(proto::LanguageHandshakeResponse {}))
    }

    async fn get_plugin_info(&self, _: Request<()>) -> Answer<proto::PluginInfo> {
        Ok(Response::new(proto::PluginInfo { version: VERSION.into() }))
    }

    /// A broken project is described as far as it can be. `Run` says what is wrong with it.
    async fn about(&self, request: Request<proto::AboutRequest>) -> Answer<proto::AboutResponse> {
        let mut about = proto::AboutResponse {
            executable: std::env::current_exe().map(|path| path.display().to_string()).unwrap_or_default(),
            version: VERSION.into(),
            metadata: [("wit".into(), format!("wardian:pulumi@{}", wardian_sandbox::CONTRACT_VERSION))].into(),
        };
        if let Ok(project) = program::open(request.get_ref().info.as_ref()) {
            about.metadata.extend(project.toolchain().await.into_iter().map(|tool| (tool.name.into(), tool.version)));
        }
        Ok(Response::new(about))
    }

    async fn get_program_dependencies(
        &self,
        request: Request<proto::GetProgramDependenciesRequest>,
    ) -> Answer<proto::GetProgramDependenciesResponse> {
        let project = program::open(request.get_ref().info.as_ref()).map_err(refusal)?;
        let dependencies = project.dependencies().map_err(refusal)?.into_iter();
        let dependencies =
            dependencies.map(|it| proto::DependencyInfo { name: it.name, version: it.version }).collect();
        Ok(Response::new(proto::GetProgramDependenciesResponse { dependencies }))
    }

    /// A program names its packages as it runs, and the engine finds their plugins then.
    async fn get_required_packages(
        &self,
        _: Request<proto::GetRequiredPackagesRequest>,
    ) -> Answer<proto::GetRequiredPackagesResponse> {
        Ok(Response::new(proto::GetRequiredPackagesResponse::default()))
    }

    type InstallDependenciesStream = install::Output;

    async fn install_dependencies(
        &self,
        request: Request<proto::InstallDependenciesRequest>,
    ) -> Answer<install::Output> {
        let project = program::open(request.get_ref().info.as_ref()).map_err(refusal)?;
        Ok(Response::new(install::start(project)))
    }

    async fn runtime_options_prompts(
        &self,
        _: Request<proto::RuntimeOptionsRequest>,
    ) -> Answer<proto::RuntimeOptionsResponse> {
        Ok(Response::new(proto::RuntimeOptionsResponse::default()))
    }

    async fn run(&self, request: Request<proto::RunRequest>) -> Answer<proto::RunResponse> {
        let engine = self.engine.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let engine = engine.ok_or_else(|| {
            Status::failed_precondition("the plugin was started without an engine's address, and got no `Handshake`")
        })?;
        Ok(Response::new(self.deployer.run(request.into_inner(), engine).await))
    }

    async fn cancel(&self, _: Request<()>) -> Answer<()> {
        self.deployer.cancel_all().await;
        Ok(Response::new(()))
    }
}
