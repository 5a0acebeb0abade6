//! Unit tests of a program, with plain `cargo test`.
//!
//! The program runs natively in the test's own thread. The `wardian` command is its host, as in a deployment, and the
//! test's mocks take the place of every provider. So a program that stalls or fails gets the same report as it would
//! from `pulumi up`.
//!
//! ```no_run
//! use wardian::prelude::*;
//! use wardian::testing::Test;
//!
//! async fn program(stack: Stack) -> Result<()> {
//!     let bucket = Resource::custom("aws:s3/bucket:Bucket", "logs").input("forceDestroy", false).create();
//!     stack.export("arn", bucket.output::<String>("arn"));
//!     Ok(())
//! }
//!
//! let outcome = Test::new()
//!     .resource("aws:s3/bucket:Bucket", |bucket| Ok(object! { "arn" => format!("arn:aws:s3:::{}", bucket.name()) }))
//!     .update(program)
//!     .unwrap();
//! assert_eq!(outcome.resource("logs").input("forceDestroy"), false);
//! assert_eq!(outcome.export("arn"), "arn:aws:s3:::logs");
//! ```
//!
//! The `wardian` executable is looked for on `PATH`, unless the environment variable `WARDIAN_EXECUTABLE` gives its
//! path.

mod calls;
mod codec;
mod observed;
mod outcome;
mod session;
mod test;
mod wire;

pub use observed::Observed;
pub use outcome::{Declared, Failure, Outcome};
pub use test::Test;

/// For Wardian's host, at the other end of the pipe. Nothing in here is stable.
#[doc(hidden)]
pub mod __private {
    pub use super::calls::serve_call;
    pub use super::wire::{FromHost, FromTest, decode, greeting, receive, send};
}
