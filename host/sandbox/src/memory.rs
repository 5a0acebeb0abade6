//! Counts a guest's memory.

use wardian_grants::{Limit, Limits, Share};
use wasmtime::{ResourceLimiter, Result};

use crate::limits::{MAX_INSTANCES, MAX_MEMORIES};

/// A guest's memories and tables, and what WASI holds for it.
///
/// Growth past the limit traps, since a mere refusal would come out as an abort with no cause.
pub(crate) struct MemoryBudget {
    limits: Limits,
    share: Share,
}

impl MemoryBudget {
    pub(crate) fn new(limits: &Limits, share: Share) -> Self {
        Self { limits: *limits, share }
    }

    pub(crate) fn take(&mut self, bytes: usize) -> Result<()> {
        let own = self.share.used();
        let wanted = own.saturating_add(bytes as u64);
        if wanted > self.limits.memory || self.share.set(wanted) > self.limits.memory {
            self.share.set(own);
            return Err(self.limits.exceeded(Limit::Memory).into());
        }
        Ok(())
    }

    pub(crate) fn release(&mut self, bytes: usize) {
        self.share.set(self.share.used().saturating_sub(bytes as u64));
    }

    fn grow(&mut self, current: usize, desired: usize, maximum: Option<usize>, unit: usize) -> Result<bool> {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        self.take(desired.saturating_sub(current).saturating_mul(unit))?;
        Ok(true)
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
