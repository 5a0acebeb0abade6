//! The messages that an SDK sends, with any values in them and often with damaged bytes.

use arbitrary::{Result, Unstructured};
use prost::Message;
use wardian_proto::{self as proto, Callback, Struct};

use super::WORDS;
use crate::values::{some, text, wire_map};

const TYPES: &[&str] = &["a:b:C", "pulumi:providers:a", "pulumi:pulumi:Stack", "pulumi-nodejs:dynamic:Resource", "c"];

/// A method, its request, and whether that comes with a draft.
pub fn request(input: &mut Unstructured) -> Result<(&'static str, Vec<u8>, bool)> {
    let r#type = (*input.choose(TYPES)?).to_owned();
    let name = text(input, WORDS)?;
    let (method, bytes) = match input.int_in_range(0..=13)? {
        0..=4 => {
            let request = proto::RegisterResourceRequest {
                r#type,
                name,
                parent: text(input, WORDS)?,
                custom: input.arbitrary()?,
                remote: input.ratio(1, 5)?,
                object: properties(input)?,
                transforms: some(input, 1, callback)?,
                alias_ur_ns: some(input, 1, |input| text(input, WORDS))?,
                ..Default::default()
            };
            ("RegisterResource", request.encode_to_vec())
        }
        5 => {
            let request =
                proto::ReadResourceRequest { r#type, name, properties: properties(input)?, ..Default::default() };
            ("ReadResource", request.encode_to_vec())
        }
        6 => {
            let request = proto::RegisterResourceOutputsRequest { urn: name, outputs: properties(input)? };
            ("RegisterResourceOutputs", request.encode_to_vec())
        }
        7 => {
            let request = proto::ResourceInvokeRequest { tok: r#type, args: properties(input)?, ..Default::default() };
            ("Invoke", request.encode_to_vec())
        }
        8 => {
            let request = proto::ResourceCallRequest { tok: r#type, args: properties(input)?, ..Default::default() };
            ("Call", request.encode_to_vec())
        }
        9 => ("RegisterStackTransform", callback(input)?.encode_to_vec()),
        10 => ("RegisterStackInvokeTransform", callback(input)?.encode_to_vec()),
        11 => {
            let request =
                proto::RegisterResourceHookRequest { name, callback: Some(callback(input)?), ..Default::default() };
            ("RegisterResourceHook", request.encode_to_vec())
        }
        _ => {
            let methods = [
                "GetDeploymentInfo",
                "RegisterPackage",
                "ExistsResource",
                "RegisterErrorHook",
                "SignalAndWaitForShutdown",
            ];
            (*input.choose(&methods)?, some(input, 12, |input| input.arbitrary())?)
        }
    };
    let has_draft = matches!(method, "RegisterResource" | "ReadResource") && !input.ratio(1, 8)?;
    Ok((method, damaged(bytes, input)?, has_draft))
}

/// An encoded `CallbackInvokeResponse`.
pub fn answer(input: &mut Unstructured) -> Result<Vec<u8>> {
    let response = match input.int_in_range(0..=3)? {
        0 => Vec::new(),
        1 => proto::ResourceHookResponse { error: text(input, WORDS)? }.encode_to_vec(),
        _ => proto::TransformResponse { properties: properties(input)?, options: None }.encode_to_vec(),
    };
    Ok(proto::CallbackInvokeResponse { response: damaged(response, input)? }.encode_to_vec())
}

fn properties(input: &mut Unstructured) -> Result<Option<Struct>> {
    Ok(<Struct as Message>::decode(&wire_map(input, WORDS)?.encode_to_vec()[..]).ok())
}

fn callback(input: &mut Unstructured) -> Result<Callback> {
    Ok(Callback { target: "elsewhere".into(), token: text(input, WORDS)?, accepts_byte_string: false })
}

/// The bytes as they are, or with one changed, or with their end cut off or repeated.
fn damaged(mut bytes: Vec<u8>, input: &mut Unstructured) -> Result<Vec<u8>> {
    let Ok(at) = input.choose_index(bytes.len()) else { return Ok(bytes) };
    match input.int_in_range(0..=11)? {
        9 => bytes[at] = input.arbitrary()?,
        10 => bytes.truncate(at),
        11 => bytes.extend_from_within(at..),
        _ => {}
    }
    Ok(bytes)
}
