//! Policy packs: rules that the engine checks a stack against, whatever language the stack's program is in.
//!
//! ```no_run
//! use wardian::policy::{Level, Pack, Policy};
//! use wardian::prelude::*;
//!
//! #[wardian::main]
//! async fn program(_: Stack) -> Result<()> {
//!     let private = Policy::new("private-buckets", "Buckets are not public.").level(Level::Mandatory).validate(
//!         async |resource, check| {
//!             if resource.get::<String>("acl")?.is_some_and(|acl| acl.starts_with("public")) {
//!                 check.violation("set `acl` to `private`");
//!             }
//!             Ok(())
//!         },
//!     );
//!     Pack::new("house-rules", "1.0.0").policy(private).serve().await
//! }
//! ```

mod check;
mod pack;
mod rule;
mod settings;
mod subject;

pub use check::Check;
pub use pack::Pack;
pub use rule::{Level, Policy, Severity};
pub use subject::{Path, Subject};

pub use crate::provider::Schema;
