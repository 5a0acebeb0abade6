//! Routes the engine's calls to the runs that they are for.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use tokio::sync::{mpsc, oneshot};
use tonic::Status;
use wardian_proto::{CallbackInvokeRequest, CallbackInvokeResponse};

use crate::grpc::{self, callbacks_server};

// A token is all that authorizes a call, so no message repeats a token.
const UNKNOWN_TOKEN: &str = "no running program has this callback; the run that registered it may have ended";
const UNANSWERED: &str = "the program ended before it answered this callback";

/// The callbacks of every run in one process. Clones share them.
#[derive(Clone)]
pub struct Callbacks(Arc<Router>);

struct Router {
    target: String,
    inboxes: Mutex<HashMap<String, mpsc::UnboundedSender<CallbackCall>>>,
}

/// One call from the engine. Dropping it unanswered fails the call.
pub struct CallbackCall {
    pub token: String,
    pub request: Bytes,
    pub reply: oneshot::Sender<Result<Bytes, String>>,
}

/// The calls for one run, which are those whose token is `{prefix}.{anything}`. Once the inbox is dropped, the
/// run's calls fail.
pub struct Inbox {
    prefix: String,
    calls: mpsc::UnboundedReceiver<CallbackCall>,
    callbacks: Callbacks,
}

impl Callbacks {
    /// `target` is the address at which [`Callbacks::service`] is served.
    pub fn new(target: String) -> Self {
        Self(Arc::new(Router { target, inboxes: Mutex::default() }))
    }

    pub fn target(&self) -> &str {
        &self.0.target
    }

    /// Gives a run its inbox, under a prefix of 128 random bits.
    ///
    /// # Panics
    /// If the system has no source of randomness, as `HashMap::new` does.
    pub fn open(&self) -> Inbox {
        let mut random = [0; 16];
        getrandom::fill(&mut random).expect("the system provides random numbers");
        let prefix = format!("{:032x}", u128::from_ne_bytes(random));
        let (sender, calls) = mpsc::unbounded_channel();
        self.inboxes().insert(prefix.clone(), sender);
        Inbox { prefix, calls, callbacks: self.clone() }
    }

    /// Calls back without gRPC, for an engine in this process.
    pub async fn invoke(&self, token: impl Into<String>, request: Bytes) -> Result<Bytes, String> {
        let token = token.into();
        let inbox = token.split_once('.').and_then(|(prefix, _)| self.inboxes().get(prefix).cloned());
        let inbox = inbox.ok_or(UNKNOWN_TOKEN)?;
        let (reply, answer) = oneshot::channel();
        inbox.send(CallbackCall { token, request, reply }).map_err(|_| UNKNOWN_TOKEN)?;
        answer.await.map_err(|_| UNANSWERED)?
    }

    /// The gRPC service. A callback's error becomes an UNKNOWN status with the same text.
    pub fn service(&self) -> callbacks_server::CallbacksServer<Self> {
        grpc::serve_callbacks(self.clone())
    }

    fn inboxes(&self) -> MutexGuard<'_, HashMap<String, mpsc::UnboundedSender<CallbackCall>>> {
        // No change to the map can be left half done.
        self.0.inboxes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[tonic::async_trait]
impl callbacks_server::Callbacks for Callbacks {
    async fn invoke(
        &self,
        call: tonic::Request<CallbackInvokeRequest>,
    ) -> Result<tonic::Response<CallbackInvokeResponse>, Status> {
        let CallbackInvokeRequest { token, request } = call.into_inner();
        let response = Callbacks::invoke(self, token, request.into()).await.map_err(Status::unknown)?;
        Ok(tonic::Response::new(CallbackInvokeResponse { response: response.into() }))
    }
}

impl Inbox {
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// Waits for the next call. Dropping the future loses no call.
    pub async fn recv(&mut self) -> CallbackCall {
        match self.calls.recv().await {
            Some(call) => call,
            // The router keeps the sender for as long as this inbox lives.
            None => std::future::pending().await,
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.callbacks.inboxes().remove(&self.prefix);
    }
}

impl fmt::Debug for Callbacks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Callbacks").field("target", &self.target()).finish_non_exhaustive()
    }
}
