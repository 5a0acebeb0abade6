//! A client for `wardian serve`, which runs many tenants' Pulumi programs.
//!
//! A [`Client`] has a method for each route of the API. It uploads only what the service lacks, follows pages, repeats
//! a call whenever that is safe, and resumes a watch across a restart of the service. It runs on tokio.
//!
//! ```no_run
//! use wardian_client::{Client, Detail, StackName, Submission, Verdict};
//!
//! # async fn deploy() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::connect("http://127.0.0.1:7780", &std::env::var("WARDIAN_TOKEN")?).await?;
//! let program = client.upload_component(std::fs::read("shop.wasm")?).await?;
//!
//! let up = Submission::up(StackName::new("shop", "dev"), program.digest).config("replicas", "3");
//! let operation = client.submit(&up).await?;
//!
//! let mut events = client.watch_operation(&operation.id, 0);
//! while let Some(event) = events.try_next().await? {
//!     match event.detail {
//!         Some(Detail::Step(step)) => println!("{} {:?}", step.op, step.urn),
//!         Some(Detail::Finished(operation)) => assert_eq!(operation.verdict(), Verdict::Succeeded),
//!         _ => {}
//!     }
//! }
//! # Ok(())
//! # }
//! ```
//!
//! An operation that fails is not an [`Error`]: its [`Verdict`] says how it ended. Text in a message may come from a
//! program, so escape it before it reaches a terminal or a page.
//!
//! Any release may add a field to a message, or a case to an enum. A message holds an enum as a number, and the method
//! of the field's name reads it, giving `Unspecified` for a case that this release does not know.
//!
//! Two other crates appear in this crate's interface. [`Items`] is a `Stream` of `futures` 0.3. The messages implement
//! the traits of `prost` 0.14, and [`Timestamp`] comes from the matching `prost-types`.

#![warn(missing_docs)]

mod audit;
mod client;
mod components;
mod config;
mod connect;
mod error;
mod items;
mod messages;
mod operations;
mod patience;
mod projects;
mod queue;
mod resources;
mod sign_in;
mod stacks;
mod submission;
mod tenants;
mod tokens;
mod watch;
mod webhooks;

pub use client::Client;
pub use config::{ConfigChanges, ConfigQuery};
pub use connect::ClientBuilder;
pub use error::{ConnectProblem, Error, ErrorKind, Result};
pub use items::Items;
use messages::wire;
pub use messages::*;
pub use operations::OperationFilter;
pub use projects::ProjectUpload;
pub use sign_in::SignIn;
pub use stacks::{Export, Import, Recovery, Secrets};
pub use submission::Submission;
pub use tenants::CredentialChanges;
pub use tokens::NewToken;
