//! The gRPC API. `routes` lists every route with who may call it, and `door` lets nobody else through.

mod admission;
mod audit;
mod backup;
mod components;
mod door;
mod error;
mod import;
mod listener;
mod operations;
mod paging;
mod routes;
mod stacks;
mod streams;
mod submit;
mod tenants;
pub(crate) mod throttle;
mod tokens;
mod watch;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub(crate) use self::listener::{Listener, bind};
use self::throttle::{Tally, Throttles};
pub(crate) use self::tokens::ensure_operator_token;
use crate::hub::Hub;
use crate::work::Dispatch;

/// Clones are the same API.
#[derive(Clone)]
pub(crate) struct Api {
    hub: Arc<Hub>,
    dispatch: Arc<dyn Dispatch>,
    throttles: Arc<Throttles>,
    /// Streams are to end.
    closing: CancellationToken,
}

impl Api {
    pub fn new(hub: Arc<Hub>, dispatch: Arc<dyn Dispatch>, tally: Option<Arc<dyn Tally>>) -> Self {
        Self { hub, dispatch, throttles: Arc::new(Throttles::new(tally)), closing: CancellationToken::new() }
    }
}
