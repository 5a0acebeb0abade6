//! Calls a program back over gRPC, as the engine does.

use std::sync::Arc;

use bytes::Bytes;
use wardian_proto::{CallError, CallbackInvokeRequest, CallbackInvokeResponse};

use crate::peer::{Peer, frame};
use crate::{AddressError, Network};

/// The engine's side of callbacks: one connection to a `Callback`'s target. Clones share it.
#[derive(Debug, Clone)]
pub struct CallbackClient(Arc<Peer>);

impl CallbackClient {
    /// Takes a `host:port`, and connects on the first call.
    pub fn new(target: &str) -> Result<Self, AddressError> {
        Ok(Self(Arc::new(Peer::new(&Network::default(), target)?)))
    }

    pub async fn invoke(&self, token: impl Into<String>, request: Bytes) -> Result<Bytes, CallError> {
        let message = CallbackInvokeRequest { token: token.into(), request: request.into() };
        let answer: CallbackInvokeResponse = self.0.call("/pulumirpc.Callbacks/Invoke", frame(&message)).await?;
        Ok(answer.response.into())
    }
}
