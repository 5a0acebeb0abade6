//! The `ResourceProvider` service, for a provider that has components and no resources of its own.

use tonic::{Request, Response, Status};
use wardian_engine_grpc::grpc::resource_provider_server::ResourceProvider;
use wardian_proto as proto;
use wardian_run::{Assignment, AssignmentOutcome, Settings};
use wardian_value::Value;

use crate::Answer;
use crate::guest::{Guest, mismatched};
use crate::refusal;

/// A provider that cannot be loaded is served all the same, and says why when it is asked for something. The engine
/// would put one that did not start down to a crash, and could not destroy a stack that has used it.
pub(crate) struct Provider(Result<Described, Status>);

struct Described {
    guest: Guest,
    version: String,
    schema: String,
}

impl Provider {
    pub async fn new(guest: Result<Guest, Status>) -> Self {
        Self(async { describe(guest?).await }.await)
    }

    fn described(&self) -> Result<&Described, Status> {
        self.0.as_ref().map_err(Clone::clone)
    }
}

async fn describe(guest: Guest) -> Result<Described, Status> {
    let question = Value::map([("kind", "describe-provider".into())]);
    let answer = guest.ask("describing the provider", question, Settings::default()).await?;
    let schema = answer.view().get("schema").ok_or_else(|| {
        refusal("this component is no provider: end its entry point with `Provider::new(..).component::<T>().serve()`")
    })?;
    let schema = schema.to_json().map_err(|kind| refusal(format!("a value in the provider's schema is {kind}")))?;
    Ok(Described { guest, version: schema["version"].as_str().unwrap_or_default().into(), schema: schema.to_string() })
}

#[tonic::async_trait]
impl ResourceProvider for Provider {
    async fn handshake(&self, _: Request<proto::ProviderHandshakeRequest>) -> Answer<proto::ProviderHandshakeResponse> {
        Ok(Response::new(proto::ProviderHandshakeResponse {
            accept_secrets: true,
            accept_resources: true,
            accept_outputs: true,
            accepts_byte_string: true,
            accepts_outputs_in_call: true,
        }))
    }

    async fn get_plugin_info(&self, _: Request<()>) -> Answer<proto::PluginInfo> {
        let version = self.described().map(|it| it.version.clone()).unwrap_or_default();
        Ok(Response::new(proto::PluginInfo { version }))
    }

    async fn get_schema(&self, _: Request<proto::GetSchemaRequest>) -> Answer<proto::GetSchemaResponse> {
        Ok(Response::new(proto::GetSchemaResponse { schema: self.described()?.schema.clone() }))
    }

    /// The schema has no configuration. A component reads the stack's, which comes with each request.
    async fn configure(&self, _: Request<proto::ConfigureRequest>) -> Answer<proto::ConfigureResponse> {
        Ok(Response::new(proto::ConfigureResponse {
            accept_secrets: true,
            supports_preview: true,
            accept_resources: true,
            accept_outputs: true,
        }))
    }

    async fn construct(&self, request: Request<proto::ConstructRequest>) -> Answer<proto::ConstructResponse> {
        let request = Box::new(request.into_inner());
        let (what, monitor) = (format!("component `{}`", request.name), request.monitor_endpoint.clone());
        match self.described()?.guest.perform(&what, Assignment::Construct(request), &monitor).await? {
            AssignmentOutcome::Constructed(response) => Ok(Response::new(response)),
            _ => Err(mismatched()),
        }
    }

    async fn call(&self, request: Request<proto::CallRequest>) -> Answer<proto::CallResponse> {
        let request = Box::new(request.into_inner());
        let (what, monitor) = (format!("method `{}`", request.tok), request.monitor_endpoint.clone());
        match self.described()?.guest.perform(&what, Assignment::Call(request), &monitor).await? {
            AssignmentOutcome::Called(response) => Ok(Response::new(response)),
            _ => Err(mismatched()),
        }
    }

    async fn cancel(&self, _: Request<()>) -> Answer<()> {
        self.0.iter().for_each(|it| it.guest.interrupt());
        Ok(Response::new(()))
    }
}
