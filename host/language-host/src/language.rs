//! The `LanguageRuntime` service.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tonic::{Request, Response, Status};
use wardian_engine_grpc::grpc::language_runtime_server::LanguageRuntime;
use wardian_engine_grpc::{GrpcLink, Link};
use wardian_languages::language_of;
use wardian_plugin_host::refusal;
use wardian_project::{Dependency, Install, LanguageName, Parameterization, Plugin};
use wardian_proto as proto;
use wardian_proto::codegen::{Diagnostic, DiagnosticSeverity};
use wardian_report::{Style, printable};
use wardian_rust_cargo::CargoProject;

use crate::deploy::Deployer;
use crate::native_host::NativeHost;
use crate::plugins::ProjectPluginLoader;
use crate::{generators, install, program};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) struct LanguageService {
    /// The engine's address: from the command line, or from the latest engine that attached.
    engine: Mutex<Option<String>>,
    deployer: Arc<Deployer>,
    /// The roots of the projects that were linked, and not installed since.
    linked: Mutex<HashSet<PathBuf>>,
}

type RpcResult<T> = Result<Response<T>, Status>;

impl LanguageService {
    pub(crate) fn new(engine: Option<String>, deployer: Arc<Deployer>) -> Self {
        Self { engine: Mutex::new(engine), deployer, linked: Mutex::default() }
    }

    fn engine(&self) -> Option<String> {
        self.engine.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Shows warnings through the engine's log, which every command prints. Returns those that it could not show.
    async fn warn(&self, warnings: Vec<String>) -> Vec<String> {
        let Some(link) = self.engine().and_then(|engine| GrpcLink::new(&engine, &engine).ok()) else { return warnings };
        let mut unshown = Vec::new();
        for warning in warnings {
            let log = wardian_run_wasm::log_request(proto::LogSeverity::Warning, &warning);
            if link.call(proto::Request::Log(log)).await.is_err() {
                unshown.push(warning);
            }
        }
        unshown
    }

    /// Like [`LanguageService::warn`], but returns the warnings that it could not show as diagnostics for a response.
    async fn diagnose(&self, warnings: Vec<String>) -> Vec<Diagnostic> {
        let diagnostic = |warning: String| Diagnostic {
            severity: DiagnosticSeverity::DiagWarning.into(),
            summary: Style::Pulumi.quote(&warning),
            detail: String::new(),
        };
        self.warn(warnings).await.into_iter().map(diagnostic).collect()
    }
}

#[tonic::async_trait]
impl LanguageRuntime for LanguageService {
    async fn handshake(
        &self,
        request: Request<proto::LanguageHandshakeRequest>,
    ) -> RpcResult<proto::LanguageHandshakeResponse> {
        *self.engine.lock().unwrap_or_else(PoisonError::into_inner) = Some(request.into_inner().engine_address);
        Ok(Response::new(proto::LanguageHandshakeResponse {}))
    }

    async fn get_plugin_info(&self, _: Request<()>) -> RpcResult<proto::PluginInfo> {
        Ok(Response::new(proto::PluginInfo { version: VERSION.into() }))
    }

    /// A broken project is described as far as it can be. `Run` says what is wrong with it.
    async fn about(&self, request: Request<proto::AboutRequest>) -> RpcResult<proto::AboutResponse> {
        let mut about = proto::AboutResponse {
            executable: std::env::current_exe().map(|path| path.display().to_string()).unwrap_or_default(),
            version: VERSION.into(),
            metadata: [("wit".into(), format!("wardian:pulumi@{}", wardian_sandbox::CONTRACT_VERSION))].into(),
        };
        if let Ok(project) = program::open(request.get_ref().info.as_ref())
            && let Ok(language) = language_of(&project)
            && let Some(toolchain) = language.toolchain()
        {
            about.metadata.insert("language".into(), language.name().key().into());
            let tools = toolchain.versions(&project).await;
            about.metadata.extend(tools.into_iter().map(|tool| (tool.name.into(), tool.version)));
        }
        Ok(Response::new(about))
    }

