//! Counts the processor time that a guest uses.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use wardian_grants::{Limit, Limits};
use wasmtime::Result;

/// Charges a guest the thread's CPU time while a call into it is being polled. That includes the work of its imports.
/// Sleeping, waiting for the engine and waiting for a core on a busy machine cost nothing.
pub(crate) struct CpuBudget {
    limits: Limits,
    usage: Mutex<CpuUsage>,
}

struct CpuUsage {
    /// The CPU time of the polls that have ended.
    used: Duration,
    /// The thread's CPU time when the latest poll began.
    thread_start: Duration,
    /// The wall-clock time when the latest poll began.
    wall_start: Instant,
}

impl CpuBudget {
    pub(crate) fn new(limits: &Limits) -> Self {
        let usage = CpuUsage { used: Duration::ZERO, thread_start: Duration::ZERO, wall_start: Instant::now() };
        Self { limits: *limits, usage: Mutex::new(usage) }
    }

    pub(crate) async fn charge<T>(&self, call: impl Future<Output = T>) -> T {
        let mut call = pin!(call);
        poll_fn(|context| {
            let thread_start = self.begin_poll();
            let polled = call.as_mut().poll(context);
            self.usage().used += thread_time().saturating_sub(thread_start);
            polled
        })
        .await
    }

    /// Traps if the time is up. Call it only from within the guest.
    ///
    /// The epoch interrupts only loops and a guest's own calls, so an import that can take long must check for itself.
    pub(crate) fn check(&self) -> Result<()> {
        let CpuUsage { used, thread_start, wall_start } = *self.usage();
        let exceeds = |current_poll: Duration| used + current_poll > self.limits.cpu;
        // The wall clock is cheaper to read, and is never behind the thread's clock.
        if exceeds(wall_start.elapsed()) && exceeds(thread_time().saturating_sub(thread_start)) {
            return Err(self.limits.exceeded(Limit::Cpu).into());
        }
        Ok(())
    }

    /// Notes the start of a poll, and returns the thread's CPU time.
    fn begin_poll(&self) -> Duration {
        let thread_start = thread_time();
        let mut usage = self.usage();
        usage.thread_start = thread_start;
        usage.wall_start = Instant::now();
        thread_start
    }

    fn usage(&self) -> MutexGuard<'_, CpuUsage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
