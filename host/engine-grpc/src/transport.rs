//! The TCP and HTTP/2 settings of every connection.
//!
//! Nothing here caps calls in flight or times a call out: a registration lasts as long as its step, and may wait for a
//! call that is made after it.

use std::io;
use std::net::SocketAddr;

use tonic::codegen::http::uri::Authority;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Endpoint, Server};

use crate::Network;

/// Lets a large value flow without a pause for each acknowledgement.
const STREAM_WINDOW_BYTES: u32 = 16 << 20;
/// Keeps large values from holding up the other calls on their connection.
const CONNECTION_WINDOW_BYTES: u32 = 1 << 30;
/// A status's message travels as a header, and a provider's error can be far longer than the default of 16 KiB.
const MAX_HEADER_BYTES: u32 = 16 << 20;

/// An address that is not `host:port`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{address:?} is not an address; it must be `host:port`, such as `127.0.0.1:50051`")]
pub struct AddressError {
    address: String,
}

pub(crate) fn authority(address: &str) -> Result<Authority, AddressError> {
    let is_host_and_port = |authority: &Authority| {
        let host = authority.host();
        authority.port().is_some_and(|port| !host.is_empty() && address == format!("{host}:{port}"))
    };
    address.parse().ok().filter(is_host_and_port).ok_or_else(|| AddressError { address: address.to_owned() })
}

pub(crate) fn endpoint(address: &str) -> Result<Endpoint, AddressError> {
    let endpoint = Endpoint::from_shared(format!("http://{}", authority(address)?));
    Ok(endpoint
        .map_err(|_| AddressError { address: address.to_owned() })?
        .tcp_nodelay(true)
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .http2_max_header_list_size(MAX_HEADER_BYTES))
}

pub(crate) fn client() -> h2::client::Builder {
    let mut client = h2::client::Builder::new();
    client.initial_window_size(STREAM_WINDOW_BYTES).initial_connection_window_size(CONNECTION_WINDOW_BYTES);
    client.max_header_list_size(MAX_HEADER_BYTES).enable_push(false);
    client
}

/// Listens on a free port of 127.0.0.1. The connections are for `serve_with_incoming`.
pub async fn listen() -> io::Result<(SocketAddr, TcpIncoming)> {
    Network::default().listen().await
}

/// A server with wide windows, and no limit on concurrent calls.
pub fn server() -> Server {
    Server::builder()
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .max_concurrent_streams(None)
        // A failed deployment cancels all of its calls at once. By default, 20 of those close the connection, and with
        // it the calls of every other run.
        .http2_max_pending_accept_reset_streams(Some(usize::MAX))
}
