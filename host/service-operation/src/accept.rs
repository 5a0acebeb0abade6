//! Serves a port in an engine's network.

use std::time::Duration;

use futures::stream::{FuturesUnordered, StreamExt};
use tokio::net::{TcpListener, TcpStream};

/// How long to wait after a failure to accept, which is most likely a lack of descriptors.
const PAUSE: Duration = Duration::from_millis(100);

/// Handles up to `most` connections at once, and further ones wait to be accepted. Dropping it closes them all.
pub(crate) async fn each<Never, F: Future<Output = ()>>(
    listener: &TcpListener,
    most: usize,
    handle: impl Fn(TcpStream) -> F,
) -> Never {
    let mut open = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept(), if open.len() < most => match accepted {
                Ok((connection, _)) => open.push(handle(connection)),
                Err(_) => tokio::time::sleep(PAUSE).await,
            },
            Some(()) = open.next() => {}
        }
    }
}
