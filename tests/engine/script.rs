//! What a script can do. Every reply and every callback goes into the transcript.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use prost::Message;
use serde_json::{Value as Json, json};
use wardian_engine_grpc::{Callbacks, Inbox, Link};
use wardian_proto::register_resource_request::PropertyDependencies;
use wardian_proto::{
    CallError, Callback, ReadResourceRequest, RegisterResourceOutputsRequest, RegisterResourceRequest,
    RegisterResourceResponse, Reply, Request, ResourceInvokeRequest, Response, UNKNOWN,
};

use crate::notation::{decode, encode, names};

pub const ROOT: &str = "urn:pulumi:dev::story::pulumi:pulumi:Stack::story-dev";

type Handler = Box<dyn Fn(&Program, Bytes) -> Result<Bytes, String> + Send>;

#[derive(Clone)]
pub struct Program {
    link: Arc<dyn Link>,
    target: String,
    prefix: String,
    handlers: Arc<Mutex<HashMap<String, Handler>>>,
    transcript: Arc<Mutex<String>>,
}

/// A registration in the making.
pub struct Registration(RegisterResourceRequest);

/// A custom resource below the root. A type without a package is the package `test`'s.
pub fn custom(kind: &str, name: &str, inputs: Json) -> Registration {
    let keys = inputs.as_object().unwrap().keys();
    Registration(RegisterResourceRequest {
        r#type: if kind.contains(':') { kind.to_owned() } else { format!("test:index:{kind}") },
        name: name.to_owned(),
        parent: ROOT.to_owned(),
        custom: true,
        property_dependencies: keys.map(|key| (key.clone(), PropertyDependencies::default())).collect(),
        object: encode(inputs),
        accept_secrets: true,
        accept_resources: true,
        accepts_byte_string: true,
        alias_specs: true,
        supports_partial_values: true,
        supports_result_reporting: true,
        ..RegisterResourceRequest::default()
    })
}

pub fn echo(name: &str, value: impl Into<Json>) -> Registration {
    custom("Echo", name, json!({"value": value.into()}))
}

pub fn stash(name: &str, input: impl Into<Json>) -> Registration {
    custom("pulumi:index:Stash", name, json!({"input": input.into()}))
}

pub fn provider(name: &str, prefix: &str) -> Registration {
    custom("pulumi:providers:test", name, json!({"prefix": prefix}))
}

pub fn component(name: &str) -> Registration {
    custom("my:index:Comp", name, json!({})).with(|request| request.custom = false)
}

pub fn remote(name: &str, value: Json) -> Registration {
    custom("Remote", name, json!({"value": value})).with(|request| (request.custom, request.remote) = (false, true))
}

pub fn read(kind: &str, name: &str, id: &str, state: Json) -> ReadResourceRequest {
    ReadResourceRequest {
        r#type: kind.to_owned(),
        name: name.to_owned(),
        id: if id == "?" { UNKNOWN } else { id }.to_owned(),
        parent: ROOT.to_owned(),
        properties: encode(state),
        accept_secrets: true,
        accept_resources: true,
        ..ReadResourceRequest::default()
    }
}

pub fn invoke(token: &str, arguments: Json) -> ResourceInvokeRequest {
    let (tok, args) = (token.to_owned(), encode(arguments));
    ResourceInvokeRequest { tok, args, accept_resources: true, ..ResourceInvokeRequest::default() }
}

/// How other requests name a provider.
pub fn reference(provider: &RegisterResourceResponse) -> String {
    format!("{}::{}", provider.urn, provider.id)
}

impl Registration {
    pub fn with(mut self, change: impl FnOnce(&mut RegisterResourceRequest)) -> Self {
        change(&mut self.0);
        self
    }

    pub fn under(self, parent: &RegisterResourceResponse) -> Self {
        self.with(|request| request.parent = parent.urn.clone())
    }

    /// Makes the resource, and each of its inputs, depend on another.
    pub fn after(mut self, other: &RegisterResourceResponse) -> Self {
        self.0.dependencies.push(other.urn.clone());
        self.0.property_dependencies.values_mut().for_each(|listed| listed.urns.push(other.urn.clone()));
        self
    }
}

impl From<Registration> for Request {
    fn from(registration: Registration) -> Self {
        Self::Register(Box::new(registration.0))
    }
}

impl Program {
    /// The future serves the program's callbacks, and never ends.
    pub fn new(
        link: Arc<dyn Link>,
        callbacks: &Callbacks,
        transcript: Arc<Mutex<String>>,
    ) -> (Self, impl Future<Output = ()> + use<>) {
        let inbox = callbacks.open();
        let (target, prefix) = (callbacks.target().to_owned(), inbox.prefix().to_owned());
        let program = Self { link, target, prefix, handlers: Arc::default(), transcript };
        (program.clone(), program.serve(inbox))
    }

