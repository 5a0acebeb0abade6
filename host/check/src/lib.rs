//! Runs a program against the mock engine, and says what it would do: a built component for `wardian check`, and a
//! native one for the user's unit tests.
//!
//! No provider is started, no request is sent and no command is run.

mod absent_providers;
mod check;
mod compare;
mod config;
mod engine;
mod needed_grants;
mod passphrase;
mod plan;
mod preview;
mod proposal;
mod render;
mod shuffle;
mod stored;
mod unit;

pub use check::{Check, Checked};
pub use config::Configuration;
pub use passphrase::Passphrase;
pub use proposal::Proposal;
pub use stored::StoredStack;
pub use unit::host_test;
