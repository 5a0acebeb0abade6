//! The backend's server: its connections and its token.

use std::convert::Infallible;
use std::sync::Arc;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{HeaderMap, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};

use super::Backend;
use super::protocol::{self, Body, Refusal};
use crate::accept;

/// The engine opens a connection for each step that is encrypting a secret.
const MAX_CONNECTIONS: usize = 1024;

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
        let answer = if self.accepts(&head.headers) {
            self.route(&head.method, head.uri.path(), Body::new(&head.headers, incoming)).await
        } else {
            Err(Refusal(StatusCode::UNAUTHORIZED, "this is not the operation's token".into()))
        };
        Ok(protocol::response(answer))
    }

    /// Hashes are compared in constant time.
    fn accepts(&self, headers: &HeaderMap) -> bool {
        let Some((_, token)) = protocol::authorization(headers) else { return false };
        blake3::hash(token.as_bytes()) == blake3::hash(self.operation.backend_token.as_bytes())
    }
}
