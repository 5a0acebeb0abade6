//! The gRPC API. `routes` lists every route with who may call it, and `auth` refuses everyone else.

mod admission;
mod audit;
mod auth;
mod backup;
mod components;
mod error;
mod import;
mod listener;
mod operations;
mod paging;
mod projects;
mod quotas;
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
use self::throttle::{SharedLimiter, Throttles};
pub(crate) use self::tokens::ensure_operator_token;
use crate::app_state::AppState;
use crate::work::Dispatch;

/// Clones share all of their state.
#[derive(Clone)]
pub(crate) struct Api {
    app: Arc<AppState>,
    dispatch: Arc<dyn Dispatch>,
    throttles: Arc<Throttles>,
    /// Cancelled when open streams are to end.
    closing: CancellationToken,
}

impl Api {
    pub fn new(
        app: Arc<AppState>,
        dispatch: Arc<dyn Dispatch>,
        shared_limiter: Option<Arc<dyn SharedLimiter>>,
    ) -> Self {
        Self { app, dispatch, throttles: Arc::new(Throttles::new(shared_limiter)), closing: CancellationToken::new() }
    }
}