    async fn serve(self, mut inbox: Inbox) {
        loop {
            let call = inbox.recv().await;
            let _ = call.reply.send(self.handlers.lock().unwrap()[&call.token](&self, call.request));
        }
    }

    pub fn note(&self, line: impl AsRef<str>) {
        *self.transcript.lock().unwrap() += &format!("{}\n", line.as_ref());
    }

    pub fn callback<Q: Message + Default, A: Message>(
        &self,
        handler: impl Fn(&Program, Q) -> Result<A, String> + Send + 'static,
    ) -> Callback {
        let mut handlers = self.handlers.lock().unwrap();
        let token = format!("{}.{}", self.prefix, handlers.len());
        let coded =
            move |program: &Program, bytes| Ok(handler(program, Q::decode(bytes).unwrap())?.encode_to_vec().into());
        handlers.insert(token.clone(), Box::new(coded));
        Callback { target: self.target.clone(), token, accepts_byte_string: true }
    }

    pub async fn start(&self) {
        let root =
            component("story-dev").with(|root| (root.r#type, root.parent) = ("pulumi:pulumi:Stack".into(), "".into()));
        self.quietly(root.into()).await.unwrap();
    }

    pub async fn register(&self, registration: Registration) -> RegisterResourceResponse {
        match self.call(&registration.0.name.clone(), registration.into()).await {
            Ok(Response::Register(response)) => response,
            _ => RegisterResourceResponse::default(),
        }
    }

    pub async fn outputs(&self, urn: &str, outputs: Json) {
        let request = RegisterResourceOutputsRequest { urn: urn.to_owned(), outputs: encode(outputs) };
        self.quietly(Request::Outputs(request)).await.unwrap();
    }

    pub async fn read(&self, request: ReadResourceRequest) {
        let _ = self.call(&request.name.clone(), Request::Read(Box::new(request))).await;
    }

    pub async fn invoke(&self, label: &str, request: ResourceInvokeRequest) {
        let _ = self.call(label, Request::Invoke(Box::new(request))).await;
    }

    /// Signals shutdown. After a failure the real engine's answer races with its exit, so none is recorded.
    pub async fn signal(&self) {
        self.note("signal");
        let _ = self.quietly(Request::Shutdown).await;
    }

    /// Makes a call that ends the deployment, and waits to be cancelled. The real engine may first say that it has
    /// shut down, or may not, so only a response is recorded.
    pub async fn last(&self, request: impl Into<Request>) {
        self.note("a call that is never answered");
        let reply = self.quietly(request.into()).await;
        if let Ok(response) = reply {
            self.note(format!("answered after all: {}", describe(&Ok(response))));
        }
        std::future::pending().await
    }

    pub async fn call(&self, label: &str, request: Request) -> Reply {
        let reply = self.quietly(request).await;
        self.note(format!("{label}: {}", describe(&reply)));
        reply
    }

    pub async fn quietly(&self, request: Request) -> Reply {
        self.link.call(request).await
    }
}

fn describe(reply: &Reply) -> String {
    let unknown = |unknown: bool| if unknown { " unknown" } else { "" };
    let from = |key: &String, urns: &[String]| {
        if urns.is_empty() { String::new() } else { format!(" {key}<-{}", names(urns)) }
    };
    match reply {
        Ok(Response::Register(reply)) => {
            let sources: String =
                reply.property_dependencies.iter().map(|(key, listed)| from(key, &listed.urns)).collect();
            let (result, outputs) = (reply.result(), decode(&reply.object));
            format!("{result:?}{} {} id={:?} {outputs}{sources}", unknown(reply.unknown), reply.urn, reply.id)
        }
        Ok(Response::Read(reply)) => {
            let (result, outputs) = (reply.result(), decode(&reply.properties));
            format!("{result:?}{} {} id={:?} {outputs}", unknown(reply.unknown), reply.urn, reply.id)
        }
        Ok(Response::Invoke(reply)) => {
            format!("{}{} {:?}", decode(&reply.r#return), unknown(reply.unknown), reply.failures)
        }
        Ok(Response::Call(reply)) => {
            let sources: String =
                reply.return_dependencies.iter().map(|(key, listed)| from(key, &listed.urns)).collect();
            format!("{}{sources} {:?}", decode(&reply.r#return), reply.failures)
        }
        Ok(Response::Package(_)) => "a reference".to_owned(),
        Ok(other) => format!("{other:?}"),
        // The wording is each engine's own, but the cause must come through.
        Err(CallError::Refused { code, message }) => {
            format!("refused with {code}{}", if message.contains("on purpose") { ", on purpose" } else { "" })
        }
        Err(lost) => lost.to_string(),
    }
}
