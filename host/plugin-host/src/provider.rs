//! The `ResourceProvider` service, for a provider that has components and no resources of its own.

use tonic::{Request, Response, Status};
use wardian_engine_grpc::grpc::resource_provider_server::ResourceProvider;
use wardian_proto as proto;
use wardian_run::{Assignment, AssignmentOutcome, Settings};
use wardian_value::Value;

use crate::RpcResult;
use crate::refusal;
use crate::runner::{PluginRunner, wrong_outcome};

/// A provider that cannot be loaded is served all the same, and says why when it is asked for something. The engine
/// would report a provider that did not start as a crash, and could not destroy a stack that has used it.
pub(crate) struct Provider(Result<DescribedProvider, Status>);

struct DescribedProvider {
    runner: PluginRunner,
    version: String,
    schema: String,
}

impl Provider {
    pub async fn new(runner: Result<PluginRunner, Status>) -> Self {
        match runner {
            Ok(runner) => Self(describe(runner).await),
            Err(status) => Self(Err(status)),
        }
    }

    fn described(&self) -> Result<&DescribedProvider, Status> {
        self.0.as_ref().map_err(Clone::clone)
    }
}

async fn describe(runner: PluginRunner) -> Result<DescribedProvider, Status> {
    let question = Value::map([("kind", "describe-provider".into())]);
    let answer = runner.ask("describing the provider", question, Settings::default()).await?;
    let schema = answer.view().get("schema").ok_or_else(|| {
        refusal("this component is no provider: end its entry point with `Provider::new(..).component::<T>().serve()`")
    })?;
    let schema = schema.to_json().map_err(|kind| refusal(format!("a value in the provider's schema is {kind}")))?;
    Ok(DescribedProvider {
        runner,
        version: schema["version"].as_str().unwrap_or_default().into(),
        schema: schema.to_string(),
    })
}

#[tonic::async_trait]
impl ResourceProvider for Provider {
    async fn handshake(
        &self,
        _: Request<proto::ProviderHandshakeRequest>,
    ) -> RpcResult<proto::ProviderHandshakeResponse> {
        Ok(Response::new(proto::ProviderHandshakeResponse {
            accept_secrets: true,
            accept_resources: true,
            accept_outputs: true,
            accepts_byte_string: true,
            accepts_outputs_in_call: true,
        }))
    }

    async fn get_plugin_info(&self, _: Request<()>) -> RpcResult<proto::PluginInfo> {
        let version = self.described().map(|described| described.version.clone()).unwrap_or_default();
        Ok(Response::new(proto::PluginInfo { version }))
    }

    async fn get_schema(&self, _: Request<proto::GetSchemaRequest>) -> RpcResult<proto::GetSchemaResponse> {
        Ok(Response::new(proto::GetSchemaResponse { schema: self.described()?.schema.clone() }))
    }

    /// The schema has no configuration. A component reads the stack's, which comes with each request.
    async fn configure(&self, _: Request<proto::ConfigureRequest>) -> RpcResult<proto::ConfigureResponse> {
        Ok(Response::new(proto::ConfigureResponse {
            accept_secrets: true,
            supports_preview: true,
            accept_resources: true,
            accept_outputs: true,
        }))
    }

    async fn construct(&self, request: Request<proto::ConstructRequest>) -> RpcResult<proto::ConstructResponse> {
        let request = Box::new(request.into_inner());
        let what = format!("component `{}`", request.name);
        let monitor = request.monitor_endpoint.clone();
        match self.described()?.runner.run_with_monitor(&what, Assignment::Construct(request), &monitor).await? {
            AssignmentOutcome::Constructed(response) => Ok(Response::new(response)),
            _ => Err(wrong_outcome()),
        }
    }

    async fn call(&self, request: Request<proto::CallRequest>) -> RpcResult<proto::CallResponse> {
        let request = Box::new(request.into_inner());
        let what = format!("method `{}`", request.tok);
        let monitor = request.monitor_endpoint.clone();
        match self.described()?.runner.run_with_monitor(&what, Assignment::Call(request), &monitor).await? {
            AssignmentOutcome::Called(response) => Ok(Response::new(response)),
            _ => Err(wrong_outcome()),
        }
    }

    async fn cancel(&self, _: Request<()>) -> RpcResult<()> {
        if let Ok(described) = &self.0 {
            described.runner.interrupt();
        }
        Ok(Response::new(()))
    }
}
