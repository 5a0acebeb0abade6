//! Runs a program natively against the mock engine: the real SDK and the real run, on one thread, with no sandbox, no
//! I/O and no clock. A seed decides the order of everything that could happen in more than one order.

mod guest;
mod host;
mod schedule;

pub use guest::{Guest, Native};
pub use schedule::{Ended, deploy};

mod convert {
    use wardian::__private::wit;

    wardian_run::wit_conversions!(wit);
}
