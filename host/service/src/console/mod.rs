//! The web console. It is a client of the API: each page calls the API's own routes with its visitor's token, and so has
//! the same rights, rates and audit records.

mod actions;
mod audit;
mod changes;
mod fields;
mod guard;
mod log;
mod operation;
mod operator;
mod page;
mod picture;
mod session;
mod sign_in;
mod stack;
mod stacks;
mod tree;
mod words;

use std::sync::Arc;

use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use axum::{Router, middleware};

pub(crate) use self::page::Escaper;
use self::session::Cookies;
use crate::api::Api;
use crate::app_state::AppState;
use crate::identity::CodeFlow;

#[derive(Clone)]
struct Console {
    api: Api,
    /// Only for the options, and for the key that seals cookies. Records come through the API.
    app: Arc<AppState>,
    cookies: Arc<Cookies>,
    code_flow: Option<Arc<CodeFlow>>,
}

/// `own_url` is where the service listens.
pub(crate) fn routes(api: Api, app: Arc<AppState>, own_url: &str) -> Router {
    let url = app.config.public_url.as_deref().unwrap_or(own_url);
    let is_https = url.starts_with("https:") || (app.config.public_url.is_none() && app.config.plaintext);
    let code_flow = CodeFlow::new(&app.config, format!("{url}/sign-in/callback")).map(Arc::new);
    let console = Console { api, cookies: Arc::new(Cookies::new(Arc::clone(&app), is_https)), app, code_flow };

    let asset = |kind: &'static str, text: &'static str| get(async move || ([(CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", get(stacks::list))
        .route("/stacks/{project}/{name}", get(stack::resources))
        .route("/stacks/{project}/{name}/resource", get(stack::resource).post(stack::resource))
        .route("/stacks/{project}/{name}/outputs", get(stack::outputs).post(stack::outputs))
        .route("/stacks/{project}/{name}/config", get(stack::config).post(stack::config))
        .route("/stacks/{project}/{name}/history", get(stack::history))
        .route("/stacks/{project}/{name}/diff", get(stack::diff))
        .route("/stacks/{project}/{name}/drift", post(actions::check_for_drift))
        .route("/stacks/{project}/{name}/rollback", post(actions::preview_rollback))
        .route("/stacks/{project}/{name}/destroy", post(actions::preview_destroy))
        .route("/stacks/{project}/{name}/recover", get(actions::ask_to_recover).post(actions::recover))
        .route("/operations", get(stacks::operations))
        .route("/operations/{id}", get(operation::show))
        .route("/operations/{id}/news", get(operation::news))
        .route("/operations/{id}/approve", post(actions::approve))
        .route("/operations/{id}/reject", post(actions::reject))
        .route("/operations/{id}/run", post(actions::run_plan))
        .route("/operations/{id}/cancel", post(actions::cancel))
        .route("/operations/{id}/kill", post(actions::kill))
        .route("/audit", get(audit::list))
        .route("/tenants", get(operator::tenants))
        .route("/tenants/{name}", get(operator::tenant))
        .route("/queue", get(operator::queue))
        .route("/tokens", get(operator::tokens).post(operator::create_token))
        .route("/tokens/{id}/revoke", post(operator::revoke_token))
        .route("/sign-in", get(sign_in::form).post(sign_in::with_token))
        .route("/sign-in/start", get(sign_in::start))
        .route("/sign-in/callback", get(sign_in::callback))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/assets/console.css", asset("text/css; charset=utf-8", include_str!("assets/console.css")))
        .route("/assets/console.js", asset("text/javascript; charset=utf-8", include_str!("assets/console.js")))
        .route("/assets/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .fallback(page::no_such_page)
        .method_not_allowed_fallback(page::no_such_page)
        .layer(middleware::from_fn(guard::protect))
        .with_state(console)
}
