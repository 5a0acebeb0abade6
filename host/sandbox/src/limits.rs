//! Every cap on what a guest may take.

use wasmtime::ResourceLimiter;

/// Live handles, which are drafts for the most part. wasmtime's own 100,000 would be a cap on a stack's size.
pub(crate) const MAX_HANDLES: usize = 4_000_000;

/// Live WASI streams and pollables. A program that does not leak them needs a handful.
pub(crate) const MAX_WASI_RESOURCES: usize = 100_000;

/// What one call may copy out of the guest. The engine's messages end at 400 MiB, and a value's nodes add to its text.
pub(crate) const MAX_CALL_BYTES: usize = 1 << 30;

/// The machine stack for a guest's frames. Rust keeps a second stack of 1 MiB in the guest's memory, and this one is
/// large enough for that one to run out first, as it would natively. Only the pages in use cost memory.
pub(crate) const WASM_STACK_BYTES: usize = 16 << 20;

/// The room that imports have below the guest's deepest frame.
pub(crate) const HOST_STACK_BYTES: usize = 4 << 20;

/// Enough frames to get past the standard library's own, to the program's.
pub(crate) const MAX_FRAMES: usize = 64;

/// What a guest may write to stdout or stderr in one call.
pub(crate) const MAX_WRITE_BYTES: usize = 64 << 10;

/// A clock that is further off than a century will not ring for anyone who waits for this run.
pub(crate) const NEVER_NANOSECONDS: u64 = 100 * 365 * 24 * 3_600 * 1_000_000_000;

/// The caps that a project can set.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The size of all of the guest's memories and tables together. The default is 2 GiB.
    pub memory_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_bytes: 2 << 30 }
    }
}

/// The trap for a guest that outgrew [`Limits::memory_bytes`].
#[derive(Debug, thiserror::Error)]
#[error("the program needs more than its {} of memory", amount(*.0))]
pub(crate) struct OutOfMemory(u64);

fn amount(bytes: u64) -> String {
    let unit = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(shift, _)| bytes.trailing_zeros() >= *shift);
    unit.map_or_else(|| format!("{bytes} bytes"), |(shift, name)| format!("{} {name}", bytes >> shift))
}

/// Counts a guest's memory. Growth past the limit traps, since a mere refusal would come out as an abort with no cause.
pub(crate) struct MemoryBudget {
    limit: u64,
    used: u64,
}

impl MemoryBudget {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { limit: limits.memory_bytes, used: 0 }
    }

    fn grow(&mut self, current: usize, desired: usize, maximum: Option<usize>, unit: usize) -> wasmtime::Result<bool> {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        let used = self.used.saturating_add(desired.saturating_sub(current).saturating_mul(unit) as u64);
        if used > self.limit {
            return Err(OutOfMemory(self.limit).into());
        }
        self.used = used;
        Ok(true)
    }
}

impl ResourceLimiter for MemoryBudget {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(current, desired, maximum, 1)
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(current, desired, maximum, size_of::<usize>())
    }
}
