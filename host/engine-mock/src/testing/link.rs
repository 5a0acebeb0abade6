//! A [`MockLink`] over gRPC, with replies that a test holds back and delays that take real time.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;
use wardian_engine_grpc::{CallbackClient, listen, serve_link, server};
use wardian_proto::{CallError, Reply, Request};

use super::faults;
use crate::link::SendCallback;
use crate::{MockLink, Setup, State};

/// Keeps back the replies for one resource or function, so that a test can act in mid-call without guessing at times.
/// Dropping the hold releases the replies.
pub struct Hold(watch::Sender<HoldState>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum HoldState {
    /// No reply has come to the hold yet.
    Waiting,
    Reached,
    Released,
}

/// The holds of one deployment, by a resource's name or a function's token.
#[derive(Default)]
pub(crate) struct Holds(Mutex<HashMap<String, watch::Sender<HoldState>>>);

impl MockLink {
    /// A mock that calls the program back over gRPC.
    pub fn new(setup: Setup, previous: State) -> Self {
        Self::build(setup, previous, callbacks_over_grpc())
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
        let hold = watch::Sender::new(HoldState::Waiting);
        self.holds().insert(name.into(), hold.clone());
        Hold(hold)
    }

    pub(crate) async fn exchange_with_holds_and_delays(&self, request: Request) -> Reply {
        let hold = faults::subject(&request).and_then(|name| self.holds().get(name).cloned());
        let (reply, delay) = self.exchange(request).await?;
        if let Some(hold) = hold {
            hold.send_modify(|state| {
                if *state != HoldState::Released {
                    *state = HoldState::Reached;
                }
            });
            let _ = hold.subscribe().wait_for(|state| *state == HoldState::Released).await;
        }
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        reply
    }

    fn holds(&self) -> MutexGuard<'_, HashMap<String, watch::Sender<HoldState>>> {
        self.0.holds.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Sends each callback to its target, with one connection for each target.
fn callbacks_over_grpc() -> SendCallback {
    let mut clients: HashMap<String, CallbackClient> = HashMap::new();
    Box::new(move |target, token, request| {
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
    })
}

impl Hold {
    /// Waits until a reply is being kept back.
    pub async fn reached(&self) {
        let _ = self.0.subscribe().wait_for(|state| *state != HoldState::Waiting).await;
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.send_replace(HoldState::Released);
    }
}
