//! The link between a run and the Pulumi engine, over gRPC.

mod callbacks;
mod codec;
pub mod grpc;
mod link;
mod network;
mod peer;
mod serve;
mod transport;

pub use callbacks::{CallbackCall, CallbackClient, Callbacks, Inbox};
pub use link::{GrpcLink, Link};
pub use network::{Network, Sockets};
pub use serve::serve_link;
pub use transport::{AddressError, listen, server};
