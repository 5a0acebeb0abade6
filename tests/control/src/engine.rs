//! The mock engine behind a link that records each request, and each callback with its answer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::future::BoxFuture;
use serde_json::json;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::{CallbackClient, Callbacks, Link};
use wardian_engine_mock::{Action, Deployment, Mock, Setup, State};
use wardian_proto::{CallError, Reply, Request};

use crate::{Call, cloud, messages};

/// One deployment. Clones share it.
#[derive(Clone)]
pub(crate) struct Engine {
    /// `None` once the deployment has finished.
    running: Arc<Mutex<Option<Running>>>,
    /// The router of a program in this process. With `None`, callbacks go over gRPC.
    callbacks: Option<Callbacks>,
    is_preview: bool,
    /// Is cancelled when the real engine would cancel the program.
    pub gave_up: CancellationToken,
}

struct Running {
    mock: Mock,
    calls: Vec<Call>,
    waiting: HashMap<u64, oneshot::Sender<Reply>>,
    /// What kind of callback each token names.
    kinds: HashMap<String, &'static str>,
}

impl Engine {
    pub(crate) fn new(setup: Setup, state: State, callbacks: Option<Callbacks>) -> Self {
        let is_preview = setup.is_preview();
        let mock = Mock::new(setup, state);
        let running = Running { mock, calls: Vec::new(), waiting: HashMap::new(), kinds: HashMap::new() };
        Self { running: Arc::new(Mutex::new(Some(running))), callbacks, is_preview, gave_up: CancellationToken::new() }
    }

    /// Ends the deployment with the program's result.
    pub(crate) fn finish(&self, succeeded: bool) -> (Vec<Call>, Deployment) {
        let Running { mut mock, calls, .. } = self.running.lock().unwrap().take().unwrap();
        mock.program_ended(succeeded);
        (calls, mock.finish())
    }

    /// Gives the mock one input, and carries out the actions that result.
    fn drive(&self, input: impl FnOnce(&mut Running)) {
        let Some(running) = &mut *self.running.lock().unwrap() else { return };
        input(running);
        while let Some(action) = running.mock.next_action() {
            match action {
                Action::Reply { ticket, reply, delay } => {
                    let caller = running.waiting.remove(&ticket).unwrap();
                    tokio::spawn(async move {
                        if !delay.is_zero() {
                            tokio::time::sleep(delay).await;
                        }
                        // The caller may have gone away.
                        let _ = caller.send(reply);
                    });
                }
                Action::Callback { call, target, token, request } => {
                    let kind = running.kinds[&token];
                    tokio::spawn(self.clone().call_back(call, kind, target, token, request));
                }
            }
        }
        if running.mock.gave_up() {
            self.gave_up.cancel();
        }
    }

    async fn call_back(self, call: u64, kind: &'static str, target: String, token: String, request: Bytes) {
        let result = match &self.callbacks {
            Some(callbacks) => callbacks.invoke(token, request.clone()).await,
            None => {
                let client = CallbackClient::new(&target).unwrap();
                client.invoke(token, request.clone()).await.map_err(|error| error.to_string())
            }
        };
        let mut message = json!({"request": messages::decode(&format!("{kind}Request"), &request)});
        match &result {
            Ok(response) => message["response"] = messages::decode(&format!("{kind}Response"), response),
            Err(error) => message["error"] = error.as_str().into(),
        }
        self.drive(|running| {
            running.calls.push(Call { method: kind.to_owned(), message });
            running.mock.callback_returned(call, result);
        });
    }
}

impl Link for Engine {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        let engine = self.clone();
        Box::pin(async move {
            let (caller, reply) = oneshot::channel();
            engine.drive(|running| {
                let ticket = running.calls.len() as u64;
                running.calls.push(messages::call_of(&request));
                running.kinds.extend(messages::callbacks_in(&request));
                running.waiting.insert(ticket, caller);
                running.mock.request(ticket, request.clone());
            });
            let mut response = reply.await.map_err(|_| CallError::Lost("the mock has finished".to_owned()))??;
            cloud::complete(&request, &mut response, engine.is_preview);
            Ok(response)
        })
    }
}
