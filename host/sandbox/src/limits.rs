//! The fixed caps on what a guest may take. Those that a project can set are `wardian_grants::Limits`.

use std::sync::Arc;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use wardian_grants::LimitExceeded;

/// Live handles, which are drafts for the most part. wasmtime's own 100,000 would be a cap on a stack's size.
pub(crate) const MAX_HANDLES: usize = 4_000_000;

/// Live WASI descriptors, streams and pollables. A program that does not leak them needs a handful.
pub(crate) const MAX_WASI_RESOURCES: usize = 16_384;

/// Each open file takes one of the host's descriptors.
const MAX_OPEN_FILES: usize = 256;

/// The descriptors that a process with a few guests asks for. macOS accepts no more, whatever its hard limit says.
pub const HOST_DESCRIPTORS: u64 = 10_240;

/// Each memory reserves 4 GiB of the host's address space, however small it is. A compiler emits one.
pub(crate) const MAX_MEMORIES: usize = 16;

/// Core instances, and tables. An interpreter with native extensions has some dozens.
pub(crate) const MAX_INSTANCES: usize = 1_000;

/// What one call may copy out of the guest. The engine's messages are at most 400 MiB, and a value takes more room as
/// nodes than in a message.
pub(crate) const MAX_CALL_BYTES: usize = 1 << 30;

/// The machine stack for a guest's frames. Rust keeps a second stack of 1 MiB in the guest's memory. The machine
/// stack is large enough for Rust's to run out first, as it would natively. Only the pages in use cost memory.
pub(crate) const WASM_STACK_BYTES: usize = 16 << 20;

/// The room that imports have below the guest's deepest frame.
pub(crate) const HOST_STACK_BYTES: usize = 4 << 20;

/// Enough frames to get past the standard library's own, to the program's.
pub(crate) const MAX_FRAMES: usize = 64;

/// What a guest may write to stdout or stderr in one call.
pub(crate) const MAX_WRITE_BYTES: usize = 64 << 10;

/// A clock that is set for more than a century counts as one that never expires.
pub(crate) const NEVER_NANOSECONDS: u64 = 100 * 365 * 24 * 3_600 * 1_000_000_000;

/// What one call reads from a file or writes to it.
pub(crate) const MAX_FILE_CHUNK_BYTES: usize = 1 << 20;

/// The most random bytes that one call may draw. Drawing them takes some tens of milliseconds, in which the guest
/// cannot be stopped.
pub(crate) const MAX_RANDOM_BYTES: u64 = 16 << 20;

/// Linux's own limit on the length of a path.
pub(crate) const MAX_PATH_BYTES: usize = 4_096;

/// Linux's own limit on the symlinks that one path may lead through.
pub(crate) const MAX_SYMLINKS: usize = 40;

/// The largest file that an interpreter may load as code. The largest in published packages have some tens of MiB.
pub(crate) const MAX_CODE_BYTES: u64 = 128 << 20;

/// How many directories are remembered for the search for code. A guest can spell one directory in endless ways.
pub(crate) const MAX_REMEMBERED_DIRECTORIES: usize = 4_096;

/// How many files' digests are remembered. A guest that reads more code than this stores no more bytecode.
pub(crate) const MAX_REMEMBERED_DIGESTS: usize = 100_000;

/// How many different denials the run is told of. Later attempts are refused all the same.
pub(crate) const MAX_DENIALS: usize = 100;

/// How many denials get a backtrace. wasmtime reads the debug information anew for each backtrace.
pub(crate) const MAX_TRACED_DENIALS: usize = 10;

/// Lets this process and its children have `most` descriptors, or as many as the hard limit allows. A process starts
/// with a limit of only 256 on macOS, and often of 1,024 on Linux.
pub fn raise_descriptor_limit(most: u64) {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(most);
    if limit.current.is_some_and(|current| current < wanted) {
        // If this fails, a guest that opens too many files gets the system's own error.
        _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
    }
}

/// Counts a guest's open files, by a reference that each of them holds.
///
/// Counting descriptors would not do, because a file's streams keep it open after its descriptor is dropped.
#[derive(Default)]
pub(crate) struct OpenFileCounter(Arc<()>);

impl OpenFileCounter {
    /// Counts one more file, until the result is dropped.
    pub(crate) fn acquire(&self) -> wasmtime::Result<Self> {
        if Arc::strong_count(&self.0) > MAX_OPEN_FILES {
            let message = format!("the program has more than {MAX_OPEN_FILES} files open");
            return Err(LimitExceeded::fixed(message, "close each file before going on to the next").into());
        }
        Ok(Self(Arc::clone(&self.0)))
    }
}
