//! The mock behind a [`Link`].

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use futures::future::BoxFuture;
use tokio::sync::{oneshot, watch};
use wardian_engine_grpc::{Callbacks, Link};
use wardian_proto::{CallError, Reply, Request};

use crate::{Action, Deployment, Mock, Setup, State};

/// One deployment. Clones share it.
#[derive(Clone)]
pub struct MockLink(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    /// `None` once the deployment has finished.
    running: Mutex<Option<Running>>,
    gave_up: watch::Sender<bool>,
    pub finished: watch::Sender<bool>,
    #[cfg(feature = "testing")]
    pub holds: crate::testing::Holds,
}

struct Running {
    mock: Mock,
    next_ticket: u64,
    /// The caller that waits for each ticket's reply.
    waiting: HashMap<u64, oneshot::Sender<(Reply, Duration)>>,
    send_callback: SendCallback,
}

/// Calls the program back, given a callback's target, its token and its encoded request.
pub(crate) type SendCallback =
    Box<dyn FnMut(String, String, Bytes) -> BoxFuture<'static, Result<Bytes, String>> + Send>;

impl MockLink {
    /// A mock that calls the program back through a router in this process.
    pub fn in_process(setup: Setup, previous: State, callbacks: Callbacks) -> Self {
        let send_callback: SendCallback = Box::new(move |_target, token, request| {
            let callbacks = callbacks.clone();
            Box::pin(async move { callbacks.invoke(token, request).await })
        });
        Self::build(setup, previous, send_callback)
    }

    pub(crate) fn build(setup: Setup, previous: State, send_callback: SendCallback) -> Self {
        let running =
            Running { mock: Mock::new(setup, previous), next_ticket: 0, waiting: HashMap::new(), send_callback };
        Self(Arc::new(Shared {
            running: Mutex::new(Some(running)),
            gave_up: watch::Sender::new(false),
            finished: watch::Sender::new(false),
            #[cfg(feature = "testing")]
            holds: Default::default(),
        }))
    }

    /// Waits until the engine [gives up](Mock::gave_up), which is when the real engine cancels the program.
    pub async fn gave_up(&self) {
        let _ = self.0.gave_up.subscribe().wait_for(|gave_up| *gave_up).await;
    }

    /// Ends the deployment with the program's result. Calls that are unanswered, or come later, are lost.
    /// Only the first call to this gives the deployment.
    pub fn finish(&self, success: bool) -> Option<Deployment> {
        let mut mock = self.running().take()?.mock;
        self.0.finished.send_replace(true);
        mock.program_ended(success);
        Some(mock.finish())
    }

    /// Gives the mock a request, and waits for its reply and the delay that the mock asks for.
    /// It fails if the deployment finishes first.
    pub(crate) async fn exchange(&self, request: Request) -> Result<(Reply, Duration), CallError> {
        let (caller, reply) = oneshot::channel();
        self.drive(move |running| {
            let ticket = running.next_ticket;
            running.next_ticket += 1;
            running.waiting.insert(ticket, caller);
            running.mock.request(ticket, request);
        });
        reply.await.map_err(|_| CallError::Lost("the mock engine has finished".to_owned()))
    }

    fn running(&self) -> MutexGuard<'_, Option<Running>> {
        self.0.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the mock one input, and carries out the actions that result. A finished deployment drops the input.
    fn drive(&self, input: impl FnOnce(&mut Running)) {
        let Some(running) = &mut *self.running() else { return };
        input(running);
        while let Some(action) = running.mock.next_action() {
            match action {
                Action::Reply { ticket, reply, delay } => {
                    // The caller may have gone away.
                    if let Some(caller) = running.waiting.remove(&ticket) {
                        let _ = caller.send((reply, delay));
                    }
                }
                Action::Callback { call, target, token, request } => {
                    let result = (running.send_callback)(target, token, request);
                    self.deliver_when_ready(call, result);
                }
            }
        }
        if running.mock.gave_up() {
            self.0.gave_up.send_replace(true);
        }
    }

    /// Spawns a task that waits for a callback's result and gives it to the mock.
    fn deliver_when_ready(&self, call: u64, result: BoxFuture<'static, Result<Bytes, String>>) {
        let link = self.clone();
        tokio::spawn(async move {
            let result = result.await;
            link.drive(move |running| running.mock.callback_returned(call, result));
        });
    }
}

impl Link for MockLink {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        let link = self.clone();
        Box::pin(async move {
            #[cfg(feature = "testing")]
            let reply = link.exchange_with_holds_and_delays(request).await;
            #[cfg(not(feature = "testing"))]
            let (reply, _no_delay) = link.exchange(request).await?;
            reply
        })
    }
}
