//! The engine's side of the connections, which only Wardian's own tests play.

mod callback_client;
mod serve;

pub use callback_client::CallbackClient;
pub use serve::serve_link;
