//! The mock behind a [`Link`], with delays that take real time.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use futures::future::BoxFuture;
use tokio::sync::{oneshot, watch};
use wardian_engine_grpc::{CallbackClient, Callbacks, Link, listen, serve_link, server};
use wardian_proto::{CallError, Reply, Request};

use crate::{Action, Deployment, Mock, Setup, State, faults};

/// One deployment. Clones share it.
#[derive(Clone)]
pub struct MockLink(Arc<Shared>);

struct Shared {
    desk: Mutex<Desk>,
    /// Callbacks go over gRPC to their targets unless there is a router in this process.
    router: Option<Callbacks>,
    gave_up: watch::Sender<bool>,
    finished: watch::Sender<bool>,
}

#[derive(Default)]
struct Desk {
    /// Gone once the deployment has finished.
    mock: Option<Mock>,
    next_ticket: u64,
    waiting: HashMap<u64, oneshot::Sender<(Reply, Duration)>>,
    clients: HashMap<String, CallbackClient>,
    holds: HashMap<String, watch::Sender<Held>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    Awaited,
    Reached,
    Released,
}

/// Keeps back the replies for one resource or function, so that a test can act in mid-call without guessing at times.
/// Dropping it lets them go.
pub struct Hold(watch::Sender<Held>);

impl MockLink {
    /// A mock that calls the program back over gRPC.
    pub fn new(setup: Setup, previous: State) -> Self {
        Self::build(setup, previous, None)
    }

    /// A mock that calls the program back through a router in this process.
    pub fn in_process(setup: Setup, previous: State, callbacks: Callbacks) -> Self {
        Self::build(setup, previous, Some(callbacks))
    }

    fn build(setup: Setup, previous: State, router: Option<Callbacks>) -> Self {
        let desk = Mutex::new(Desk { mock: Some(Mock::new(setup, previous)), ..Desk::default() });
        Self(Arc::new(Shared { desk, router, gave_up: watch::Sender::new(false), finished: watch::Sender::new(false) }))
    }

    /// Serves the monitor and the engine's own service on one loopback address, until [`MockLink::finish`].
    pub async fn serve(&self) -> io::Result<String> {
        let (address, connections) = listen().await?;
        let routes = serve_link(Arc::new(self.clone()));
        let mut finished = self.0.finished.subscribe();
        let stop = async move { drop(finished.wait_for(|finished| *finished).await) };
        tokio::spawn(server().add_routes(routes).serve_with_incoming_shutdown(connections, stop));
        Ok(address.to_string())
    }

    /// Holds the replies to every later call for the resource with this name, or the function with this token.
    pub fn hold(&self, name: impl Into<String>) -> Hold {
        let hold = watch::Sender::new(Held::Awaited);
        self.desk().holds.insert(name.into(), hold.clone());
        Hold(hold)
    }

    /// Waits until the engine [gives up](Mock::gave_up), which is when the real one cancels the program.
    pub async fn gave_up(&self) {
        let _ = self.0.gave_up.subscribe().wait_for(|gave_up| *gave_up).await;
    }

    /// Ends the deployment with the program's result. Calls that are unanswered, or come later, are lost.
    /// Only the first call to this gives the deployment.
    pub fn finish(&self, success: bool) -> Option<Deployment> {
        let mut mock = std::mem::take(&mut *self.desk()).mock?;
        self.0.finished.send_replace(true);
        mock.program_ended(success);
        Some(mock.finish())
    }

    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.0.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the mock one input, and carries out what comes of it.
    fn drive(&self, desk: &mut Desk, input: Box<dyn FnOnce(&mut Mock)>) {
        let Some(mock) = &mut desk.mock else { return desk.waiting.clear() };
        input(mock);
        while let Some(action) = mock.next_action() {
            match action {
                Action::Reply { ticket, reply, delay } => {
                    // The caller may have gone away.
                    if let Some(caller) = desk.waiting.remove(&ticket) {
                        let _ = caller.send((reply, delay));
                    }
                }
                Action::Callback { call, target, token, request } => {
                    let (link, result) = (self.clone(), self.call_back(&mut desk.clients, target, token, request));
                    tokio::spawn(async move {
                        let result = result.await;
                        link.drive(&mut link.desk(), Box::new(move |mock| mock.callback_returned(call, result)));
                    });
                }
            }
        }
        if mock.gave_up() {
            self.0.gave_up.send_replace(true);
        }
    }

    fn call_back(
        &self,
        clients: &mut HashMap<String, CallbackClient>,
        target: String,
        token: String,
        request: Bytes,
    ) -> BoxFuture<'static, Result<Bytes, String>> {
        if let Some(router) = self.0.router.clone() {
            return Box::pin(async move { router.invoke(token, request).await });
        }
        let client = match clients.get(&target) {
            Some(client) => Ok(client.clone()),
            None => CallbackClient::new(&target).map(|client| clients.entry(target).or_insert(client).clone()),
        };
        Box::pin(async move {
            let result = client.map_err(|error| error.to_string())?.invoke(token, request).await;
            result.map_err(|error| match error {
                CallError::Refused { message, .. } => message,
                lost => lost.to_string(),
            })
        })
    }
}

impl Link for MockLink {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        let link = self.clone();
        Box::pin(async move {
            let (caller, answer) = oneshot::channel();
            let hold = {
                let mut desk = link.desk();
                let hold = faults::subject(&request).and_then(|name| desk.holds.get(name)).cloned();
                let ticket = desk.next_ticket;
                desk.next_ticket += 1;
                desk.waiting.insert(ticket, caller);
                link.drive(&mut desk, Box::new(move |mock| mock.request(ticket, request)));
                hold
            };
            let (reply, delay) =
                answer.await.map_err(|_| CallError::Lost("the mock engine has finished".to_owned()))?;
            if let Some(hold) = hold {
                hold.send_modify(|held| *held = if *held == Held::Released { *held } else { Held::Reached });
                let _ = hold.subscribe().wait_for(|held| *held == Held::Released).await;
            }
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            reply
        })
    }
}

impl Hold {
    /// Waits until a reply is being kept back.
    pub async fn reached(&self) {
        let _ = self.0.subscribe().wait_for(|held| *held != Held::Awaited).await;
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.send_replace(Held::Released);
    }
}
