//! An engine that answers at once, so that only the language's side counts. It notes what it saw, and when.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::Result;
use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::runtime::Runtime;
use wardian_engine_grpc::Link;
use wardian_proto::{
    CallError, Dependencies, DeploymentInfo, LogSeverity, RegisterResourceRequest, RegisterResourceResponse, Reply,
    Request, ResourceMonitorFeature, Response, StatusCode, Struct, SupportsFeatureResponse, UrnTable,
};
use wardian_value::Value;

use crate::meter;

pub const ORGANIZATION: &str = "organization";
pub const PROJECT: &str = "scale";
pub const STACK: &str = "dev";

#[derive(Default)]
pub struct Engine(Mutex<Seen>);

#[derive(Default)]
pub struct Seen {
    /// The process whose memory is read when it signals that it is done.
    pub subject: Option<u32>,
    pub memory: Option<meter::Memory>,
    /// When each resource but the stack arrived.
    pub registrations: Vec<Instant>,
    pub outputs: Option<Struct>,
    pub errors: Vec<(Instant, String)>,
}

impl Engine {
    /// Serves over gRPC for as long as the runtime lives, and returns the address.
    pub fn serve(self: &Arc<Self>, runtime: &Runtime) -> Result<String> {
        let (address, connections) = runtime.block_on(wardian_engine_grpc::listen())?;
        let routes = wardian_engine_grpc::serve_link(self.clone());
        runtime.spawn(wardian_engine_grpc::server().add_routes(routes).serve_with_incoming(connections));
        Ok(address.to_string())
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, request: Request) -> Reply {
        let (now, mut seen) = (Instant::now(), self.seen());
        match request {
            Request::DeploymentInfo => {
                let supported_features = (0..).take_while(|it| ResourceMonitorFeature::try_from(*it).is_ok()).collect();
                return Ok(Response::DeploymentInfo(DeploymentInfo { supported_features, ..Default::default() }));
            }
            Request::SupportsFeature(_) => {
                return Ok(Response::SupportsFeature(SupportsFeatureResponse { has_support: true }));
            }
            Request::Register(request) => {
                seen.registrations.extend(request.custom.then_some(now));
                return register(&request).map(Response::Register).map_err(|error| refusal(&error.to_string()));
            }
            Request::Outputs(request) => seen.outputs = request.outputs,
            Request::Log(log) if log.severity() == LogSeverity::Error => seen.errors.push((now, log.message)),
            Request::Log(_) => {}
            Request::Shutdown => seen.memory = seen.subject.and_then(|process| meter::memory(process).ok()),
            _ => return Err(refusal("the benchmark's engine only registers resources")),
        }
        Ok(Response::Done)
    }
}

impl Link for Engine {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        std::future::ready(self.answer(request)).boxed()
    }
}

/// Creates a stash, whose `output` is its `input`, or any other resource, whose outputs are its inputs and an ARN.
fn register(request: &RegisterResourceRequest) -> Result<RegisterResourceResponse> {
    let urn = format!("urn:pulumi:{STACK}::{PROJECT}::{}::{}", request.r#type, request.name);
    if !request.custom {
        return Ok(RegisterResourceResponse { urn, ..Default::default() });
    }
    let mut urns = UrnTable::default();
    let inputs = request.object.clone().unwrap_or_default().decode(&mut urns)?;
    let added = match inputs.view().get("input") {
        Some(input) => ("output", input.to_value()),
        None => ("arn", format!("arn:{}", request.name).into()),
    };
    let outputs = inputs.merged(Value::map([added]));
    let object = Some(Struct::encode(outputs.view(), &urns, Dependencies::Drop)?);
    Ok(RegisterResourceResponse { urn, id: request.name.clone(), object, ..Default::default() })
}

fn refusal(message: &str) -> CallError {
    CallError::Refused { code: StatusCode::Unimplemented, message: message.into() }
}
