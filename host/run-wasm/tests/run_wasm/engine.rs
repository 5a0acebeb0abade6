//! An engine that records every request, and reacts as a test tells it to. Unlike the mock, it can delay or fail logs.

use futures::future::BoxFuture;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::Link;
use wardian_proto::{CallError, LogRequest, RegisterResourceResponse, Reply, Request, Response};

pub enum Reaction {
    Answer,
    /// Lets other work go first, and only then takes the request.
    YieldFirst,
    AwaitRelease,
    Ignore,
    Fail(CallError),
}

#[derive(Clone)]
pub struct Engine {
    script: fn(&Request) -> Reaction,
    requests: watch::Sender<Vec<Request>>,
    released: CancellationToken,
}

impl Default for Engine {
    fn default() -> Self {
        Self::new(|_| Reaction::Answer)
    }
}

impl Engine {
    pub fn new(script: fn(&Request) -> Reaction) -> Self {
        Self { script, requests: watch::Sender::default(), released: CancellationToken::new() }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.borrow().clone()
    }

    pub fn logs(&self) -> Vec<LogRequest> {
        let log = |request| if let Request::Log(log) = request { Some(log) } else { None };
        self.requests().into_iter().filter_map(log).collect()
    }

    pub async fn received(&self, wanted: fn(&Request) -> bool) {
        self.requests.subscribe().wait_for(|requests| requests.iter().any(wanted)).await.unwrap();
    }

    pub fn release(&self) {
        self.released.cancel();
    }
}

impl Link for Engine {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        let engine = self.clone();
        Box::pin(async move {
            let reaction = (engine.script)(&request);
            let response = respond(&request);
            if matches!(reaction, Reaction::YieldFirst) {
                tokio::task::yield_now().await;
            }
            engine.requests.send_modify(|requests| requests.push(request));
            match reaction {
                Reaction::Answer | Reaction::YieldFirst => {}
                Reaction::AwaitRelease => engine.released.cancelled().await,
                Reaction::Ignore => std::future::pending().await,
                Reaction::Fail(error) => return Err(error),
            }
            Ok(response)
        })
    }
}

fn respond(request: &Request) -> Response {
    match request {
        Request::DeploymentInfo => Response::DeploymentInfo(Default::default()),
        Request::Register(request) => Response::Register(RegisterResourceResponse {
            urn: format!("urn:pulumi:dev::project::{}::{}", request.r#type, request.name),
            id: if request.custom { "id".into() } else { String::new() },
            ..Default::default()
        }),
        _ => Response::Done,
    }
}
