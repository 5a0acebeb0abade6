//! The one guard of all that leaves the service for a tenant: its programs' requests, its engines' connections and its
//! webhooks.

use std::io;
use std::net::SocketAddr;

use wardian_grants::{Addresses, Destination};

/// Why there is nothing to connect to.
#[derive(Debug, thiserror::Error)]
pub enum Unreachable {
    #[error("it is on this machine or a private network, which an entry with `*` does not reach")]
    Private,
    #[error(transparent)]
    Lookup(#[from] io::Error),
}

/// The addresses that may be dialled. The caller must connect to these very ones, and not look the name up again.
pub async fn resolve(destination: &Destination, allowed: Addresses) -> Result<Vec<SocketAddr>, Unreachable> {
    let found = tokio::net::lookup_host(destination.with_port()).await?;
    let addresses = Vec::from_iter(found.filter(|address| allowed.include(address.ip())));
    if addresses.is_empty() { Err(Unreachable::Private) } else { Ok(addresses) }
}
