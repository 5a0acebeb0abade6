//! Messages as an SDK would write them, with their values given as JSON.

use prost::Message;
use prost_types::value::Kind;
use serde_json::{Value as Json, json};
use wardian_proto::{
    Callback, ReadResourceRequest, RegisterResourceHookRequest, RegisterResourceOutputsRequest,
    RegisterResourceRequest, ResourceInvokeRequest, Struct, WireValue, signature,
};

pub const ECHO: &str = "test:index:Echo";
pub const GEN: &str = "test:index:Gen";
pub const REMOTE: &str = "test:index:Remote";
pub const GROUP: &str = "shop:index:Group";
pub const ROOT: &str = "urn:pulumi:dev::project::pulumi:pulumi:Stack::project-dev";

pub fn urn(types: &str, name: &str) -> String {
    format!("urn:pulumi:dev::project::{types}::{name}")
}

pub fn secret(value: impl Into<Json>) -> Json {
    json!({signature::KEY: signature::SECRET, "value": value.into()})
}

pub fn asset(key: &str, content: &str) -> Json {
    json!({signature::KEY: signature::ASSET, key: content})
}

pub fn archive(members: Json) -> Json {
    json!({signature::KEY: signature::ARCHIVE, "assets": members})
}

pub fn custom(type_token: &str, name: &str, inputs: Json) -> RegisterResourceRequest {
    RegisterResourceRequest {
        r#type: type_token.into(),
        name: name.into(),
        parent: ROOT.into(),
        custom: true,
        object: Some(to_struct(&inputs)),
        accept_secrets: true,
        accept_resources: true,
        supports_partial_values: true,
        supports_result_reporting: true,
        alias_specs: true,
        ..Default::default()
    }
}

pub fn echo(name: &str, value: impl Into<Json>) -> RegisterResourceRequest {
    custom(ECHO, name, json!({"value": value.into()}))
}

pub fn component(type_token: &str, name: &str) -> RegisterResourceRequest {
    RegisterResourceRequest { custom: false, ..custom(type_token, name, json!({})) }
}

pub fn remote(name: &str) -> RegisterResourceRequest {
    RegisterResourceRequest { custom: false, remote: true, ..custom(REMOTE, name, json!({"value": 1})) }
}

pub fn stack() -> RegisterResourceRequest {
    RegisterResourceRequest { parent: String::new(), ..component("pulumi:pulumi:Stack", "project-dev") }
}

pub fn read(type_token: &str, name: &str, id: &str, inputs: Json) -> ReadResourceRequest {
    ReadResourceRequest {
        r#type: type_token.into(),
        name: name.into(),
        id: id.into(),
        parent: ROOT.into(),
        properties: Some(to_struct(&inputs)),
        accept_secrets: true,
        ..Default::default()
    }
}

pub fn invoke(token: &str, arguments: Json) -> ResourceInvokeRequest {
    ResourceInvokeRequest { tok: token.into(), args: Some(to_struct(&arguments)), ..Default::default() }
}

pub fn outputs(urn: &str, outputs: Json) -> RegisterResourceOutputsRequest {
    RegisterResourceOutputsRequest { urn: urn.into(), outputs: Some(to_struct(&outputs)) }
}

/// The run must never pass this address on.
pub fn callback(token: &str) -> Callback {
    Callback { target: "the guest's own address".into(), token: token.into(), accepts_byte_string: false }
}

/// A hook whose token is its name.
pub fn hook(name: &str) -> RegisterResourceHookRequest {
    RegisterResourceHookRequest { name: name.into(), callback: Some(callback(name)), ..Default::default() }
}

/// One length-delimited field.
pub fn field(number: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(number, &body.to_vec(), &mut bytes);
    bytes
}

pub fn to_struct(map: &Json) -> Struct {
    let Some(Kind::StructValue(map)) = to_protobuf(map).kind else { panic!("{map} is not a map") };
    Message::decode(&map.encode_to_vec()[..]).unwrap()
}

pub fn to_wire_value(value: &Json) -> WireValue {
    Message::decode(&to_protobuf(value).encode_to_vec()[..]).unwrap()
}

/// Reads properties with prost's own types, and so without the codec that is under test.
pub fn to_json(properties: &Option<Struct>) -> Json {
    let map = prost_types::Struct::decode(&properties.clone().unwrap_or_default().encode_to_vec()[..]).unwrap();
    from_protobuf(prost_types::Value { kind: Some(Kind::StructValue(map)) })
}

fn to_protobuf(json: &Json) -> prost_types::Value {
    let kind = match json {
        Json::Null => Kind::NullValue(0),
        Json::Bool(flag) => Kind::BoolValue(*flag),
        Json::Number(number) => Kind::NumberValue(number.as_f64().unwrap()),
        Json::String(text) => Kind::StringValue(text.clone()),
        Json::Array(items) => {
            Kind::ListValue(prost_types::ListValue { values: items.iter().map(to_protobuf).collect() })
        }
        Json::Object(entries) => {
            let fields = entries.iter().map(|(key, value)| (key.clone(), to_protobuf(value))).collect();
            Kind::StructValue(prost_types::Struct { fields })
        }
    };
    prost_types::Value { kind: Some(kind) }
}

/// Numbers are taken to be whole.
fn from_protobuf(value: prost_types::Value) -> Json {
    match value.kind.unwrap() {
        Kind::NullValue(_) => Json::Null,
        Kind::BoolValue(flag) => flag.into(),
        Kind::NumberValue(number) => (number as i64).into(),
        Kind::StringValue(text) => text.into(),
        Kind::ListValue(list) => list.values.into_iter().map(from_protobuf).collect(),
        Kind::StructValue(map) => map.fields.into_iter().map(|(key, value)| (key, from_protobuf(value))).collect(),
    }
}
