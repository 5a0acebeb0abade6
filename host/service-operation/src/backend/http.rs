//! The backend's server: its connections, its token, and the bodies of requests.

use std::convert::Infallible;
use std::io::Read;
use std::sync::Arc;

use flate2::read::GzDecoder;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};

use super::{Backend, MAX_STATE_BYTES};
use crate::accept;

/// The engine opens one for each step that is encrypting a secret.
const MAX_CONNECTIONS: usize = 1024;

/// An entry may have a whole state in it, and the state may be over its limit.
const MAX_BODY_BYTES: u64 = 4 * MAX_STATE_BYTES;

/// Why a request is not carried out. The engine shows the message, and does not try again.
pub(super) struct Refusal(pub StatusCode, pub String);

pub(super) type Answer<T = String> = Result<T, Refusal>;

/// The body of a request, which has not been read yet.
pub(super) struct Body {
    incoming: Incoming,
    is_compressed: bool,
}

impl Refusal {
    pub fn forbidden(message: impl Into<String>) -> Self {
        Self(StatusCode::FORBIDDEN, message.into())
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self(StatusCode::BAD_REQUEST, message.into())
    }

    pub fn not_found() -> Self {
        Self(StatusCode::NOT_FOUND, "not found".into())
    }
}

impl Backend {
    /// Serves until the future is dropped, which closes every connection.
    pub async fn serve<Never>(self: &Arc<Self>, listener: &TcpListener) -> Never {
        let handle = |connection: TcpStream| async {
            let _ = connection.set_nodelay(true);
            let service = service_fn(|request| Arc::clone(self).respond(request));
            // An engine that ends simply goes away.
            let _ = http1::Builder::new().serve_connection(TokioIo::new(connection), service).await;
        };
        accept::serve_connections(listener, MAX_CONNECTIONS, handle).await
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
        let (head, incoming) = request.into_parts();
        let is_compressed = head.headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip");
        let answer = if self.accepts(head.headers.get(AUTHORIZATION)) {
            self.route(&head.method, head.uri.path(), Body { incoming, is_compressed }).await
        } else {
            Err(Refusal(StatusCode::UNAUTHORIZED, "this is not the operation's token".into()))
        };
        let (status, text) = match answer {
            Ok(text) => (StatusCode::OK, text),
            Err(Refusal(status, message)) => (status, json!({"code": status.as_u16(), "message": message}).to_string()),
        };
        let mut response = Response::new(Full::from(text));
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        Ok(response)
    }

    /// The header is `token TOKEN` or `update-token TOKEN`. Hashes are compared in constant time.
    fn accepts(&self, header: Option<&HeaderValue>) -> bool {
        let Some((_, token)) = header.and_then(|header| header.to_str().ok()?.split_once(' ')) else { return false };
        blake3::hash(token.as_bytes()) == blake3::hash(self.operation.backend_token.as_bytes())
    }
}

impl Body {
    pub async fn text(self) -> Answer {
        let too_large = || Refusal(StatusCode::PAYLOAD_TOO_LARGE, "the request is too large".into());
        let collected = Limited::new(self.incoming, MAX_BODY_BYTES as usize).collect().await;
        let bytes = collected.map_err(|_| too_large())?.to_bytes();
        run_blocking(move || {
            let reader: Box<dyn Read> =
                if self.is_compressed { Box::new(GzDecoder::new(&bytes[..])) } else { Box::new(&bytes[..]) };
            let mut text = String::new();
            let read = reader.take(MAX_BODY_BYTES + 1).read_to_string(&mut text);
            if text.len() as u64 > MAX_BODY_BYTES {
                return Err(too_large());
            }
            read.map(|_| text).map_err(|error| Refusal::invalid(error.to_string()))
        })
        .await
    }

    pub async fn json<T: DeserializeOwned>(self) -> Answer<T> {
        parse(&self.text().await?)
    }

    /// Reads a body that is not needed, so that its connection can be used again.
    pub async fn discard(mut self) {
        while let Some(Ok(_)) = self.incoming.frame().await {}
    }
}

/// serde's own message may quote a secret.
pub(super) fn parse<'a, T: serde::Deserialize<'a>>(json: &'a str) -> Answer<T> {
    serde_json::from_str(json).map_err(|_| Refusal::invalid("the request is not as this Wardian knows it"))
}

pub(super) async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> Answer<T> + Send + 'static) -> Answer<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Refusal::invalid("the service failed on this request"))?
}
