//! The API. `routes` lists every gRPC route with who may call it, and `auth` refuses everyone else. `pulumi` serves the
//! stock CLI on the same port, and so does the console, which is a client of the routes.

mod admission;
mod audit;
mod auth;
mod backup;
mod components;
mod configuration;
mod error;
mod history;
mod import;
mod inheritance;
mod listener;
mod operations;
mod paging;
mod projects;
mod pulumi;
mod queue;
mod quotas;
mod resources;
mod review;
mod routes;
mod sharing;
mod sign_in;
mod stacks;
mod streams;
mod submit;
mod tenants;
pub(crate) mod throttle;
mod tls;
mod tokens;
mod watch;
mod webhooks;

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

    pub fn dispatch(&self) -> Arc<dyn Dispatch> {
        Arc::clone(&self.dispatch)
    }
}
