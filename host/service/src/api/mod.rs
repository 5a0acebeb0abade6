//! The gRPC API. `routes` lists every route with who may call it, and `door` lets nobody else through.

mod admission;
mod components;
mod door;
mod operations;
mod paging;
mod routes;
mod stacks;
mod streams;
mod submit;
mod tenants;
mod throttle;
mod tokens;
mod watch;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use self::throttle::Throttles;
pub(crate) use self::tokens::ensure_operator_token;
use crate::hub::Hub;
use crate::work::Dispatch;

/// Clones are the same API.
#[derive(Clone)]
pub(crate) struct Api {
    hub: Arc<Hub>,
    dispatch: Arc<dyn Dispatch>,
    throttles: Arc<Throttles>,
    /// No more work is taken.
    draining: CancellationToken,
    /// Streams are to end.
    closing: CancellationToken,
}

impl Api {
    pub fn new(
        hub: Arc<Hub>,
        dispatch: Arc<dyn Dispatch>,
        draining: CancellationToken,
        closing: CancellationToken,
    ) -> Self {
        Self { hub, dispatch, throttles: Arc::default(), draining, closing }
    }
}