    async fn get_program_dependencies(
        &self,
        request: Request<proto::GetProgramDependenciesRequest>,
    ) -> RpcResult<proto::GetProgramDependenciesResponse> {
        let project = program::open(request.get_ref().info.as_ref()).map_err(refusal)?;
        let dependencies = match language_of(&project).map_err(refusal)?.toolchain() {
            Some(toolchain) => toolchain.dependencies(&project, request.get_ref().transitive_dependencies),
            None => Ok(Vec::new()),
        };
        let to_proto = |Dependency { name, version }| proto::DependencyInfo { name, version };
        let dependencies = dependencies.map_err(refusal)?.into_iter().map(to_proto).collect();
        Ok(Response::new(proto::GetProgramDependenciesResponse { dependencies }))
    }

    /// `destroy` and `refresh` call this too, so a project that cannot be opened gives an empty list and not an error.
    /// `Run` says what is wrong with the project.
    async fn get_required_packages(
        &self,
        request: Request<proto::GetRequiredPackagesRequest>,
    ) -> RpcResult<proto::GetRequiredPackagesResponse> {
        let mut plugins = Vec::new();
        if let Ok(project) = program::open(request.get_ref().info.as_ref())
            && let Ok(language) = language_of(&project)
        {
            plugins = language.plugins(&project).map_err(refusal)?;
        }
        let packages = plugins.into_iter().map(package_dependency).collect();
        Ok(Response::new(proto::GetRequiredPackagesResponse { packages }))
    }

    async fn generate_package(
        &self,
        request: Request<proto::GeneratePackageRequest>,
    ) -> RpcResult<proto::GeneratePackageResponse> {
        let request = request.into_inner();
        if request.local
            && let Some(mut host) = NativeHost::for_current_project(self.engine()).await?
        {
            return Ok(Response::new(host.client.generate_package(request).await?.into_inner()));
        }
        let generating = generators::run(request.loader_target.clone(), |loader| {
            wardian_rust_codegen::project::generate(request, loader)
        });
        let warnings = generating.await.map_err(refusal)?;
        Ok(Response::new(proto::GeneratePackageResponse { diagnostics: self.diagnose(warnings).await }))
    }

    async fn generate_project(
        &self,
        request: Request<proto::GenerateProjectRequest>,
    ) -> RpcResult<proto::GenerateProjectResponse> {
        let request = request.into_inner();
        let converting = generators::run(request.loader_target.clone(), |loader| {
            wardian_rust_convert::project::generate_project(request, loader)
        });
        let warnings = converting.await.map_err(refusal)?;
        Ok(Response::new(proto::GenerateProjectResponse { diagnostics: self.diagnose(warnings).await }))
    }

    async fn generate_program(
        &self,
        request: Request<proto::GenerateProgramRequest>,
    ) -> RpcResult<proto::GenerateProgramResponse> {
        let request = request.into_inner();
        if let Some(mut host) = NativeHost::for_current_project(self.engine()).await? {
            return Ok(Response::new(host.client.generate_program(request).await?.into_inner()));
        }
        let converting = generators::run(request.loader_target.clone(), |loader| {
            wardian_rust_convert::project::generate_program(request, loader)
        });
        let program = converting.await.map_err(refusal)?;
        let diagnostics = self.diagnose(program.warnings).await;
        Ok(Response::new(proto::GenerateProgramResponse { source: program.files, diagnostics }))
    }

    async fn link(&self, request: Request<proto::LinkRequest>) -> RpcResult<proto::LinkResponse> {
        let request = request.into_inner();
        let project = program::open(request.info.as_ref()).map_err(refusal)?;
        if let Some(mut host) = NativeHost::for_project(&project, self.engine()).await? {
            return Ok(Response::new(host.client.link(request).await?.into_inner()));
        }
        let root = project.root_directory().to_owned();
        let linking = generators::run(request.loader_target.clone(), move |loader| {
            wardian_rust_codegen::project::link(CargoProject(&project), &request, loader)
        });
        let outcome = linking.await.map_err(refusal)?;
        self.linked.lock().unwrap_or_else(PoisonError::into_inner).insert(root);
        let mut text = String::new();
        for unshown in self.warn(outcome.warnings).await {
            text += &format!("warning: {unshown}\n");
        }
        text += &outcome.instructions;
        let import_instructions = printable(&text);
        Ok(Response::new(proto::LinkResponse { import_instructions }))
    }

