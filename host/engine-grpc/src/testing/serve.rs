//! Serves a [`Link`] over gRPC, so that a `GrpcLink` at the other end gets the link's own replies.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures::future::{FutureExt, Map};
use tonic::codegen::{Service, http};
use tonic::server::NamedService;
use tonic::service::Routes;
use tonic::{Status, body::Body, metadata::MetadataValue};
use wardian_proto::{self as proto, CallError, Request, Response};

use crate::Link;
use crate::grpc::{self, engine_server::Engine, resource_monitor_server::ResourceMonitor};

/// The `ResourceMonitor` and `Engine` services, which forward every call to `link`.
///
/// [`CallError::Refused`] becomes a status. [`CallError::Lost`] resets the call's stream, so that no status arrives.
pub fn serve_link(link: Arc<dyn Link>) -> Routes {
    let monitor = grpc::serve_monitor(Forward(Arc::clone(&link)));
    Routes::new(ResetLost(monitor)).add_service(ResetLost(grpc::serve_engine(Forward(link))))
}

/// Marks a status that must never be sent.
const LOST: &str = "wardian-lost";

struct Forward(Arc<dyn Link>);

impl Forward {
    async fn send(&self, request: Request) -> Result<Response, Status> {
        self.0.call(request).await.map_err(|error| match error {
            CallError::Refused { code, message } => Status::new((code as i32).into(), message),
            CallError::Lost(reason) => {
                let mut status = Status::unavailable(reason);
                status.metadata_mut().insert(LOST, MetadataValue::from_static("true"));
                status
            }
        })
    }
}

macro_rules! forward {
    ($service:ident { $($method:ident($input:ty) -> $output:ty: $request:expr, $response:pat => $result:expr;)* }) => {
        #[tonic::async_trait]
        impl $service for Forward {$(
            async fn $method(&self, call: tonic::Request<$input>) -> Result<tonic::Response<$output>, Status> {
                let request: fn(_) -> Request = $request;
                match self.send(request(call.into_inner().into())).await? {
                    $response => Ok(tonic::Response::new($result)),
                    _ => Err(Status::internal(concat!("the answer to `", stringify!($method), "` has the wrong type"))),
                }
            }
        )*}
    };
}

forward!(ResourceMonitor {
    get_deployment_info(()) -> proto::DeploymentInfo:
        |()| Request::DeploymentInfo, Response::DeploymentInfo(info) => info;
    supports_feature(proto::SupportsFeatureRequest) -> proto::SupportsFeatureResponse:
        Request::SupportsFeature, Response::SupportsFeature(response) => response;
    register_resource(proto::RegisterResourceRequest) -> proto::RegisterResourceResponse:
        Request::Register, Response::Register(response) => response;
    read_resource(proto::ReadResourceRequest) -> proto::ReadResourceResponse:
        Request::Read, Response::Read(response) => response;
    exists_resource(proto::ExistsResourceRequest) -> proto::ExistsResourceResponse:
        Request::Exists, Response::Exists(response) => response;
    invoke(proto::ResourceInvokeRequest) -> proto::ResourceInvokeResponse:
        Request::Invoke, Response::Invoke(response) => response;
    call(proto::ResourceCallRequest) -> proto::CallResponse:
        Request::Call, Response::Call(response) => response;
    register_package(proto::RegisterPackageRequest) -> proto::RegisterPackageResponse:
        Request::Package, Response::Package(response) => response;
    register_resource_outputs(proto::RegisterResourceOutputsRequest) -> (): Request::Outputs, Response::Done => ();
    register_stack_transform(proto::Callback) -> (): Request::StackTransform, Response::Done => ();
    register_stack_invoke_transform(proto::Callback) -> (): Request::InvokeTransform, Response::Done => ();
    register_resource_hook(proto::RegisterResourceHookRequest) -> (): Request::Hook, Response::Done => ();
    register_error_hook(proto::RegisterErrorHookRequest) -> (): Request::ErrorHook, Response::Done => ();
    signal_and_wait_for_shutdown(()) -> (): |()| Request::Shutdown, Response::Done => ();
});

forward!(Engine {
    log(proto::LogRequest) -> (): Request::Log, Response::Done => ();
    require_pulumi_version(proto::RequirePulumiVersionRequest) -> proto::RequirePulumiVersionResponse:
        Request::RequireVersion, Response::Done => proto::RequirePulumiVersionResponse {};
});

/// Replaces a response that is marked [`LOST`] with one that breaks off.
#[derive(Clone)]
struct ResetLost<S>(S);

type HttpResult = Result<http::Response<Body>, Infallible>;

impl<S: NamedService> NamedService for ResetLost<S> {
    const NAME: &'static str = S::NAME;
}

impl<S> Service<http::Request<Body>> for ResetLost<S>
where
    S: Service<http::Request<Body>, Response = http::Response<Body>, Error = Infallible>,
{
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = Map<S::Future, fn(HttpResult) -> HttpResult>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        self.0.call(request).map(|Ok(response)| {
            Ok(if response.headers().contains_key(LOST) {
                http::Response::new(Body::new(BrokenBody))
            } else {
                response
            })
        })
    }
}

struct BrokenBody;

impl http_body::Body for BrokenBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<Result<http_body::Frame<Bytes>, Status>>> {
        Poll::Ready(Some(Err(Status::unavailable("the link is lost"))))
    }
}
