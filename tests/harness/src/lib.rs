//! The harness of the end-to-end tests. It runs one test on the mock engine and on the real CLI.
//!
//! A helper that cannot do its job panics with the reason, which fails the test that called it.

mod cli;
mod mocked;
mod outcome;
mod process;
mod program;
mod stack;
mod stored;
mod terraform;
mod tools;
mod workspace;

pub use cli::{Cli, Deploying};
pub use outcome::{Flags, Outcome};
pub use process::{DEADLINE, Finished, Running, signal};
pub use program::program;
pub use stack::{Engine, Stack};
pub use stored::{Resource, name_of, secret, to_json};
pub use terraform::Parameterization;
pub use tools::Tools;
pub use wardian_engine_mock::{Op, Operation};
