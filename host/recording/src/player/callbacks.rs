//! Keeps the engine's recorded calls in step with a program whose callbacks have other tokens or stand on other lines.

use std::collections::HashMap;

use prost::Message;
use wardian_proto::{self as proto, CallError, Reply, Request};
use wardian_run::Run;
use wardian_run::contract::EntityId;

use super::messages::{Change, Protocol};
use crate::format::{self, Deed};

#[derive(Clone, Copy)]
enum Kind {
    Transform,
    InvokeTransform,
    Hook,
    ErrorHook,
    Migration,
}

#[derive(Default)]
pub struct Callbacks {
    /// The present token of each recorded one.
    tokens: HashMap<String, (String, Kind)>,
    calls: Vec<Option<Invocation>>,
    /// The errors that name another line than they did. The engine's replies quote them as they were.
    reworded: Vec<(String, String)>,
}

pub struct Invocation {
    kind: Kind,
    pub callback: Option<EntityId>,
    /// What it was called for.
    pub subject: String,
}

impl Callbacks {
    /// Takes in the callbacks of a request that is the recorded one.
    pub fn pair(&mut self, recorded: &Request, found: &Request) {
        for ((old, _), (new, kind)) in addresses(recorded).into_iter().zip(addresses(found)) {
            self.tokens.insert(old.token.clone(), (new.token.clone(), kind));
        }
    }

    pub fn call(&mut self, format::Call { token, request }: format::Call, run: &mut Run) {
        let known = self.tokens.get(&token);
        self.calls.push(known.map(|(token, kind)| Invocation {
            kind: *kind,
            callback: token.rsplit('.').next().and_then(|number| number.parse().ok()).map(EntityId),
            subject: subject(*kind, &request).unwrap_or_default(),
        }));
        run.engine_called(known.map_or(&token, |(token, _)| token), request);
    }

    pub fn invocation(&self, call: u64) -> Option<&Invocation> {
        self.calls.get(usize::try_from(call).ok()?)?.as_ref()
    }

    pub fn compare(&mut self, call: u64, recorded: &Deed, found: &Deed, protocol: &Protocol) -> Option<Change> {
        let kind = self.invocation(call).map_or(Kind::Transform, |call| call.kind);
        match ((recorded, error(kind, recorded)), (found, error(kind, found))) {
            ((Deed::Answer(recorded), None), (Deed::Answer(found), None)) => {
                let message = match kind {
                    Kind::Transform => "TransformResponse",
                    Kind::InvokeTransform => "TransformInvokeResponse",
                    Kind::Hook => "ResourceHookResponse",
                    Kind::ErrorHook => "ErrorHookResponse",
                    Kind::Migration => "StateMigrationResponse",
                };
                protocol.compare(message, recorded, found)
            }
            ((_, Some(old)), (_, Some(new))) if without_places(&old) == without_places(&new) => {
                self.reworded.extend((old != new).then_some((old, new)));
                None
            }
            _ => Some(Change::of("error")),
        }
    }

    /// The reply as the engine would have worded it for this program.
    pub fn reword(&self, mut reply: Reply) -> Reply {
        if let Err(CallError::Refused { message, .. }) = &mut reply
            && let Some((old, new)) = self.reworded.iter().find(|(old, _)| message.contains(old))
        {
            *message = message.replace(old, new);
        }
        reply
    }
}

fn addresses(request: &Request) -> Vec<(&proto::Callback, Kind)> {
    match request {
        Request::Register(request) => {
            let transforms = request.transforms.iter().map(|address| (address, Kind::Transform));
            transforms.chain(request.state_migrations.iter().map(|address| (address, Kind::Migration))).collect()
        }
        Request::StackTransform(address) => vec![(address, Kind::Transform)],
        Request::InvokeTransform(address) => vec![(address, Kind::InvokeTransform)],
        Request::Hook(hook) => hook.callback.iter().map(|address| (address, Kind::Hook)).collect(),
        Request::ErrorHook(hook) => hook.callback.iter().map(|address| (address, Kind::ErrorHook)).collect(),
        _ => Vec::new(),
    }
}

fn subject(kind: Kind, request: &[u8]) -> Option<String> {
    Some(match kind {
        Kind::Transform => format!("resource `{}`", proto::TransformRequest::decode(request).ok()?.name),
        Kind::InvokeTransform => format!("invoke `{}`", proto::TransformInvokeRequest::decode(request).ok()?.token),
        Kind::Hook => format!("resource `{}`", proto::ResourceHookRequest::decode(request).ok()?.name),
        Kind::ErrorHook => format!("resource `{}`", proto::ErrorHookRequest::decode(request).ok()?.name),
        Kind::Migration => format!("resource `{}`", proto::StateMigrationRequest::decode(request).ok()?.urn),
    })
}

/// A hook gives its error in its response, where both kinds have it as their first field.
fn error(kind: Kind, answer: &Deed) -> Option<String> {
    match (kind, answer) {
        (_, Deed::Error(error)) => Some(error.clone()),
        (Kind::Hook | Kind::ErrorHook, Deed::Answer(response)) => {
            Some(proto::ResourceHookResponse::decode(&response[..]).ok()?.error).filter(|error| !error.is_empty())
        }
        _ => None,
    }
}

/// The text without the digits that follow a colon, as those of `src/lib.rs:12:5` do.
fn without_places(text: &str) -> Vec<&str> {
    text.split(':').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}
