//! Generated crates in a user's project: `pulumi package add`, and the part of `pulumi install` that restores them.
//!
//! Every function here blocks, and every error is a message for the user.

mod generate;
mod kept_schema;
mod link;
mod on_demand;
mod schemas;

pub use generate::generate;
pub use link::{LinkOutcome, Restored, SCHEMAS, add_siblings, link, restore};
pub use on_demand::{Unused, write_on_demand};
pub use schemas::SchemaLoader;

/// The name that the CLI and the conformance runner use for a language's own SDK.
pub const CORE_SDK: &str = "pulumi";
