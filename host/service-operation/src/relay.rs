//! The way from an engine's network to a backend that is a server.

use std::io;
use std::net::SocketAddr;

use tokio::net::{TcpListener, TcpStream};

use crate::accept;

/// The engine opens two for each core, and needs two at once for each listing.
const MAX_CONNECTIONS: usize = 32;

#[tonic::async_trait]
pub trait Relay: Send + Sync + 'static {
    /// The backend's URL, for an engine whose connections to `address` are given to [`Relay::carry`].
    fn url(&self, address: SocketAddr) -> String;

    /// The part of the URL that must not be shown.
    fn secret(&self) -> String;

    async fn carry(&self, connection: TcpStream) -> io::Result<()>;
}

/// Serves until it is dropped, which closes every connection.
pub(crate) async fn serve<Never>(listener: &TcpListener, relay: &dyn Relay) -> Never {
    let carry = |connection| async {
        if let Err(error) = relay.carry(connection).await {
            tracing::warn!(%error, "an engine could not reach its backend");
        }
    };
    accept::each(listener, MAX_CONNECTIONS, carry).await
}
