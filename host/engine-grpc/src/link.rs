//! How a run reaches its engine.

use std::sync::Arc;

use futures::future::BoxFuture;
use wardian_proto::{Reply, Request, Response};

use crate::peer::{Peer, frame};
use crate::{AddressError, Network};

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
    /// Takes two `host:port` addresses, and connects to each on its first call. Logs and version checks go to
    /// `engine_address`.
    pub fn new(monitor_address: &str, engine_address: &str) -> Result<Self, AddressError> {
        Self::within(&Network::default(), monitor_address, engine_address)
    }

    /// Like [`GrpcLink::new`], for an engine in any network.
    pub fn within(network: &Network, monitor_address: &str, engine_address: &str) -> Result<Self, AddressError> {
        let peer = |address| Peer::new(network, address).map(Arc::new);
        Ok(Self { monitor: peer(monitor_address)?, engine: peer(engine_address)? })
    }

    /// Connects to the monitor in the background. If that fails, the first call tries again.
    pub fn connecting(self) -> Self {
        let monitor = Arc::clone(&self.monitor);
        tokio::spawn(async move { _ = monitor.connected().await });
        self
    }
}

impl Link for GrpcLink {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        macro_rules! monitor {
            ($method:literal, $message:expr, $response:expr) => {
                send(&self.monitor, concat!("/pulumirpc.ResourceMonitor/", $method), $message, $response)
            };
        }
        let done = |()| Response::Done;
        match request {
            Request::DeploymentInfo => monitor!("GetDeploymentInfo", (), Response::DeploymentInfo),
            Request::SupportsFeature(request) => monitor!("SupportsFeature", request, Response::SupportsFeature),
            Request::Register(request) => monitor!("RegisterResource", request, Response::Register),
            Request::Outputs(request) => monitor!("RegisterResourceOutputs", request, done),
            Request::Read(request) => monitor!("ReadResource", request, Response::Read),
            Request::Exists(request) => monitor!("ExistsResource", request, Response::Exists),
            Request::Invoke(request) => monitor!("Invoke", request, Response::Invoke),
            Request::Call(request) => monitor!("Call", request, Response::Call),
            Request::Package(request) => monitor!("RegisterPackage", request, Response::Package),
            Request::StackTransform(callback) => monitor!("RegisterStackTransform", callback, done),
            Request::InvokeTransform(callback) => monitor!("RegisterStackInvokeTransform", callback, done),
            Request::Hook(request) => monitor!("RegisterResourceHook", request, done),
            Request::ErrorHook(request) => monitor!("RegisterErrorHook", request, done),
            Request::Shutdown => monitor!("SignalAndWaitForShutdown", (), done),
            Request::Log(request) => send(&self.engine, "/pulumirpc.Engine/Log", request, done),
            Request::RequireVersion(request) => {
                send(&self.engine, "/pulumirpc.Engine/RequirePulumiVersion", request, done)
            }
        }
    }
}

fn send<In: prost::Message + Default + 'static>(
    peer: &Arc<Peer>,
    path: &'static str,
    message: impl prost::Message,
    response: fn(In) -> Response,
) -> BoxFuture<'static, Reply> {
    let peer = Arc::clone(peer);
    let body = frame(&message);
    Box::pin(async move { peer.call(path, body).await.map(response) })
}
