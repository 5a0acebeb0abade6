//! Pulumi's HTTP backend, for people's own CLIs. A tenant is an organization there.
//!
//! No API server keeps anything between two requests, so a CLI can be served by any of them.

mod history;
mod journal;
mod stacks;
mod state;
mod update;

use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::HOST;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::IntoResponse;
use serde_json::json;
use tokio::sync::SemaphorePermit;
use tonic::{Code, Status};
use wardian_service_operation::protocol::{self, Refusal};
use wardian_service_operation::{ORGANIZATION, StackName};

use super::Api;
use super::auth::{AuthFailure, Caller, Principal};
use super::error::{ApiError, Result, invalid, refuse};
use crate::proto::Right;

/// The name that all of these routes have in the metrics and the audit log.
const ROUTE: &str = "pulumi";

/// For a body that holds no state.
const MAX_SMALL_BODY_BYTES: u64 = 8 << 20;
const BODY_WAIT: Duration = Duration::from_secs(300);

type Body = protocol::Body<axum::body::Body>;

pub(super) async fn serve(State(api): State<Api>, request: Request) -> impl IntoResponse {
    let (head, body) = request.into_parts();
    let body = Body::new(&head.headers, body);
    let path = Vec::from_iter(head.uri.path().split('/').skip(2));
    let answer = match protocol::authorization(&head.headers) {
        _ if head.method == Method::GET && path == ["capabilities"] => Ok(protocol::capabilities()),
        Some(("update-token", token)) => {
            api.route_update(token, &head.method, &path, body).await.map_err(|ApiError(it)| it)
        }
        authorization => {
            let caller = authorize(&api, authorization.map(|(_, secret)| secret), &path);
            let head = &head;
            let path = &path;
            let route = async move |caller: Caller| caller.route(head, path, body).await;
            api.answer(ROUTE, caller, route).await.map(tonic::Response::into_inner)
        }
    };
    protocol::response(answer.map_err(|status| Refusal(http_status(status.code()), status.message().into())))
}

async fn authorize(api: &Api, secret: Option<&str>, path: &[&str]) -> Result<Caller, AuthFailure> {
    let secret = secret.ok_or_else(|| (Status::unauthenticated("the request has no token").into(), None))?;
    let caller = api.identify_tenant(secret).await?;
    // An update encrypts for each of its steps, and must not be held to the rate of requests.
    let is_part_of_a_step =
        matches!(path.last(), Some(&("encrypt" | "batch-encrypt"))) && caller.require(&[Right::Direct]).is_ok();
    if !is_part_of_a_step {
        let counted = caller.throttle.wait_for_request(&caller.settings.quotas).await;
        counted.map_err(|error| (error, Some(caller.token.clone())))?;
    }
    Ok(caller)
}

impl Caller {
    async fn route(&self, head: &Parts, path: &[&str], body: Body) -> Result<String> {
        let tenant = &self.tenant.name;
        match (head.method.as_str(), path) {
            ("GET", ["user"]) => {
                let organizations = [json!({"githubLogin": tenant, "name": tenant})];
                let token = json!({"name": self.name(), "organization": tenant});
                Ok(json!({"githubLogin": tenant, "organizations": organizations, "tokenInfo": token}).to_string())
            }
            ("GET", ["user", "organizations", "default"]) => Ok(json!({"GitHubLogin": tenant}).to_string()),
            ("GET", ["user", "stacks"]) => self.list_for_cli(head).await,
            ("HEAD", ["stacks", owner, project]) if self.owns(owner) => self.has_project(project).await,
            ("POST", ["stacks", owner, project]) if self.owns(owner) => self.create_stack(project, body).await,
            (method, ["stacks", owner, project, name, rest @ ..]) => {
                let stack = StackName::new(project, name).map_err(invalid)?;
                if self.owns(owner) {
                    self.route_own(head, stack, rest, body).await
                } else {
                    self.route_shared(head, owner, stack, (method, rest), body).await
                }
            }
            _ => unserved(),
        }
    }

    async fn route_own(&self, head: &Parts, stack: StackName, rest: &[&str], body: Body) -> Result<String> {
        self.require_on(&stack.to_string(), &[Right::Read])?;
        match (head.method.as_str(), rest) {
            ("GET", []) => self.describe_stack(stack).await,
            ("DELETE", []) => self.delete_stack(stack).await,
            ("GET", ["export"]) => self.export_for_cli(head, stack, None).await,
            ("GET", ["export", version]) => self.export_for_cli(head, stack, Some(version)).await,
            ("GET", ["updates"]) => self.history_for_cli(head, stack).await,
            ("POST", ["import"]) => self.import_from_cli(head, stack, body).await,
            ("POST", [route @ ("encrypt" | "batch-encrypt" | "decrypt" | "batch-decrypt")]) => {
                self.crypt_own(stack, route, body).await
            }
            ("POST", [kind @ ("preview" | "update" | "refresh" | "destroy")]) => {
                self.create_update(stack, kind, body).await
            }
            ("POST", ["preview" | "update" | "refresh" | "destroy", id]) => self.start_update(stack, id, body).await,
            ("POST", ["update", id, "cancel"]) => self.cancel_update(id).await,
            ("GET", ["update", _]) => Ok(protocol::import_status()),
            _ => unserved(),
        }
    }

    /// Programs that ran in the service know their own tenant as `organization`.
    fn owns(&self, owner: &str) -> bool {
        owner == self.tenant.name || owner == ORGANIZATION
    }

    /// Reads a body. The permit must be kept for as long as the text is.
    async fn read_body(&self, body: Body, max_bytes: u64) -> Result<(String, SemaphorePermit<'_>)> {
        let permit = self.throttle.bodies.acquire().await.map_err(super::error::internal)?;
        let Ok(text) = tokio::time::timeout(BODY_WAIT, body.text_within(max_bytes)).await else {
            return refuse(Code::DeadlineExceeded, "the request's body took too long");
        };
        Ok((text?, permit))
    }

    async fn read_json<T: serde::de::DeserializeOwned>(&self, body: Body) -> Result<T> {
        let (text, _permit) = self.read_body(body, MAX_SMALL_BODY_BYTES).await?;
        Ok(protocol::parse(&text)?)
    }

    /// The address as the CLI knows it, under which it looks for its token when a state names the service.
    fn url_of(&self, head: &Parts) -> String {
        let config = &self.app().config;
        let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        let host =
            head.uri.authority().map(|authority| authority.as_str()).or(header(HOST.as_str())).unwrap_or_default();
        if let Some(url) = &config.public_url
            && url.split_once("://").is_some_and(|(_, public_host)| public_host == host)
        {
            return url.clone();
        }
        let own_scheme = if config.tls_key.is_some() { "https" } else { "http" };
        format!("{}://{host}", header("x-forwarded-proto").unwrap_or(own_scheme))
    }
}

/// The value of a parameter in the request's query.
fn parameter(head: &Parts, name: &str) -> Option<String> {
    let mut pairs = url::form_urlencoded::parse(head.uri.query()?.as_bytes());
    pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

fn unserved<T>() -> Result<T> {
    refuse(Code::NotFound, "Wardian has nothing at this address of Pulumi's API")
}

impl From<Refusal> for ApiError {
    fn from(Refusal(_, message): Refusal) -> Self {
        invalid(message)
    }
}

/// The CLI tries again after a status of 500 or more, and shows any other.
fn http_status(code: Code) -> StatusCode {
    match code {
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::AlreadyExists | Code::Aborted => StatusCode::CONFLICT,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::BAD_REQUEST,
    }
}
