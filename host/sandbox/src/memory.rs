//! Counts a guest's memory.

use wardian_grants::{Limit, Limits};
use wasmtime::{ResourceLimiter, Result};

use crate::limits::{MAX_INSTANCES, MAX_MEMORIES, Passed};

/// A guest's memories and tables, and what WASI holds for it.
///
/// Growth past the limit traps, since a mere refusal would come out as an abort with no cause.
pub(crate) struct MemoryBudget {
    limits: Limits,
    used: u64,
}

impl MemoryBudget {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self { limits: *limits, used: 0 }
    }

    pub(crate) fn take(&mut self, bytes: usize) -> Result<()> {
        let used = self.used.saturating_add(bytes as u64);
        if used > self.limits.memory {
            return Err(Passed::of(&self.limits, Limit::Memory).into());
        }
        self.used = used;
        Ok(())
    }

    pub(crate) fn release(&mut self, bytes: usize) {
        self.used = self.used.saturating_sub(bytes as u64);
    }

    fn grow(&mut self, current: usize, desired: usize, maximum: Option<usize>, unit: usize) -> Result<bool> {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        self.take(desired.saturating_sub(current).saturating_mul(unit)).map(|()| true)
    }
}

impl ResourceLimiter for MemoryBudget {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        self.grow(current, desired, maximum, 1)
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        self.grow(current, desired, maximum, size_of::<usize>())
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES
    }

    fn tables(&self) -> usize {
        MAX_INSTANCES
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}
