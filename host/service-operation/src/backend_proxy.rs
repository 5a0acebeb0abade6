//! Forwards an engine's connections out of its network, to a state backend that is a server.

use std::io;
use std::net::SocketAddr;

use tokio::net::{TcpListener, TcpStream};

use crate::accept;

/// The engine opens two connections for each core, and needs two at once for each listing.
const MAX_CONNECTIONS: usize = 32;

#[tonic::async_trait]
pub trait BackendProxy: Send + Sync + 'static {
    /// The backend's URL, for an engine whose connections to `address` are given to [`BackendProxy::forward`].
    fn url(&self, address: SocketAddr) -> String;

    /// The part of the URL that must not be shown.
    fn secret(&self) -> String;

    async fn forward(&self, connection: TcpStream) -> io::Result<()>;
}

/// Serves until the future is dropped, which closes every connection.
pub(crate) async fn serve<Never>(listener: &TcpListener, backend_proxy: &dyn BackendProxy) -> Never {
    let forward = |connection| async {
        if let Err(error) = backend_proxy.forward(connection).await {
            tracing::warn!(%error, "an engine could not reach its backend");
        }
    };
    accept::serve_connections(listener, MAX_CONNECTIONS, forward).await
}
