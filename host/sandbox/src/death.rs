//! Says why a call into a guest failed.

use wardian_grants::LimitExceeded;
use wardian_report::Site;
use wardian_run::{Death, Frame, RunningAt};
use wasmtime::component::ResourceTableError;
use wasmtime::{Error, FrameInfo, FrameSymbol, Trap, WasmBacktrace};
use wasmtime_wasi::I32Exit;

use crate::limits::MAX_WASI_RESOURCES;

/// Rust and C put their stack at the bottom of memory, so a frame too many wraps round to the top of the 32-bit space.
const WRAPPED_STACK: std::ops::Range<u64> = 0xff00_0000..0x1_0100_0000;

/// The trap for a guest that waits only for clocks that will never expire.
#[derive(Debug, thiserror::Error)]
#[error("the program blocks for ever")]
pub(crate) struct BlocksForEver;

/// `running_at` is given for an interpreter, whose own frames are never shown.
pub(crate) fn explain(error: &Error, running_at: Option<&RunningAt>) -> Death {
    let backtrace = match running_at {
        Some(running_at) => running_at.backtrace(),
        None => error.downcast_ref().map(backtrace).unwrap_or_default(),
    };
    if let Some(I32Exit(status)) = error.downcast_ref() {
        Death::Exit { status: *status, backtrace }
    } else if error.is::<BlocksForEver>() {
        Death::Blocked { backtrace }
    } else if let Some(exceeded) = exceeded_limit(error, running_at.is_some()) {
        Death::Limit { exceeded, backtrace }
    } else {
        let message = error.root_cause().to_string();
        Death::Trap { message: message.strip_prefix("wasm trap: ").unwrap_or(&message).to_owned(), backtrace }
    }
}

fn exceeded_limit(error: &Error, is_interpreter: bool) -> Option<LimitExceeded> {
    if let Some(exceeded) = error.downcast_ref::<LimitExceeded>() {
        return Some(exceeded.clone());
    }
    // wasmtime reports some of its own limits only as text.
    let says = |words| error.root_cause().to_string().starts_with(words);
    let (message, help) = if overflowed_stack(error) {
        let help = if is_interpreter {
            "look for a recursion that does not end, or for data that nests very deeply"
        } else {
            "look for a recursion that does not end, or move large local values to the heap"
        };
        ("the program overflowed its stack".to_owned(), help)
    } else if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) {
        let message = format!("the program holds more than {MAX_WASI_RESOURCES} of WASI's handles");
        (message, "drop each descriptor, stream and pollable when it has been used")
    } else if says("too much data is being copied") {
        let help = "send less at a time; a call may carry four times the runtime option `limits.memory`, up to 1 GiB";
        ("the program gave the host too much in one call".to_owned(), help)
    } else if says("resource limit exceeded") {
        let message = "the program has too many memories, tables or instances".to_owned();
        (message, "link its parts into one module")
    } else {
        return None;
    };
    Some(LimitExceeded::fixed(message, help))
}

fn overflowed_stack(error: &Error) -> bool {
    // wasmtime gives the address of a fault only as text.
    let address = |text: String| {
        let (_, rest) = text.split_once("at wasm address 0x")?;
        u64::from_str_radix(rest.split(' ').next()?, 16).ok()
    };
    match error.downcast_ref() {
        Some(Trap::StackOverflow) => true,
        Some(Trap::MemoryOutOfBounds) => {
            let mut addresses = error.chain().filter_map(|cause| address(cause.to_string()));
            addresses.any(|address| WRAPPED_STACK.contains(&address))
        }
        _ => false,
    }
}

pub(crate) fn backtrace(trace: &WasmBacktrace) -> Vec<Frame> {
    trace.frames().iter().flat_map(frames).collect()
}

/// One machine frame becomes several source frames if the debug information shows inlined calls.
fn frames(frame: &FrameInfo) -> Vec<Frame> {
    let own_name = || frame.func_name().map_or_else(|| format!("function {}", frame.func_index()), demangle);
    let described = |symbol: &FrameSymbol| Frame {
        function: symbol.name().map_or_else(own_name, demangle),
        site: symbol.file().map(|file| Site {
            file: file.to_owned(),
            line: symbol.line().unwrap_or(0),
            column: symbol.column().unwrap_or(0),
        }),
    };
    match frame.symbols() {
        [] => vec![Frame { function: own_name(), site: None }],
        symbols => symbols.iter().map(described).collect(),
    }
}

/// The alternate form leaves out the hash. A name that is not Rust's stays as it is.
fn demangle(name: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(name))
}
