//! Lets several runs count against one limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The memory that several runs use together, counted against `limits.memory`. With the default pool, each run counts
/// alone.
#[derive(Debug, Clone, Default)]
pub struct Pool(Option<Totals>);

#[derive(Debug, Clone, Default)]
struct Totals {
    guest: Arc<AtomicU64>,
    host: Arc<AtomicU64>,
}

/// One run's part of a pool, which it gives back when it is dropped.
#[derive(Debug, Default)]
pub struct Share {
    total: Option<Arc<AtomicU64>>,
    used: u64,
}

impl Pool {
    /// A pool that its clones share.
    pub fn shared() -> Self {
        Self(Some(Default::default()))
    }

    /// A share of the guests' own memory.
    pub fn for_guest(&self) -> Share {
        Share { total: self.0.as_ref().map(|totals| Arc::clone(&totals.guest)), used: 0 }
    }

    /// A share of what the host holds for the guests, which is counted apart.
    pub fn for_host(&self) -> Share {
        Share { total: self.0.as_ref().map(|totals| Arc::clone(&totals.host)), used: 0 }
    }
}

impl Share {
    pub fn used(&self) -> u64 {
        self.used
    }

    /// Sets how much this run uses now, and returns the total of all the runs in the pool.
    pub fn set(&mut self, amount: u64) -> u64 {
        let change = amount.wrapping_sub(std::mem::replace(&mut self.used, amount));
        match &self.total {
            Some(total) => total.fetch_add(change, Ordering::Relaxed).wrapping_add(change),
            None => amount,
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0);
    }
}
