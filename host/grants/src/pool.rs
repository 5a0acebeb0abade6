//! Lets several runs count against one limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// What some runs use of `limits.memory` together. In the default, each run counts alone.
#[derive(Debug, Clone, Default)]
pub struct Pool(Option<[Arc<AtomicU64>; 2]>);

/// One run's part of a pool, which it gives back when it is dropped.
#[derive(Debug, Default)]
pub struct Share {
    total: Option<Arc<AtomicU64>>,
    own: u64,
}

impl Pool {
    /// One that its clones share.
    pub fn shared() -> Self {
        Self(Some(Default::default()))
    }

    /// A share of the guests' own memory.
    pub fn for_guest(&self) -> Share {
        self.share(0)
    }

    /// A share of what the host holds for the guests, which is counted apart.
    pub fn for_host(&self) -> Share {
        self.share(1)
    }

    fn share(&self, index: usize) -> Share {
        Share { total: self.0.as_ref().map(|totals| Arc::clone(&totals[index])), own: 0 }
    }
}

impl Share {
    pub fn own(&self) -> u64 {
        self.own
    }

    /// Says how much this run uses now, and returns how much all use.
    pub fn set(&mut self, amount: u64) -> u64 {
        let change = amount.wrapping_sub(std::mem::replace(&mut self.own, amount));
        self.total.as_ref().map_or(amount, |total| total.fetch_add(change, Ordering::Relaxed).wrapping_add(change))
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0);
    }
}
