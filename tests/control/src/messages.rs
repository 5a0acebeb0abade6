//! The engine's messages as JSON.

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::{Value as Json, json};
use wardian_proto::{FILE_DESCRIPTOR_SET, Request};

use crate::Call;

/// Decodes the message that has this name in the package `pulumirpc`.
pub(crate) fn decode(name: &str, bytes: &[u8]) -> Json {
    static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| DescriptorPool::decode(FILE_DESCRIPTOR_SET).unwrap());
    let descriptor = POOL.get_message_by_name(&format!("pulumirpc.{name}")).expect(name);
    let message = DynamicMessage::decode(descriptor, bytes).map_err(|error| error.to_string());
    let json = message.and_then(|message| serde_json::to_value(message).map_err(|error| error.to_string()));
    // JSON has no NaN and no infinity, and the library reads only so many levels.
    json.unwrap_or_else(|problem| json!({"undecoded": problem, "bytes": bytes.escape_ascii().to_string()}))
}

pub(crate) fn call_of(request: &Request) -> Call {
    fn call(method: &str, name: &str, message: &impl Message) -> Call {
        Call { method: method.to_owned(), message: decode(name, &message.encode_to_vec()) }
    }
    let empty = |method: &str| Call { method: method.to_owned(), message: json!({}) };
    match request {
        Request::DeploymentInfo => empty("GetDeploymentInfo"),
        Request::Shutdown => empty("SignalAndWaitForShutdown"),
        Request::SupportsFeature(message) => call("SupportsFeature", "SupportsFeatureRequest", message),
        Request::Register(message) => call("RegisterResource", "RegisterResourceRequest", message),
        Request::Outputs(message) => call("RegisterResourceOutputs", "RegisterResourceOutputsRequest", message),
        Request::Read(message) => call("ReadResource", "ReadResourceRequest", message),
        Request::Exists(message) => call("ExistsResource", "ExistsResourceRequest", message),
        Request::Invoke(message) => call("Invoke", "ResourceInvokeRequest", message),
        Request::Call(message) => call("Call", "ResourceCallRequest", message),
        Request::Package(message) => call("RegisterPackage", "RegisterPackageRequest", message),
        Request::StackTransform(message) => call("RegisterStackTransform", "Callback", message),
        Request::InvokeTransform(message) => call("RegisterStackInvokeTransform", "Callback", message),
        Request::Hook(message) => call("RegisterResourceHook", "RegisterResourceHookRequest", message),
        Request::ErrorHook(message) => call("RegisterErrorHook", "RegisterErrorHookRequest", message),
        Request::Log(message) => call("Log", "LogRequest", message),
        Request::RequireVersion(message) => call("RequirePulumiVersion", "RequirePulumiVersionRequest", message),
    }
}

/// The tokens of the callbacks in a request, each with the name that its own request and response start with.
pub(crate) fn callbacks_in(request: &Request) -> Vec<(String, &'static str)> {
    let (callbacks, kind) = match request {
        Request::Register(message) => (message.transforms.as_slice(), "Transform"),
        Request::StackTransform(callback) => (std::slice::from_ref(callback), "Transform"),
        Request::InvokeTransform(callback) => (std::slice::from_ref(callback), "TransformInvoke"),
        Request::Hook(message) => (message.callback.as_slice(), "ResourceHook"),
        Request::ErrorHook(message) => (message.callback.as_slice(), "ErrorHook"),
        _ => return Vec::new(),
    };
    callbacks.iter().map(|callback| (callback.token.clone(), kind)).collect()
}
