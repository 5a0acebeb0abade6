//! Maps the engine's recorded invocations onto a program whose callbacks now have other tokens or are on other lines.

use std::collections::HashMap;

use prost::Message;
use wardian_proto::{self as proto, CallError, Reply, Request};
use wardian_run::Run;
use wardian_run::contract::EntityId;

use super::messages::{Change, Descriptors};
use crate::format::{self, RecordedCall};

#[derive(Clone, Copy)]
enum InvocationKind {
    Transform,
    InvokeTransform,
    Hook,
    ErrorHook,
    Migration,
}

#[derive(Default)]
pub struct Callbacks {
    /// Each callback's token in this run and its kind, by its recorded token.
    tokens: HashMap<String, (String, InvocationKind)>,
    /// By their numbers. `None` for an invocation whose token is not known.
    invocations: Vec<Option<Invocation>>,
    /// The recorded and the present text of each error whose line has moved. The engine's recorded replies quote the
    /// recorded text.
    reworded: Vec<(String, String)>,
}

pub struct Invocation {
    kind: InvocationKind,
    pub callback: Option<EntityId>,
    /// The resource or invoke that the callback was called for.
    pub subject: String,
}

impl Callbacks {
    /// Pairs the callbacks of a request with those of the recorded request that it matches.
    pub fn pair(&mut self, recorded: &Request, found: &Request) {
        for ((old, _), (new, kind)) in addresses(recorded).into_iter().zip(addresses(found)) {
            self.tokens.insert(old.token.clone(), (new.token.clone(), kind));
        }
    }

    pub fn invoke(&mut self, format::CallbackCall { token, request }: format::CallbackCall, run: &mut Run) {
        let known = self.tokens.get(&token);
        let invocation = known.map(|(token, kind)| Invocation {
            kind: *kind,
            callback: token.rsplit('.').next().and_then(|number| number.parse().ok()).map(EntityId),
            subject: subject(*kind, &request).unwrap_or_default(),
        });
        self.invocations.push(invocation);
        run.engine_called(known.map_or(&token, |(token, _)| token), request);
    }

    pub fn invocation(&self, call: u64) -> Option<&Invocation> {
        self.invocations.get(usize::try_from(call).ok()?)?.as_ref()
    }

    pub fn compare(
        &mut self,
        call: u64,
        recorded: &RecordedCall,
        found: &RecordedCall,
        descriptors: &Descriptors,
    ) -> Option<Change> {
        let kind = self.invocation(call).map_or(InvocationKind::Transform, |invocation| invocation.kind);
        match ((recorded, error(kind, recorded)), (found, error(kind, found))) {
            ((RecordedCall::Answer(recorded), None), (RecordedCall::Answer(found), None)) => {
                let message = match kind {
                    InvocationKind::Transform => "TransformResponse",
                    InvocationKind::InvokeTransform => "TransformInvokeResponse",
                    InvocationKind::Hook => "ResourceHookResponse",
                    InvocationKind::ErrorHook => "ErrorHookResponse",
                    InvocationKind::Migration => "StateMigrationResponse",
                };
                descriptors.compare(message, recorded, found)
            }
            ((_, Some(old)), (_, Some(new))) if without_line_numbers(&old) == without_line_numbers(&new) => {
                if old != new {
                    self.reworded.push((old, new));
                }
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

fn addresses(request: &Request) -> Vec<(&proto::Callback, InvocationKind)> {
    match request {
        Request::Register(request) => {
            let transforms = request.transforms.iter().map(|address| (address, InvocationKind::Transform));
            let migrations = request.state_migrations.iter().map(|address| (address, InvocationKind::Migration));
            transforms.chain(migrations).collect()
        }
        Request::StackTransform(address) => vec![(address, InvocationKind::Transform)],
        Request::InvokeTransform(address) => vec![(address, InvocationKind::InvokeTransform)],
        Request::Hook(hook) => hook.callback.iter().map(|address| (address, InvocationKind::Hook)).collect(),
        Request::ErrorHook(hook) => hook.callback.iter().map(|address| (address, InvocationKind::ErrorHook)).collect(),
        _ => Vec::new(),
    }
}

fn subject(kind: InvocationKind, request: &[u8]) -> Option<String> {
    Some(match kind {
        InvocationKind::Transform => format!("resource `{}`", proto::TransformRequest::decode(request).ok()?.name),
        InvocationKind::InvokeTransform => {
            format!("invoke `{}`", proto::TransformInvokeRequest::decode(request).ok()?.token)
        }
        InvocationKind::Hook => format!("resource `{}`", proto::ResourceHookRequest::decode(request).ok()?.name),
        InvocationKind::ErrorHook => format!("resource `{}`", proto::ErrorHookRequest::decode(request).ok()?.name),
        InvocationKind::Migration => format!("resource `{}`", proto::StateMigrationRequest::decode(request).ok()?.urn),
    })
}

/// The error in a callback's answer. A hook gives it in its response, as the first field for both kinds of hook.
fn error(kind: InvocationKind, answer: &RecordedCall) -> Option<String> {
    match (kind, answer) {
        (_, RecordedCall::Error(error)) => Some(error.clone()),
        (InvocationKind::Hook | InvocationKind::ErrorHook, RecordedCall::Answer(response)) => {
            let error = proto::ResourceHookResponse::decode(&response[..]).ok()?.error;
            if error.is_empty() { None } else { Some(error) }
        }
        _ => None,
    }
}

/// The text without the digits that follow a colon, as those of `src/lib.rs:12:5` do.
fn without_line_numbers(text: &str) -> Vec<&str> {
    text.split(':').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}
