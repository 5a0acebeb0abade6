//! Runs a program natively against the mock engine: the real SDK and the real run, on one thread, with no sandbox and
//! no clock. A seed decides the order of everything that could happen in more than one order. Only [`Piped`], whose
//! program is in another process, does I/O.

mod guest;
mod host;
mod piped;
mod schedule;

pub use guest::{Guest, Native};
pub use piped::Piped;
pub use schedule::{Ended, deploy, deploy_in_order};

mod convert {
    use wardian::__private::wit;

    wardian_run::wit_conversions!(wit);
}
