//! The harness of the service's tests and of its load. A helper that cannot do its job panics with the reason.

mod certificate;
mod cloud;
mod engine;
mod figure;
mod hold;
mod manual;
mod mocked;
mod node;
mod peers;
mod processes;
mod served;
mod site;
mod stock_cli;
mod team;

pub use certificate::write_certificate;
pub use cloud::Cloud;
pub use engine::MockEngine;
pub use figure::{Figure, mebibytes};
pub use hold::Hold;
pub use manual::Manual;
pub use mocked::Mocked;
pub use node::Script;
pub use peers::{IdentityProvider, MAIN_BRANCH, PULL_REQUEST, WebhookReceiver, free_port, verified_claims};
pub use processes::{Process, memory_of, tree_of};
pub use served::{Served, assert_does_not_start};
pub use site::Site;
pub use stock_cli::StockCli;
pub use team::{ALL_RIGHTS, Operator, Outcome, PROGRAM, Team, assert_refused, eventually, stack};
