//! The methods that a guest may call, and the decoding of their messages.

use prost::{Message, Name};
use wardian_grants::Limit;
use wardian_proto::{MessageError, Request};
use wardian_report::clip;
use wardian_value::Urn;

use crate::contract::QueryKind;
use crate::entity::{EntityKind, NAME_SHOWN, Query};
use crate::failure::{Rejection, SDK_FAULT};
use crate::run::Run;

/// The most memory that one field or one value takes while it is decoded. It may take two bytes on the wire.
const DECODED_PART_BYTES: u64 = 128;

/// The help for a request that is newer than `proto/pulumi`.
const UPGRADE: &str = "upgrade Wardian, or use an older version of Pulumi's SDK";

impl Run {
    pub(super) fn decode_request(&self, method: &str, bytes: &[u8]) -> Result<Request, Rejection> {
        Ok(match method {
            "GetDeploymentInfo" if bytes.is_empty() => Request::DeploymentInfo,
            "GetDeploymentInfo" => {
                let problem = "it has arguments, which this version of Wardian does not know";
                return Err(Rejection::invalid(problem, UPGRADE));
            }
            "SupportsFeature" => Request::SupportsFeature(self.decode_message(bytes)?),
            "RegisterResource" => Request::Register(Box::new(self.decode_message(bytes)?)),
            "RegisterResourceOutputs" => Request::Outputs(self.decode_message(bytes)?),
            "ReadResource" => Request::Read(Box::new(self.decode_message(bytes)?)),
            "ExistsResource" => Request::Exists(Box::new(self.decode_message(bytes)?)),
            "Invoke" => Request::Invoke(Box::new(self.decode_message(bytes)?)),
            "Call" => Request::Call(Box::new(self.decode_message(bytes)?)),
            "RegisterPackage" => Request::Package(Box::new(self.decode_message(bytes)?)),
            "RegisterStackTransform" => Request::StackTransform(self.decode_message(bytes)?),
            "RegisterStackInvokeTransform" => Request::InvokeTransform(self.decode_message(bytes)?),
            "RegisterResourceHook" => Request::Hook(self.decode_message(bytes)?),
            "RegisterErrorHook" => Request::ErrorHook(self.decode_message(bytes)?),
            "RequirePulumiVersion" => Request::RequireVersion(self.decode_message(bytes)?),
            "SignalAndWaitForShutdown" => {
                return Err(Rejection::invalid("only the host may start the delete phase", SDK_FAULT));
            }
            _ => return Err(Rejection::invalid("this version of Wardian does not know that method", UPGRADE)),
        })
    }

    /// Decodes a message from the guest. The values in it are still to be checked.
    pub(super) fn decode_message<M: Message + Name + Default>(&self, bytes: &[u8]) -> Result<M, Rejection> {
        let limits = &self.settings.limits;
        if bytes.len() as u64 > limits.memory {
            return Err(Rejection::Limit(limits.exceeded(Limit::Memory)));
        }
        wardian_proto::decode_known(bytes, self.max_parts()).map_err(|error| match error {
            MessageError::Malformed(_) => Rejection::invalid(error, SDK_FAULT),
            MessageError::UnknownField { .. } => Rejection::invalid(error, UPGRADE),
            MessageError::TooManyParts => Rejection::Limit(limits.exceeded(Limit::Memory)),
        })
    }

    /// How many fields or values of one message can be decoded within the limit on memory.
    pub(super) fn max_parts(&self) -> usize {
        (self.settings.limits.memory / DECODED_PART_BYTES).try_into().unwrap_or(usize::MAX)
    }
}

pub(super) fn takes_a_draft(method: &str) -> bool {
    matches!(method, "RegisterResource" | "ReadResource")
}

/// The entity that stands for a request without a draft. `request` is `None` if it could not be decoded.
pub(super) fn entity_kind(method: &str, request: Option<&Request>) -> EntityKind {
    let query = |kind, token: &str| EntityKind::Query(Query::new(kind, token.into()));
    let subject = match request {
        Some(Request::Invoke(invoke)) => return query(QueryKind::Invoke, &invoke.tok),
        Some(Request::Call(call)) => return query(QueryKind::Method, &call.tok),
        Some(Request::Exists(exists)) => return query(QueryKind::Exists, &exists.r#type),
        Some(Request::RequireVersion(_)) => return query(QueryKind::Host, "require-version"),
        Some(Request::Package(package)) => {
            return EntityKind::Package { plugin: package.name.clone(), reference: String::new() };
        }
        Some(Request::Register(register)) if register.r#type == Urn::STACK_TYPE => "the stack".into(),
        Some(Request::Outputs(outputs)) => match Urn::parse(&outputs.urn) {
            Some(urn) if urn.is_stack() => "the outputs of the stack".into(),
            urn => {
                let urn = urn.unwrap_or_default();
                format!("the outputs of resource `{:.NAME_SHOWN$}` ({:.NAME_SHOWN$})", urn.name, urn.type_token())
            }
        },
        Some(Request::StackTransform(_)) => "a stack transform".into(),
        Some(Request::InvokeTransform(_)) => "an invoke transform".into(),
        Some(Request::Hook(hook)) => format!("hook `{:.NAME_SHOWN$}`", hook.name),
        Some(Request::ErrorHook(hook)) => format!("error hook `{:.NAME_SHOWN$}`", hook.name),
        _ => format!("the request `{}`", clip(method, NAME_SHOWN)),
    };
    EntityKind::Message { subject }
}
