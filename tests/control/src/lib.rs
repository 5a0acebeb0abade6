//! Runs a Node.js or Python project in the sandbox and natively, under its own interpreter, against the same mock engine.
//!
//! A helper that cannot do its job panics with the reason, which fails the test that called it.

mod case;
mod cloud;
mod compare;
mod echo;
mod engine;
mod messages;
mod native;
mod project;
mod real;
mod recorded;
mod sandbox;
mod suites;
mod transcript;

pub use case::{Case, Language, Packages};
pub use compare::{Order, differences, differences_but_for_lost_secrets};
pub use native::node_executable;
pub use project::Project;
pub use real::{RealStack, Runtime};
pub use recorded::Recorded;
pub use sandbox::Sandboxed;
pub use suites::{assert_says, assert_scripts_print_the_same, programs_in, reports_of_faults};
pub use transcript::{Call, Transcript};
pub use wardian_engine_mock::{Operation, State};

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
}
