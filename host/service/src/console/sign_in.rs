//! Signing in, by OpenID Connect or with a token, and signing out.

use askama::Template;
use axum::extract::State;
use axum::http::header::REFRESH;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Redirect};
use serde::{Deserialize, Serialize};
use tonic::{Code, Request};

use super::Console;
use super::fields::Fields;
use super::page::{Answer, Frame, redirect, render};
use super::session::{Client, SESSION, SESSION_SECONDS};
use crate::identity::Attempt;
use crate::proto;
use crate::proto::sign_in_server::SignIn;
use crate::proto::stacks_server::Stacks;

const PENDING: &str = "sign-in";
const PENDING_SECONDS: i64 = 15 * 60;

/// A cookie has room for 4 KiB.
const MAX_NEXT_BYTES: usize = 2000;

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage {
    frame: Frame,
    has_provider: bool,
    next: String,
    problem: String,
}

#[derive(Template)]
#[template(path = "leaving.html")]
struct LeavingPage {
    frame: Frame,
    url: String,
}

/// A sign-in whose visitor is at the provider.
#[derive(Serialize, Deserialize)]
struct Pending {
    attempt: Attempt,
    tenant: String,
    next: String,
}

/// Where to go after the sign-in, which is never another site.
fn next_of(fields: &Fields) -> String {
    let next = fields.text("next");
    let is_plain = next.len() <= MAX_NEXT_BYTES && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && next.starts_with('/') && !next.starts_with("//") { next } else { "/".into() }
}

async fn show_form(console: &Console, next: String, problem: &str) -> Answer {
    let has_provider = console.code_flow.is_some();
    let page = render(SignInPage { frame: Frame::default(), has_provider, next, problem: problem.into() }).await?;
    Ok((if problem.is_empty() { StatusCode::OK } else { StatusCode::FORBIDDEN }, page).into_response())
}

pub(super) async fn form(State(console): State<Console>, fields: Fields) -> Answer {
    show_form(&console, next_of(&fields), "").await
}

pub(super) async fn with_token(State(console): State<Console>, fields: Fields) -> Answer {
    let secret = fields.text("token");
    match Client::new(&console, secret.clone()).call(SignIn::get_token, proto::GetTokenRequest {}).await {
        Ok(_) => enter(&console, &secret, &next_of(&fields)),
        Err(failure) => show_form(&console, next_of(&fields), failure.status.message()).await,
    }
}

fn enter(console: &Console, secret: &str, next: &str) -> Answer {
    let cookies = [console.cookies.set(SESSION, &secret, SESSION_SECONDS), console.cookies.set(PENDING, &(), 0)];
    Ok((AppendHeaders(cookies), Redirect::to(next)).into_response())
}

/// It answers with a page that moves on, since the content policy lets no form's redirect lead to another site.
pub(super) async fn start(State(console): State<Console>, fields: Fields) -> Answer {
    let Some(flow) = &console.code_flow else { return redirect("/sign-in") };
    let next = next_of(&fields);
    let (url, attempt) = match flow.start(&console.app.config).await {
        Ok(started) => started,
        Err(error) => return show_form(&console, next, &format!("the identity provider failed: {error:#}")).await,
    };
    let cookie =
        console.cookies.set(PENDING, &Pending { attempt, tenant: fields.text("tenant"), next }, PENDING_SECONDS);
    let headers = [cookie, (REFRESH, format!("0; url={url}"))];
    Ok((headers, render(LeavingPage { frame: Frame::default(), url: url.into() }).await?).into_response())
}

pub(super) async fn callback(State(console): State<Console>, headers: HeaderMap, fields: Fields) -> Answer {
    let pending =
        console.cookies.get(PENDING, &headers).filter(|it: &Pending| it.attempt.state == fields.text("state"));
    let (Some(flow), Some(Pending { attempt, tenant, next })) = (&console.code_flow, pending) else {
        return show_form(&console, "/".into(), "this sign-in has expired, or began in another browser; start again")
            .await;
    };
    if fields.has("error") {
        let problem =
            format!("the identity provider said `{}` {}", fields.text("error"), fields.text("error_description"));
        return show_form(&console, next, problem.trim_end()).await;
    }
    let id_token = match flow.finish(&attempt, &fields.text("code"), &console.app.config).await {
        Ok(id_token) => id_token,
        Err(error) => return show_form(&console, next, &format!("the identity provider failed: {error:#}")).await,
    };
    match console.api.exchange_token(Request::new(proto::ExchangeTokenRequest { id_token, tenant })).await {
        Ok(issued) => enter(&console, &issued.get_ref().secret, &next),
        Err(status) => show_form(&console, next, status.message()).await,
    }
}

/// A token from a sign-in is revoked. Any other is its owner's to keep, and only leaves this browser.
pub(super) async fn sign_out(State(console): State<Console>, client: Client) -> Answer {
    let must_revoke = match client.call(SignIn::get_token, proto::GetTokenRequest {}).await {
        Ok(token) => !token.subject.is_empty(),
        Err(failure) if failure.status.code() == Code::Unauthenticated => false,
        // The token may still be valid, so the visitor must not be told that they have signed out.
        Err(failure) => return Err(failure),
    };
    if must_revoke {
        client.call(Stacks::sign_out, proto::SignOutRequest {}).await?;
    }
    Ok(([console.cookies.set(SESSION, &(), 0)], Redirect::to("/sign-in")).into_response())
}
