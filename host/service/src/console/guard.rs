//! What every answer tells the browser to refuse, and the refusal of a form that another site has sent.

use axum::extract::Request;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tonic::Status;

use super::page::Failure;

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const HEADERS: [(HeaderName, &str); 6] = [
    (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    // A page may show a secret.
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub(super) async fn protect(request: Request, next: Next) -> Response {
    let is_grpc = text_of(&request, "content-type").is_some_and(|kind| kind.starts_with("application/grpc"));
    let mut response = if is_grpc {
        Status::unimplemented("this service has no such route; it may be older than its client").into_http()
    } else if request.method().is_safe() || is_from_own_page(&request) {
        next.run(request).await
    } else {
        let refusal = Status::permission_denied("this form was not sent from one of the console's own pages");
        Failure::without_session(refusal).into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// No page can set either header. A browser sends `Sec-Fetch-Site` only over TLS or to loopback, and `Origin` with every
/// POST. Another port of the same host is another origin.
fn is_from_own_page(request: &Request) -> bool {
    if let Some(site) = text_of(request, "sec-fetch-site") {
        return site == "same-origin";
    }
    let host = request.uri().authority().map(|it| it.as_str()).or_else(|| text_of(request, "host"));
    let origin = text_of(request, "origin").and_then(|origin| origin.split_once("://"));
    origin.is_some_and(|(_, origin)| Some(origin) == host)
}

fn text_of<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers().get(name)?.to_str().ok()
}
