//! Calls to the engine and their replies, to and from their encoding in Pulumi's protocol.

use bytes::Bytes;
use prost::Message;
use wardian_proto::{self as proto, CallError, Request, Response};

use crate::format;

macro_rules! methods {
    ($($name:literal: $request:ident $(($message:ident))? -> $response:ident $(($response_message:ident))?;)*) => {
        pub fn store_request(request: &Request) -> format::Request {
            let (method, message) = match request {
                $(methods!(@case Request::$request, body $(, $message)?) => {
                    ($name, methods!(@bytes body $(, $message)?))
                })*
            };
            format::Request { method: method.into(), message }
        }

        pub fn load_request(stored: &format::Request) -> Option<Request> {
            Some(match stored.method.as_str() {
                $($name => Request::$request $((proto::$message::decode(stored.message.clone()).ok()?.into()))?,)*
                _ => return None,
            })
        }

        /// The name of a method's request message, or `None` if its request is empty.
        pub fn message_of(method: &str) -> Option<&'static str> {
            match method {
                $($name => None $(.or(Some(stringify!($message))))?,)*
                _ => None,
            }
        }

        fn load_response(method: &str, bytes: Bytes) -> Option<Response> {
            Some(match method {
                $($name => Response::$response $((proto::$response_message::decode(bytes).ok()?))?,)*
                _ => return None,
            })
        }
    };
    (@case $case:path, $body:ident) => { $case };
    (@case $case:path, $body:ident, $message:ident) => { $case($body) };
    (@bytes $body:ident) => { Bytes::new() };
    (@bytes $body:ident, $message:ident) => { Bytes::from($body.encode_to_vec()) };
}

methods! {
    "GetDeploymentInfo": DeploymentInfo -> DeploymentInfo(DeploymentInfo);
    "SupportsFeature": SupportsFeature(SupportsFeatureRequest) -> SupportsFeature(SupportsFeatureResponse);
    "RegisterResource": Register(RegisterResourceRequest) -> Register(RegisterResourceResponse);
    "RegisterResourceOutputs": Outputs(RegisterResourceOutputsRequest) -> Done;
    "ReadResource": Read(ReadResourceRequest) -> Read(ReadResourceResponse);
    "ExistsResource": Exists(ExistsResourceRequest) -> Exists(ExistsResourceResponse);
    "Invoke": Invoke(ResourceInvokeRequest) -> Invoke(ResourceInvokeResponse);
    "Call": Call(ResourceCallRequest) -> Call(CallResponse);
    "RegisterPackage": Package(RegisterPackageRequest) -> Package(RegisterPackageResponse);
    "RegisterStackTransform": StackTransform(Callback) -> Done;
    "RegisterStackInvokeTransform": InvokeTransform(Callback) -> Done;
    "RegisterResourceHook": Hook(RegisterResourceHookRequest) -> Done;
    "RegisterErrorHook": ErrorHook(RegisterErrorHookRequest) -> Done;
    "RequirePulumiVersion": RequireVersion(RequirePulumiVersionRequest) -> Done;
    "SignalAndWaitForShutdown": Shutdown -> Done;
    "Log": Log(LogRequest) -> Done;
}

pub fn store_reply(number: u64, reply: &proto::Reply) -> format::Reply {
    let (response, error, status) = match reply {
        Ok(response) => (response_bytes(response), None, None),
        Err(CallError::Refused { code, message }) => (Vec::new(), Some(message.clone()), Some(*code as i32)),
        Err(CallError::Lost(message)) => (Vec::new(), Some(message.clone()), None),
    };
    format::Reply { number, response: response.into(), error, status }
}

fn response_bytes(response: &Response) -> Vec<u8> {
    match response {
        Response::DeploymentInfo(response) => response.encode_to_vec(),
        Response::SupportsFeature(response) => response.encode_to_vec(),
        Response::Register(response) => response.encode_to_vec(),
        Response::Read(response) => response.encode_to_vec(),
        Response::Exists(response) => response.encode_to_vec(),
        Response::Invoke(response) => response.encode_to_vec(),
        Response::Call(response) => response.encode_to_vec(),
        Response::Package(response) => response.encode_to_vec(),
        Response::Done => Vec::new(),
    }
}

pub fn load_reply(method: &str, stored: format::Reply) -> Option<proto::Reply> {
    Some(match (stored.error, stored.status) {
        (None, _) => Ok(load_response(method, stored.response)?),
        (Some(message), Some(code)) => Err(CallError::Refused { code: code.into(), message }),
        (Some(message), None) => Err(CallError::Lost(message)),
    })
}
