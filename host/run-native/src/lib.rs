//! Runs a natively compiled program against the mock engine: the real SDK and the real run, on one thread, with no
//! sandbox and no clock. Only [`PipedGuest`], whose program is in another process, does I/O.
//!
//! The feature `testing` adds a program in this process, and a scheduler in which a seed decides the order of
//! everything that could happen in more than one order.

mod host;
mod piped;
mod schedule;
#[cfg(feature = "testing")]
mod testing;

pub use piped::PipedGuest;
pub use schedule::{DeployResult, NativeGuest, deploy_in_order};
#[cfg(feature = "testing")]
pub use testing::{InProcessGuest, deploy};

mod convert {
    use wardian::__private::wit;

    wardian_run::wit_conversions!(wit);
}
