//! A mock of the Pulumi engine, with the providers that tests need built in.
//!
//! [`Mock`] is a state machine that does no I/O and reads no clock: requests and the results of callbacks go in, and
//! [`Action`]s come out. Its driver chooses their order, and whether a delay takes any time. With the feature `link`,
//! `MockLink` is such a driver on tokio, in process or over gRPC.
//!
//! It knows `pulumi:index:Stash`, stack references, explicit providers and the package `test`, whose twin for the real
//! CLI is `tests/tools/pulumi/provider`. Any other resource is an Echo, whose outputs are its inputs, and any other
//! function returns its arguments. The tests in `tests/engine` hold the mock to the real engine. A [`StandIn`]
//! takes the place of all those providers.
//!
//! These are left to the real CLI:
//!
//! - State migrations, which the mock refuses as an older engine does or, given the feature, never calls; and
//!   refreshes.
//! - Default providers as resources. A resource that uses one has an empty `provider`.
//! - `test:index:Tagger`, and the files `started` and `until` of a Slow.
//! - Paths below the top level in `ignoreChanges` and `replaceOnChanges`, the content of an asset's file in a
//!   difference, and the dependants that a delete-before-replace takes with it.

mod capacity;
mod deletion;
mod deployment;
mod error;
mod faults;
mod functions;
mod hooks;
mod ledger;
#[cfg(feature = "link")]
mod link;
mod mock;
mod planning;
mod properties;
mod providers;
mod reads;
mod registration;
mod remote;
mod setup;
mod stand_in;
mod state;
mod steps;
mod transforms;
mod urn;
mod version;

pub use deployment::{Deployment, Op, Step};
pub use error::{EngineError, ErrorCause};
pub use faults::{Delays, Effect, Fault, Trigger};
#[cfg(feature = "link")]
pub use link::{Hold, MockLink};
pub use mock::{Action, Mock};
pub use properties::Properties;
pub use setup::{Operation, Placement, Setup};
pub use stand_in::StandIn;
pub use state::{Resource, State};
pub use urn::{name as name_of, provider_urn};
