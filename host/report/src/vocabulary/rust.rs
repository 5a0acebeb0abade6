//! The words of Rust and its SDK.
//!
//! They are not in `wardian-rust-cargo`, because the service and a replay run built components and link no language.

use super::Vocabulary;

impl Vocabulary {
    pub const RUST: Self = Self {
        main_function: "main function",
        spawned_task: "spawned task",
        map_callback: "`map` callback",
        then_callback: "`then` callback",
        map: "`map`",
        then: "`then`",
        a_future: "a future",
        a_deferred: "a deferred value",
        deferred: "value",
        set: "set",
        setter: "setter",
        needs: "`needs`",
        http_client: "`wardian::http`",
        to_plain: "`to_plain`",
        unprotect: "`protect(false)`",
        never_set_help: "call `set` on the value's setter, on every path",
        held_setter_help: "set the value before waiting for anything that needs it",
        abandoned_help: "finish the builder, as with `.create()`, or remove it; a forgotten resource would be deleted",
        foreign_future_help: "look for a channel, a lock or another runtime's timer; only outputs, tasks and `sleep` are driven here",
        blocked_help: "await an output or `sleep`, rather than block the thread",
        callback_failed_help: "fix the cause, or handle it with `recover` on the callback's output",
        hook_failed_help: "fix the hook, or let its errors pass with `ignore_errors`",
        error_hook_failed_help: "fix the hook: return whether to retry, not an error",
        stuck_callback_help: "await only its own invokes and timers, and the outputs in its `needs`",
        ended_callback_help: "await it inside the callback",
        duplicate_reference_help: "use one reference in both places, or name them apart: `StackReference::new(\"NAME\").stack(STACK)`",
        panicked: "panicked",
        panic: "panic",
        panic_help: "fix the cause, or return an error instead of panicking",
        trap_help: "look for unbounded recursion, an abort, or a fault in unsafe code",
        exit_with_success: "`exit(0)`",
        exit_with_failure: "`exit` with a failure",
        exit_help: "return from the main function instead, with an error if it has failed",
        no_source_line_note: "for a source line, build with `debug = \"line-tables-only\"`",
        library_paths: &[
            "/rustc/",
            "/rust/deps/",
            "library/std/",
            "/registry/src/",
            "wasi-libc",
            "sdks/wardian/",
            "guest-sdk/src/",
        ],
    };
}
