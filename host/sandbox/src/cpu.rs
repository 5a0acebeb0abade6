//! Counts the processor time that a guest uses.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use wardian_grants::{Limit, Limits};
use wasmtime::Result;

/// Charges a guest the thread's own time while a call into it is being polled, which takes in the work of its imports.
/// Sleeping, waiting for the engine and waiting for a core on a busy machine cost nothing.
pub(crate) struct CpuBudget {
    limits: Limits,
    account: Mutex<Account>,
}

struct Account {
    /// By the polls that have ended.
    used: Duration,
    /// When the latest poll began, by the thread's clock and by the wall's.
    began: (Duration, Instant),
}

impl CpuBudget {
    pub(crate) fn new(limits: &Limits) -> Self {
        let account = Account { used: Duration::ZERO, began: (Duration::ZERO, Instant::now()) };
        Self { limits: *limits, account: Mutex::new(account) }
    }

    pub(crate) async fn charge<T>(&self, call: impl Future<Output = T>) -> T {
        let mut call = pin!(call);
        poll_fn(|context| {
            let began = thread_time();
            self.account().began = (began, Instant::now());
            let polled = call.as_mut().poll(context);
            self.account().used += thread_time().saturating_sub(began);
            polled
        })
        .await
    }

    /// Traps if the time is up. Call it only from within the guest.
    ///
    /// The epoch interrupts only loops and a guest's own calls, so an import that can take long must check for itself.
    pub(crate) fn check(&self) -> Result<()> {
        let Account { used, began: (thread, wall) } = *self.account();
        let over = |more: Duration| used + more > self.limits.cpu;
        // The wall's clock is the cheaper to read, and is never behind.
        if over(wall.elapsed()) && over(thread_time().saturating_sub(thread)) {
            return Err(self.limits.exceeded(Limit::Cpu).into());
        }
        Ok(())
    }

    fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
