//! The fixed caps on what a guest may take. Those that a project can set are `wardian_grants::Limits`.

use std::sync::Arc;

use wardian_grants::LimitExceeded;

/// Live handles, which are drafts for the most part. wasmtime's own 100,000 would be a cap on a stack's size.
pub(crate) const MAX_HANDLES: usize = 4_000_000;

/// Live WASI descriptors, streams and pollables. A program that does not leak them needs a handful.
pub(crate) const MAX_WASI_RESOURCES: usize = 16_384;

/// Each is a descriptor of the host's, and many systems give a process only 1,024.
const MAX_OPEN_FILES: usize = 256;

/// Each reserves 4 GiB of the host's address space, however small it is. A compiler emits one.
pub(crate) const MAX_MEMORIES: usize = 16;

/// Core instances, and tables. An interpreter with native extensions has some dozens.
pub(crate) const MAX_INSTANCES: usize = 1_000;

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

/// What one call reads from a file or writes to it.
pub(crate) const MAX_FILE_CHUNK_BYTES: usize = 1 << 20;

/// What one call may draw. It takes some tens of milliseconds, in which the guest cannot be stopped.
pub(crate) const MAX_RANDOM_BYTES: u64 = 16 << 20;

/// Linux's own limit, as is the next.
pub(crate) const MAX_PATH_BYTES: usize = 4_096;

pub(crate) const MAX_SYMLINKS: usize = 40;

/// How many different denials the run is told of. Later attempts are refused all the same.
pub(crate) const MAX_DENIALS: usize = 100;

/// How many of those get a backtrace, for each of which wasmtime reads the debug information anew.
pub(crate) const MAX_TRACED_DENIALS: usize = 10;

/// Counts a guest's open files. A file's streams keep it open after its descriptor is dropped, so each counts itself.
#[derive(Default)]
pub(crate) struct Slot(Arc<()>);

impl Slot {
    pub(crate) fn take(&self) -> wasmtime::Result<Self> {
        if Arc::strong_count(&self.0) > MAX_OPEN_FILES {
            let message = format!("the program has more than {MAX_OPEN_FILES} files open");
            return Err(LimitExceeded::fixed(message, "close each file before going on to the next").into());
        }
        Ok(Self(Arc::clone(&self.0)))
    }
}
