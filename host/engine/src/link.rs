//! How a run reaches its engine.

use std::sync::Arc;

use futures::future::BoxFuture;
use wardian_proto::{Reply, Request, Response};

use crate::status::unary;
use crate::transport::Peer;
use crate::{AddressError, grpc};

/// An engine, real or not.
pub trait Link: Send + Sync + 'static {
    /// Makes one call, which need not start before the future is polled, and is cancelled by dropping it.
    ///
    /// Any number of calls may be in flight. They may reach the engine in any order.
    fn call(&self, request: Request) -> BoxFuture<'static, Reply>;
}

/// The engine at the other end of a gRPC connection.
#[derive(Debug, Clone)]
pub struct GrpcLink {
    monitor: Arc<Peer>,
    engine: Arc<Peer>,
}

impl GrpcLink {
    /// Takes two `host:port` addresses, and connects to each on its first call. Only logs go to the engine's.
    pub fn new(monitor_address: &str, engine_address: &str) -> Result<Self, AddressError> {
        Ok(Self { monitor: Arc::new(Peer::new(monitor_address)?), engine: Arc::new(Peer::new(engine_address)?) })
    }
}

impl Link for GrpcLink {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        macro_rules! send {
            ($peer:ident, $connect:ident, $method:ident($message:expr) => $response:expr) => {{
                let peer = Arc::clone(&self.$peer);
                Box::pin(async move {
                    let mut client = grpc::$connect(peer.channel());
                    unary($message, |message| client.$method(message)).await.map($response)
                })
            }};
            ($($call:tt)*) => {
                send!(monitor, connect_monitor, $($call)*)
            };
        }
        let done = |()| Response::Done;
        match request {
            Request::DeploymentInfo => send!(get_deployment_info(()) => Response::DeploymentInfo),
            Request::SupportsFeature(request) => send!(supports_feature(request) => Response::SupportsFeature),
            Request::Register(request) => send!(register_resource(*request) => Response::Register),
            Request::Outputs(request) => send!(register_resource_outputs(request) => done),
            Request::Read(request) => send!(read_resource(*request) => Response::Read),
            Request::Exists(request) => send!(exists_resource(*request) => Response::Exists),
            Request::Invoke(request) => send!(invoke(*request) => Response::Invoke),
            Request::Call(request) => send!(call(*request) => Response::Call),
            Request::Package(request) => send!(register_package(*request) => Response::Package),
            Request::StackTransform(callback) => send!(register_stack_transform(callback) => done),
            Request::InvokeTransform(callback) => send!(register_stack_invoke_transform(callback) => done),
            Request::Hook(request) => send!(register_resource_hook(request) => done),
            Request::ErrorHook(request) => send!(register_error_hook(request) => done),
            Request::Shutdown => send!(signal_and_wait_for_shutdown(()) => done),
            Request::Log(request) => send!(engine, connect_engine, log(request) => done),
        }
    }
}
