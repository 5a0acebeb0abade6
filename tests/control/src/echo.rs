//! A web server on loopback, for the scripts that test `fetch`.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::thread;

use axum::Router;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{AppendHeaders, IntoResponse};
use axum::routing::any;
use serde_json::json;

/// The server's `host:port`. It starts on the first call, and lasts as long as the process.
pub(crate) fn address() -> &'static str {
    static ADDRESS: LazyLock<String> = LazyLock::new(|| {
        let runtime = crate::runtime();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        thread::spawn(move || runtime.block_on(async { axum::serve(listener, routes()).await }));
        address
    });
    &ADDRESS
}

fn routes() -> Router {
    Router::new()
        .route("/status/{code}", any(status))
        .route("/redirect/{code}/{*path}", any(redirect))
        .route("/repeated", any(repeated_headers))
        .route("/body", any(|body: Bytes| async { body }))
        .route("/header", any(|headers: HeaderMap| async move { echo_header(&headers["x-text"]) }))
        .route("/never", any(std::future::pending::<()>))
        .fallback(echo)
}

async fn status(Path(code): Path<u16>) -> impl IntoResponse {
    (StatusCode::from_u16(code).unwrap(), format!("status {code}"))
}

async fn redirect(Path((code, path)): Path<(u16, String)>) -> impl IntoResponse {
    (StatusCode::from_u16(code).unwrap(), [(header::LOCATION, format!("/{path}"))])
}

async fn repeated_headers() -> impl IntoResponse {
    AppendHeaders([("set-cookie", "a=1"), ("set-cookie", "b=2"), ("x-twice", "one"), ("x-twice", "two")])
}

/// Sends a header back, and lists its bytes in the body.
fn echo_header(value: &HeaderValue) -> impl IntoResponse + use<> {
    ([("x-text", value.clone())], format!("{:?}", value.as_bytes()))
}

async fn echo(method: Method, uri: Uri, headers: HeaderMap, body: Bytes) -> impl IntoResponse {
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in &headers {
        lists.entry(name.as_str()).or_default().push(String::from_utf8_lossy(value.as_bytes()));
    }
    let headers: BTreeMap<_, _> = lists.into_iter().map(|(name, values)| (name, values.join(", "))).collect();
    let body = String::from_utf8_lossy(&body);
    let request = json!({"method": method.as_str(), "url": uri.to_string(), "headers": headers, "body": body});
    ([(header::CONTENT_TYPE, "application/json")], request.to_string())
}
