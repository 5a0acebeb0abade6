//! Serves a port in an engine's network.

use std::time::Duration;

use futures::stream::{FuturesUnordered, StreamExt};
use tokio::net::{TcpListener, TcpStream};

/// How long to wait after a failure to accept, which is most likely a lack of descriptors.
const PAUSE: Duration = Duration::from_millis(100);

/// Handles up to `limit` connections at once, while further ones wait to be accepted. Dropping the future closes them
/// all.
pub(crate) async fn serve_connections<Never, F: Future<Output = ()>>(
    listener: &TcpListener,
    limit: usize,
    handle: impl Fn(TcpStream) -> F,
) -> Never {
    let mut open = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept(), if open.len() < limit => match accepted {
                Ok((connection, _)) => open.push(handle(connection)),
                Err(_) => tokio::time::sleep(PAUSE).await,
            },
            Some(()) = open.next() => {}
        }
    }
}
