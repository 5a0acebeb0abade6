//! The link and the callback router, over real connections on 127.0.0.1.

mod callbacks;
mod failures;
mod link;
mod peers;