    async fn pack(&self, request: Request<proto::PackRequest>) -> RpcResult<proto::PackResponse> {
        let proto::PackRequest { package_directory, destination_directory } = request.get_ref();
        let package = Path::new(package_directory);
        let manifests = [
            ("Cargo.toml", LanguageName::Rust),
            ("package.json", LanguageName::Nodejs),
            ("pyproject.toml", LanguageName::Python),
            ("setup.py", LanguageName::Python),
        ];
        if let Some((_, language)) = manifests.into_iter().find(|(file, _)| package.join(file).is_file())
            && language != LanguageName::Rust
        {
            let mut host = NativeHost::start(language, Path::new("."), self.engine()).await.map_err(refusal)?;
            return Ok(Response::new(host.client.pack(request.into_inner()).await?.into_inner()));
        }
        let artifact = wardian_rust_cargo::pack(package, Path::new(destination_directory));
        Ok(Response::new(proto::PackResponse { artifact_path: artifact.map_err(refusal)?.display().to_string() }))
    }

    async fn install_dependencies(
        &self,
        request: Request<proto::InstallDependenciesRequest>,
    ) -> RpcResult<install::ProgressStream> {
        let project = program::open(request.get_ref().info.as_ref()).map_err(refusal)?;
        // `pulumi package add` links, installs, and records the package only if both succeed. The program may not
        // compile until the next package is added too, so it is not built then.
        let is_adding = self.linked.lock().unwrap_or_else(PoisonError::into_inner).remove(project.root_directory());
        let extent = if is_adding && !request.get_ref().is_plugin { Install::PackagesOnly } else { Install::All };
        Ok(Response::new(install::start(project, extent)))
    }

    async fn runtime_options_prompts(
        &self,
        _: Request<proto::RuntimeOptionsRequest>,
    ) -> RpcResult<proto::RuntimeOptionsResponse> {
        Ok(Response::new(proto::RuntimeOptionsResponse::default()))
    }

    async fn template(&self, request: Request<proto::TemplateRequest>) -> RpcResult<proto::TemplateResponse> {
        let project = program::open(request.get_ref().info.as_ref()).map_err(refusal)?;
        language_of(&project).map_err(refusal)?.fill(&project, &request.get_ref().project_name).map_err(refusal)?;
        Ok(Response::new(proto::TemplateResponse {}))
    }

    async fn run(&self, request: Request<proto::RunRequest>) -> RpcResult<proto::RunResponse> {
        let engine = self.engine().ok_or_else(|| {
            Status::failed_precondition("the plugin was started without an engine's address, and got no `Handshake`")
        })?;
        Ok(Response::new(self.deployer.run(request.into_inner(), engine).await))
    }

    async fn run_plugin(&self, request: Request<proto::RunPluginRequest>) -> RpcResult<wardian_plugin_host::Output> {
        let loader = Arc::new(ProjectPluginLoader(Arc::clone(&self.deployer)));
        Ok(Response::new(wardian_plugin_host::start(request.into_inner(), loader)))
    }

    async fn cancel(&self, _: Request<()>) -> RpcResult<()> {
        self.deployer.cancel_all().await;
        Ok(Response::new(()))
    }
}

fn package_dependency(plugin: Plugin) -> proto::PackageDependency {
    let convert = |Parameterization { name, version, value }| proto::PackageParameterization { name, version, value };
    proto::PackageDependency {
        name: plugin.name,
        kind: "resource".into(),
        version: plugin.version.unwrap_or_default(),
        server: plugin.server.unwrap_or_default(),
        checksums: Default::default(),
        parameterization: plugin.parameterization.map(convert),
        extension: plugin.extension.map(convert),
    }
}
