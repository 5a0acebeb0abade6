//! An engine that mostly answers as it should, and the rest of what is outside a run.

use std::sync::atomic::{AtomicU32, Ordering};

use arbitrary::{Result, Unstructured};
use prost::Message;
use wardian_grants::{Authorizer, Denial, Grant, Permission};
use wardian_proto::{self as proto, CallError, Reply, Request, Response, Struct};
use wardian_run::host_call::{HostCallError, HostCallOutput};

use super::WORDS;
use crate::values::{some, text, wire_map};

const ERRORS: &[&str] = &["no", "context canceled", "a (src/lib.rs)", "hunter22"];

/// A success that holds as little as it can.
pub fn plain(request: &Request) -> Response {
    let urn = |kind, name| format!("urn:pulumi:s::p::{kind}::{name}");
    match request {
        Request::DeploymentInfo => Response::DeploymentInfo(proto::DeploymentInfo {
            supported_features: (0..32).collect(),
            ..Default::default()
        }),
        Request::SupportsFeature(_) => Response::SupportsFeature(proto::SupportsFeatureResponse { has_support: true }),
        Request::Register(it) => Response::Register(proto::RegisterResourceResponse {
            urn: urn(&it.r#type, &it.name),
            id: "id".into(),
            ..Default::default()
        }),
        Request::Read(it) => {
            Response::Read(proto::ReadResourceResponse { urn: urn(&it.r#type, &it.name), ..Default::default() })
        }
        Request::Exists(_) => Response::Exists(Default::default()),
        Request::Invoke(_) => Response::Invoke(Default::default()),
        Request::Call(_) => Response::Call(Default::default()),
        Request::Package(_) => Response::Package(Default::default()),
        _ => Response::Done,
    }
}

pub fn reply(request: &Request, input: &mut Unstructured) -> Result<Reply> {
    let mut response = plain(request);
    match (input.int_in_range(0..=15)?, &mut response) {
        (0..=8, _) => {}
        (9, _) => return Ok(Err(CallError::Lost(text(input, ERRORS)?))),
        (10, _) => {
            let code = input.int_in_range(0..=16)?.into();
            return Ok(Err(CallError::Refused { code, message: text(input, ERRORS)? }));
        }
        (_, Response::DeploymentInfo(it)) => it.supported_features.truncate(input.int_in_range(0..=20)?),
        (_, Response::Register(it)) => {
            (it.object, it.id) = (properties(input)?, text(input, WORDS)?);
            (it.result, it.unknown) = (input.int_in_range(0..=3)?, input.arbitrary()?);
            let dependency = |input: &mut Unstructured| {
                let urns = vec![text(input, WORDS)?];
                Ok((text(input, WORDS)?, proto::register_resource_response::PropertyDependencies { urns }))
            };
            it.property_dependencies = some(input, 1, dependency)?.into_iter().collect();
        }
        (11, Response::Read(it)) => it.urn = text(input, WORDS)?,
        (_, Response::Read(it)) => (it.properties, it.unknown) = (properties(input)?, input.arbitrary()?),
        (11, Response::Invoke(it)) => it.failures.push(Default::default()),
        (_, Response::Invoke(it)) => (it.r#return, it.unknown) = (properties(input)?, input.arbitrary()?),
        (_, Response::Call(it)) => it.r#return = properties(input)?,
        (_, Response::Exists(it)) => it.unknown = true,
        _ => {}
    }
    Ok(Ok(response))
}

/// What the engine calls a callback with, which need not be of the kind that the callback takes.
pub fn arguments(input: &mut Unstructured) -> Result<Vec<u8>> {
    let (name, r#type) = (text(input, WORDS)?, "a:b:C".to_owned());
    let urn = format!("urn:pulumi:s::p::{type}::{name}");
    Ok(match input.int_in_range(0..=4)? {
        0 => Vec::new(),
        1 => {
            let (custom, properties) = (input.arbitrary()?, properties(input)?);
            proto::TransformRequest { r#type, name, custom, properties, ..Default::default() }.encode_to_vec()
        }
        2 => proto::ResourceHookRequest { urn, name, new_inputs: properties(input)?, ..Default::default() }
            .encode_to_vec(),
        3 => proto::StateMigrationRequest { urn, old_state: b"[{}]".into() }.encode_to_vec(),
        _ => some(input, 24, |input| input.arbitrary())?,
    })
}

fn properties(input: &mut Unstructured) -> Result<Option<Struct>> {
    Ok(<Struct as Message>::decode(&wire_map(input, WORDS)?.encode_to_vec()[..]).ok())
}

pub fn host_call_result(input: &mut Unstructured) -> Result<Result<HostCallOutput, HostCallError>> {
    let said = text(input, ERRORS)?;
    Ok(match input.int_in_range(0..=5)? {
        0 => Ok(HostCallOutput::Response {
            status: input.arbitrary()?,
            headers: vec![("a".into(), said.into())],
            body: vec![0xff],
            url: None,
        }),
        1 => {
            Ok(HostCallOutput::Exited { status: input.arbitrary()?, stdout: said.clone().into(), stderr: said.into() })
        }
        2 => Ok(HostCallOutput::Unknown),
        3 => Err(HostCallError::Failed(said)),
        4 => Err(HostCallError::Denied(Denial::new(Grant::Http, said))),
        _ => Err(HostCallError::TooLarge),
    })
}

/// An authorizer that looks at no disk, and refuses the asks whose bits are set.
pub struct Fickle(pub AtomicU32);

impl Authorizer for Fickle {
    fn check(&self, _: &Permission) -> Result<(), Denial> {
        let bits = self.0.load(Ordering::Relaxed);
        self.0.store(bits >> 1, Ordering::Relaxed);
        if bits & 1 == 0 { Ok(()) } else { Err(Denial::new(Grant::Resources, "a")) }
    }
}
