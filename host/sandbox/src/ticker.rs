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
    state: Arc<TickerState>,
    thread: Thread,
}

#[derive(Default)]
struct TickerState {
    /// How many calls into guests are under way.
    calls: AtomicUsize,
    ended: AtomicBool,
}

/// Keeps the ticker going for as long as it lives.
pub(crate) struct TickGuard<'a>(&'a TickerState);

impl Ticker {
    pub(crate) fn start(engine: Engine) -> std::io::Result<Self> {
        let state = Arc::new(TickerState::default());
        let shared = Arc::clone(&state);
        let handle = thread::Builder::new().name("wardian-ticker".into()).spawn(move || {
            while !shared.ended.load(Ordering::SeqCst) {
                if shared.calls.load(Ordering::SeqCst) == 0 {
                    thread::park();
                }
                // Sleep even if the call is over by now, so that a row of short calls wakes this thread once a slice.
                thread::sleep(TIME_SLICE);
                engine.increment_epoch();
            }
        })?;
        Ok(Self { state, thread: handle.thread().clone() })
    }

    pub(crate) fn keep_ticking(&self) -> TickGuard<'_> {
        if self.state.calls.fetch_add(1, Ordering::SeqCst) == 0 {
            self.thread.unpark();
        }
        TickGuard(&self.state)
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.state.ended.store(true, Ordering::SeqCst);
        self.thread.unpark();
    }
}

impl Drop for TickGuard<'_> {
    fn drop(&mut self) {
        self.0.calls.fetch_sub(1, Ordering::SeqCst);
    }
}
