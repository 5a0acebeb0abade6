//! The link between a run and the Pulumi engine, over gRPC.

mod callbacks;
mod codec;
pub mod grpc;
mod link;
mod network;
mod peer;
#[cfg(feature = "testing")]
mod testing;
mod transport;

pub use callbacks::{CallbackCall, Callbacks, Inbox};
pub use link::{GrpcLink, Link};
pub use network::{Network, Sockets};
#[cfg(feature = "testing")]
pub use testing::{CallbackClient, serve_link};
pub use transport::{AddressError, listen, server};
