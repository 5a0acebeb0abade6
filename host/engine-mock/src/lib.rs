//! A mock of the Pulumi engine.
//!
//! [`Mock`] is a state machine that does no I/O and reads no clock: requests and the results of callbacks go in, and
//! [`Action`]s come out. Its driver chooses their order, and whether a delay takes any time. With the feature `link`,
//! `MockLink` is such a driver on tokio.
//!
//! The mock itself handles `pulumi:index:Stash` and explicit providers, and a [`StandIn`] answers for every other
//! resource and function. The feature `testing` adds what only Wardian's own tests use: built-in providers, injected
//! faults and delays, and serving over gRPC. The tests in `tests/engine` compare the mock with the real engine.
//!
//! These are left to the real CLI:
//!
//! - State migrations, which the mock refuses as an older engine does or, given the feature, never calls; and
//!   refreshes.
//! - Default providers as resources. A resource that uses a default provider has an empty `provider`.
//! - Paths below the top level in `ignoreChanges` and `replaceOnChanges`, the content of an asset's file in a
//!   difference, and the dependants that a delete-before-replace takes with it.

mod behavior;
mod capacity;
mod deletion;
mod deployment;
mod error;
mod functions;
mod hooks;
#[cfg(feature = "link")]
mod link;
mod mock;
mod planning;
mod properties;
mod providers;
mod reads;
mod registration;
mod resource_table;
mod setup;
mod stand_in;
mod state;
mod steps;
#[cfg(feature = "testing")]
mod testing;
mod transforms;
mod urn;

pub use behavior::Mode;
pub use deployment::{Deployment, Op, Step};
pub use error::{EngineError, ErrorCause};
#[cfg(feature = "link")]
pub use link::MockLink;
pub use mock::{Action, Mock};
pub use properties::Properties;
pub use setup::{Operation, Setup};
pub use stand_in::StandIn;
pub use state::{Resource, State};
#[cfg(all(feature = "link", feature = "testing"))]
pub use testing::Hold;
#[cfg(feature = "testing")]
pub use testing::{Delays, Effect, Fault, Placement, Trigger};
pub use urn::{name as name_of, provider_urn};
