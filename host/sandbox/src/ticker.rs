//! The clock that makes running guests yield.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

/// How long a guest may compute before its run gets to send commands and to notice a cancellation.
const TIME_SLICE: Duration = Duration::from_millis(10);

/// Advances an engine's epoch while any guest is in a call, and sleeps otherwise.
///
/// It has a thread of its own, because busy guests may occupy every thread of the async runtime.
pub(crate) struct Ticker {
    demand: Arc<Demand>,
    thread: Thread,
}

#[derive(Default)]
struct Demand {
    calls: AtomicUsize,
    ended: AtomicBool,
}

/// Keeps the ticker going for as long as it lives.
pub(crate) struct Ticking<'a>(&'a Demand);

impl Ticker {
    pub(crate) fn start(engine: Engine) -> std::io::Result<Self> {
        let demand = Arc::new(Demand::default());
        let seen = Arc::clone(&demand);
        let handle = thread::Builder::new().name("wardian-ticker".into()).spawn(move || {
            while !seen.ended.load(Ordering::SeqCst) {
                if seen.calls.load(Ordering::SeqCst) == 0 {
                    thread::park();
                }
                // Even if the call is over by now, so that a row of short calls wakes this thread once a slice.
                thread::sleep(TIME_SLICE);
                engine.increment_epoch();
            }
        })?;
        Ok(Self { demand, thread: handle.thread().clone() })
    }

    pub(crate) fn demand(&self) -> Ticking<'_> {
        if self.demand.calls.fetch_add(1, Ordering::SeqCst) == 0 {
            self.thread.unpark();
        }
        Ticking(&self.demand)
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.demand.ended.store(true, Ordering::SeqCst);
        self.thread.unpark();
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.calls.fetch_sub(1, Ordering::SeqCst);
    }
}
