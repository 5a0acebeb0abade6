//! Says why a call into a guest failed.

use wardian_report::Site;
use wardian_run::{Death, Frame};
use wasmtime::{Error, FrameInfo, FrameSymbol, Trap, WasmBacktrace};
use wasmtime_wasi::I32Exit;

use crate::blocking::BlocksForEver;
use crate::limits::OutOfMemory;

/// Rust and C put their stack at the bottom of memory, so a frame too many wraps round to the top of the 32-bit space.
const WRAPPED_STACK: std::ops::Range<u64> = 0xff00_0000..0x1_0100_0000;

pub(crate) fn explain(error: &Error) -> Death {
    let trace = error.downcast_ref::<WasmBacktrace>();
    let backtrace = trace.iter().flat_map(|trace| trace.frames()).flat_map(frames).collect();
    if let Some(I32Exit(status)) = error.downcast_ref() {
        Death::Exit { status: *status, backtrace }
    } else if error.is::<BlocksForEver>() {
        Death::Blocked { backtrace }
    } else if let Some(limit) = error.downcast_ref::<OutOfMemory>() {
        let help = "use less, or raise the runtime option `limits.memory` in Pulumi.yaml";
        Death::Limit { message: limit.to_string(), help: help.into(), backtrace }
    } else if overflowed_stack(error) {
        let help = "look for a recursion that does not end, or move large local values to the heap";
        Death::Limit { message: "the program overflowed its stack".into(), help: help.into(), backtrace }
    } else {
        let message = error.root_cause().to_string();
        Death::Trap { message: message.strip_prefix("wasm trap: ").unwrap_or(&message).to_owned(), backtrace }
    }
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
            error.chain().filter_map(|cause| address(cause.to_string())).any(|at| WRAPPED_STACK.contains(&at))
        }
        _ => false,
    }
}

/// One frame of the machine's is several of the source's, where debug information tells of inlined calls.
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
